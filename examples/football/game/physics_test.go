package game

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// bitsOf returns the exact state of every body. Comparing the floats themselves would take -0 for 0.
func bitsOf(w *world.World) []uint32 {
	var bits []uint32
	for _, body := range BodyChannel.All(w) {
		for _, field := range []float32{body.X, body.Y, body.Angle, body.VX, body.VY, body.Spin} {
			bits = append(bits, math.Float32bits(field))
		}
	}
	return bits
}

// moment is what a rollback restores: the predicted channels, and the commands of one tick.
type moment struct {
	bodies   map[world.ID]Body
	cars     map[world.ID]Car
	controls map[world.ID]Controls
	// bits is the result of bitsOf after the tick.
	bits []uint32
}

func momentOf(w *world.World) moment {
	m := moment{
		bodies:   map[world.ID]Body{},
		cars:     map[world.ID]Car{},
		controls: map[world.ID]Controls{},
		bits:     bitsOf(w),
	}
	for e, body := range BodyChannel.All(w) {
		m.bodies[e.ID()] = *body
	}
	for e, controls := range ControlsCommand.Each(w) {
		m.cars[e.ID()] = *CarChannel.Get(e)
		m.controls[e.ID()] = *controls
	}
	return m
}

func (m moment) restore(w *world.World) {
	for e, body := range BodyChannel.All(w) {
		*body = m.bodies[e.ID()]
	}
	for e, car := range CarChannel.All(w) {
		*car = m.cars[e.ID()]
	}
}

// The second server goes back again and again, as a client does, and must repeat the first server's match.
func TestSteppingFromARestoredStateGivesTheSameBits(t *testing.T) {
	const replayTicks = 12
	match := NewMatch(1)
	original := newServer(t, match, func(w *world.World) {
		match.Step(w)
		ScoreChannel.Get(w.Root()).KickOff = 0 // The second server's ticks differ, so kick-offs are turned off.
	})
	var history []moment
	for range 1200 {
		original.Tick()
		history = append(history, momentOf(original.World()))
	}
	if match.Touches < 10 {
		t.Fatalf("the match had only %d touches, so it says little about contacts", match.Touches)
	}

	var next moment
	replayer := newServer(t, NewMatch(1), func(w *world.World) {
		for e := range CarChannel.All(w) {
			must(t, ControlsCommand.Set(e, next.controls[e.ID()]))
		}
		Step(w)
	})
	for from := 0; from+replayTicks < len(history); from += 5 {
		history[from].restore(replayer.World())
		for tick := from + 1; tick <= from+replayTicks; tick++ {
			next = history[tick]
			replayer.Tick()
			if got := bitsOf(replayer.World()); !slices.Equal(got, next.bits) {
				t.Fatalf("from tick %d, tick %d is\n%x, and was\n%x", from, tick, got, next.bits)
			}
		}
	}
}

func TestARollingBallComesToAnExactStop(t *testing.T) {
	match := NewMatch(1)
	s := newServer(t, match, Step)
	*BodyChannel.Get(match.ball) = Body{VY: 20, Spin: 5}
	runTicks(s, 20*60)
	before := bitsOf(s.World())
	s.Tick()
	ball := BodyChannel.Get(match.ball)
	if ball.VY != 0 || ball.Spin != 0 || !slices.Equal(bitsOf(s.World()), before) {
		t.Errorf("the bodies still change, and the ball is %+v", *ball)
	}
}

func BenchmarkTick(b *testing.B) {
	match := NewMatch(1)
	s := newServer(b, match, match.Step)
	b.ReportAllocs()
	for b.Loop() {
		s.Tick()
	}
}

func Example_physics() {
	match := NewMatch(1)
	s, err := server.New(Protocol, server.Config{Setup: match.Setup, Step: Step})
	if err != nil {
		panic(err)
	}
	kicked := Body{Y: 15, VX: 5, VY: 30} // The ball is about to hit a wall.
	var results [2]Body
	for i := range results {
		*BodyChannel.Get(match.ball) = kicked // A rollback does no more than this.
		for range 30 {
			s.Tick()
		}
		results[i] = *BodyChannel.Get(match.ball)
	}
	fmt.Println("bounced:", results[0].VY < 0)
	fmt.Println("the same both times:", results[0] == results[1])
	// Output:
	// bounced: true
	// the same both times: true
}
