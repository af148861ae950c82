package client_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// This file tests the table in docs/prediction.md that says on which timeline each machine draws each kind of value.

// stage is a match with a host and two guests, in which every machine draws 60 frames a second.
type stage struct {
	*road
	host world.Peer
	// machines holds the worlds of "host", "owner" and "other".
	machines map[string]*world.World
	guests   []*driver
}

func newStage(t *testing.T, link nettest.Link) *stage {
	s := &stage{road: newRoad(t, server.Config{})}
	var err error
	s.host, err = s.Server.Local("host")
	s.Must(err)
	s.guests = []*driver{s.join(link, client.Config{}), s.join(link, client.Config{})}
	s.machines = map[string]*world.World{"host": s.World, "owner": s.guests[0].World(), "other": s.guests[1].World()}
	for _, guest := range s.guests {
		s.Net.Pause(guest.Client, true)
	}
	return s
}

// play runs some frames. It calls each, which may be nil, once every machine has been updated.
func (s *stage) play(frames int, each func()) {
	for range frames {
		s.Net.Advance(oneTick)
		s.Server.Update(s.Net.Now())
		for _, guest := range s.guests {
			guest.Update(s.Net.Now())
		}
		if each != nil {
			each()
		}
	}
}

// value is one number of one entity, in any of the smoothed channels.
type value struct {
	part        world.Part
	live, drawn func(world.Entity) *float32
}

func valueIn[T any](channel *world.Channel[T], field func(*T) *float32) value {
	var zero T
	return value{
		part:  channel.With(zero),
		live:  func(e world.Entity) *float32 { return field(channel.Get(e)) },
		drawn: func(e world.Entity) *float32 { return field(channel.View(e)) },
	}
}

func smoothedValues() map[string]value {
	return map[string]value{
		"interpolate": valueIn(PoseChannel, func(v *Pose) *float32 { return &v.X }),
		"reconcile":   valueIn(RunnerChannel, func(v *Runner) *float32 { return &v.X }),
		"owner":       valueIn(TokenChannel, func(v *Token) *float32 { return &v.X }),
		"shared":      valueIn(edges.PuckChannel, func(v *edges.Puck) *float32 { return &v.X }),
	}
}

func (s *stage) on(machine string, e world.Entity) world.Entity {
	copied, _ := s.machines[machine].Find(e.ID())
	return copied
}

// mover returns the function that moves a value by 1 in each frame or tick. The writer is a machine, or "step".
func (s *stage) mover(writer string, v value, e world.Entity) (eachFrame func()) {
	s.extra = func(*world.World) {}
	if writer != "step" {
		return func() { *v.live(s.on(writer, e))++ }
	}
	s.extra = func(w *world.World) {
		if copied, _ := w.Find(e.ID()); w.IsServer() || copied.Predicted() {
			*v.live(copied)++
		}
	}
	return func() {}
}

// drawing follows what one machine draws of a value.
type drawing struct {
	last float32
	// shortest and longest are the least and the most that the value has moved in a frame.
	shortest, longest float32
	// behind is the furthest that the value has been drawn behind the machine's live value.
	behind float32
}

// watch plays some frames, and returns what each machine drew.
func (s *stage) watch(frames int, v value, e world.Entity, eachFrame func()) map[string]*drawing {
	drawings := map[string]*drawing{}
	for machine := range s.machines {
		drawings[machine] = &drawing{last: *v.drawn(s.on(machine, e)), shortest: math.MaxFloat32}
	}
	s.play(frames, func() {
		eachFrame()
		for machine, d := range drawings {
			drawn := *v.drawn(s.on(machine, e))
			d.shortest = min(d.shortest, drawn-d.last)
			d.longest = max(d.longest, drawn-d.last)
			d.behind = max(d.behind, *v.live(s.on(machine, e))-drawn)
			d.last = drawn
		}
	})
	return drawings
}

// timeline names what the drawing shows.
func (d *drawing) timeline() string {
	switch {
	case d.behind < 0.01:
		return "at once"
	case d.behind <= 1.01:
		return "present"
	default:
		return "past"
	}
}

func TestEachMachineDrawsEachKindOfValueOnItsTimeline(t *testing.T) {
	for _, row := range []struct{ channel, writer, host, owner, other string }{
		{"interpolate", "step", "present", "past", "past"},
		{"interpolate", "host", "at once", "past", "past"},
		{"reconcile", "step", "present", "present", "past"},
		{"owner", "owner", "past", "at once", "past"},
		{"owner", "step", "present", "past", "past"},
		{"owner", "host", "at once", "past", "past"},
		{"shared", "owner", "past", "at once", "past"},
		{"shared", "other", "past", "past", "at once"},
		{"shared", "host", "at once", "past", "past"},
		{"shared", "step", "present", "past", "past"},
	} {
		t.Run(row.channel+" written by "+row.writer, func(t *testing.T) {
			s := newStage(t, SteadyLink())
			v := smoothedValues()[row.channel]
			e := s.Spawn(s.machines["owner"].Local(), v.part)
			s.play(60, nil)
			move := s.mover(row.writer, v, e)
			s.play(300, move)
			want := map[string]string{"host": row.host, "owner": row.owner, "other": row.other}
			for machine, d := range s.watch(300, v, e, move) {
				Expect(t, "the timeline on the "+machine, d.timeline(), want[machine])
				if d.shortest < 0.6 || d.longest > 1.4 {
					t.Errorf("the %s draws steps from %v to %v", machine, d.shortest, d.longest)
				}
			}
		})
	}
}

func TestAHostsOwnEntityShowsItsWritesAtOnce(t *testing.T) {
	for _, channel := range []string{"owner", "shared"} {
		s := newStage(t, SteadyLink())
		v := smoothedValues()[channel]
		e := s.Spawn(s.host, v.part)
		s.play(60, nil)
		Expect(t, channel, s.watch(60, v, e, s.mover("host", v, e))["host"].timeline(), "at once")
	}
}

func TestAChangeOfWriterOrOwnerIsEased(t *testing.T) {
	for channel, writers := range map[string][]string{
		"shared": {"owner", "other", "host", "owner", "step", "other"},
		"owner":  {"owner", "other", "host", "other", "owner"},
	} {
		s := newStage(t, SteadyLink())
		v := smoothedValues()[channel]
		e := s.Spawn(s.machines["owner"].Local(), v.part)
		s.play(60, nil)
		// Each writer takes over while the value is moving, so the two timelines are about 20 apart.
		for _, writer := range writers {
			if channel == "owner" {
				s.Must(e.SetOwner(s.machines[writer].Local()))
			}
			move := s.mover(writer, v, e)
			for machine, d := range s.watch(90, v, e, move) {
				if d.shortest < -3 || d.longest > 4 {
					t.Errorf("when the %s takes the %s channel over, the %s draws steps from %v to %v",
						writer, channel, machine, d.shortest, d.longest)
				}
			}
		}
		// The old owner's last writes are refused.
		for _, err := range s.TakeReports() {
			ExpectError(t, "a report", err, protocol.NotOwner)
		}
	}
}

func TestStartingAndStoppingPredictionIsEased(t *testing.T) {
	s := newStage(t, SteadyLink())
	v := smoothedValues()["reconcile"]
	e := s.Spawn(world.Server, v.part)
	move := s.mover("step", v, e)
	s.play(60, nil)
	for _, predicted := range []bool{true, false} {
		s.Must(e.PredictForAll(predicted))
		d := s.watch(90, v, e, move)["other"]
		if s.on("other", e).Predicted() != predicted || d.shortest < -3 || d.longest > 5 {
			t.Errorf("with PredictForAll(%v), a guest draws steps from %v to %v", predicted, d.shortest, d.longest)
		}
	}
}

func TestAHostDrawsAGuestAsEvenlyAsGuestsDo(t *testing.T) {
	s := newStage(t, nettest.Link{Delay: 40 * time.Millisecond, Jitter: 25 * time.Millisecond, Loss: 0.05})
	v := smoothedValues()["owner"]
	e := s.Spawn(s.machines["owner"].Local(), v.part)
	s.play(120, nil)
	move := s.mover("owner", v, e)
	s.play(120, move)
	uneven := map[string]int{}
	for range 600 {
		for machine, d := range s.watch(1, v, e, move) {
			uneven[machine] += int(wire.Bit(d.shortest < 0.5 || d.longest > 1.5))
		}
	}
	if uneven["host"] > uneven["other"]+5 || uneven["host"] > 60 {
		t.Errorf("frames in which a steady mover stands or leaps: %v", uneven)
	}
}

func TestAWritersTeleportIsAJumpForEverybody(t *testing.T) {
	lossy := nettest.Link{Delay: 50 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.2}
	for _, row := range [][2]string{{"owner", "owner"}, {"owner", "host"}, {"shared", "other"}, {"shared", "host"}} {
		channel, writer := row[0], row[1]
		s := newStage(t, lossy)
		v := smoothedValues()[channel]
		e := s.Spawn(s.machines["owner"].Local(), v.part)
		s.play(120, nil)
		for jump := range 20 {
			to := float32(900 * ((jump + 1) % 2))
			// The call may come before or after the write, and the writer may go on moving.
			if jump%4 < 2 {
				s.on(writer, e).Teleport()
			}
			*v.live(s.on(writer, e)) = to
			if jump%4 >= 2 {
				s.on(writer, e).Teleport()
			}
			s.play(90, func() {
				*v.live(s.on(writer, e)) += 0.1 * float32(jump%3)
				for machine := range s.machines {
					if x := *v.drawn(s.on(machine, e)); x > 30 && x < 890 || x < -10 || x > 930 {
						t.Fatalf("%s drew jump %d of %s in channel %s at %v", machine, jump, writer, channel, x)
					}
				}
			})
			ExpectNear(t, "the place after the jump", *v.live(e), to, 20)
		}
	}
}

func TestARefusedWriteTeleportsNothing(t *testing.T) {
	s := newStage(t, SteadyLink())
	v := smoothedValues()["owner"]
	e := s.Spawn(s.machines["owner"].Local(), v.part, PoseChannel.With(Pose{}))
	refuse := func(world.Peer, world.Entity, *Token, *Token) error { return world.Refuse("no") }
	s.Must(TokenChannel.Guard(s.World, refuse))
	pose := smoothedValues()["interpolate"]
	s.play(120, s.mover("step", pose, e))
	*v.live(s.on("owner", e)) = 500
	s.on("owner", e).Teleport()
	if d := s.watch(60, pose, e, func() {})["other"]; d.shortest < 0.9 {
		t.Errorf("another channel of the entity stood still: %+v", d)
	}
	ExpectError(t, "the report", errors.Join(s.TakeReports()...), protocol.Refused)
}

func TestAHostRewindsToWhereItDrawsItsGuests(t *testing.T) {
	s := newStage(t, SteadyLink())
	v := smoothedValues()["owner"]
	e := s.Spawn(s.machines["owner"].Local(), v.part)
	shooter := s.Spawn(s.host)
	s.play(60, nil)
	s.play(60, s.mover("owner", v, e))
	drawn, live := *v.drawn(e), *v.live(e)
	s.World.Rewind(shooter, func() { Expect(t, "inside the rewind", *v.live(e), drawn) })
	Expect(t, "after the rewind", *v.live(e), live)
	Expect(t, "the drawing after the rewind", *v.drawn(e), drawn)
	if drawn >= live {
		t.Errorf("the host draws %v, and has %v", drawn, live)
	}
}

func TestBothEndsRewindToTheSamePlaceWhateverTheInputDelay(t *testing.T) {
	for _, delay := range []int{0, 6} {
		r := newRoad(t, server.Config{})
		target := r.Spawn(world.Server, PoseChannel.With(Pose{}))
		seenByServer := map[bool]float32{}
		r.extra = func(w *world.World) {
			if w.IsServer() {
				PoseChannel.Get(target).X += 0.25
			}
			for car := range edges.WheelCommand.Each(w) {
				if edges.WheelCommand.Pressed(car, edges.HornIsDown) && !w.IsReplaying() {
					copied, _ := w.Find(target.ID())
					w.Rewind(car, func() { seenByServer[w.IsServer()] = PoseChannel.Get(copied).X })
				}
			}
		}
		d := r.join(SteadyLink(), client.Config{InputDelay: delay})
		d.tapped = true
		r.Net.Advance(time.Second)
		Expect(t, "the ends that rewound", len(seenByServer), 2)
		ExpectNear(t, "the client's target", seenByServer[false], seenByServer[true], 0.2)
	}
}

func TestTheFirstMoveAfterATeleportAndARestIsDrawnWhole(t *testing.T) {
	s := newStage(t, SteadyLink())
	v := smoothedValues()["interpolate"]
	e := s.Spawn(world.Server, v.part)
	s.play(60, nil)
	*v.live(e) = 30
	e.Teleport()
	s.play(120, nil)
	*v.live(e) = 60
	// The move takes one snapshot, which is three frames.
	ExpectNear(t, "the longest step", s.watch(60, v, e, func() {})["other"].longest, 10, 1)
}
