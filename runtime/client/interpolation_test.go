package client_test

import (
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// newPoseMatch returns a match with one client and one entity, whose Pose has been at rest for five seconds.
func newPoseMatch(t *testing.T, link nettest.Link, pose Pose) (*Match, *client.Client, world.Entity) {
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server, PoseChannel.With(pose))
	c := m.Join(link)
	m.Net.Advance(5 * time.Second)
	return m, c, e
}

func TestMotionIsEvenAtAnyFrameRate(t *testing.T) {
	link := nettest.Link{Delay: 40 * time.Millisecond, Jitter: 40 * time.Millisecond, Loss: 0.05}
	m, c, e := newPoseMatch(t, link, Pose{})
	m.Step = func() { PoseChannel.Get(e).X += 0.024 }
	m.Net.Advance(time.Second)
	frames := DrawPoses(m, c, e, 10*time.Second)
	for i := 1; i < len(frames); i++ {
		ExpectNear(t, "the move in a frame", frames[i].X-frames[i-1].X, 0.01, 0.0015)
	}
	if delay := c.Stats().Delay; delay < 110*time.Millisecond || delay > 150*time.Millisecond {
		t.Errorf("the delay is %v", delay)
	}
	fixed := m.Dial(nettest.Link{}, client.Config{Delay: 250 * time.Millisecond})
	m.Net.Advance(time.Second)
	behind := PoseChannel.Get(e).X - PoseChannel.View(CopyOn(fixed, e)).X
	ExpectNear(t, "the distance behind with a set delay", behind, 15*0.024, 0.001)
}

func TestEachKindOfFieldIsInterpolatedInItsOwnWay(t *testing.T) {
	// about returns the quaternion of a rotation about the Z axis.
	about := func(degrees float64) [4]float32 {
		return [4]float32{0, 0, float32(math.Sin(degrees * math.Pi / 360)), float32(math.Cos(degrees * math.Pi / 360))}
	}
	m, c, e := newPoseMatch(t, SteadyLink(), Pose{Yaw: 350, Rot: about(260)})
	*PoseChannel.Get(e) = Pose{X: 1, Yaw: 10, Rot: about(280), Frame: 8, Zoom: 8}
	between := 0
	for _, f := range DrawPoses(m, c, e, time.Second) {
		if f.X > 0 && f.X < 1 {
			between++
		}
		ExpectNear(t, "yaw, through 0", float32(math.Remainder(float64(f.Yaw), 360)), 20*f.X-10, 0.01)
		want := about(260 + 20*float64(f.X))
		// Two unit quaternions are the same rotation if their dot product is 1 or -1.
		dot := f.Rot[2]*want[2] + f.Rot[3]*want[3]
		ExpectNear(t, "rotation", float32(math.Abs(float64(dot))), 1, 1e-5)
		if f.X > 1 || f.Frame != 8*int32(f.X) || f.Zoom != float32(f.Frame) {
			t.Fatalf("drew %+v", f)
		}
	}
	if between < 6 || between > 8 {
		t.Errorf("after standing for seconds, it glided for %d frames and not one snapshot", between)
	}
}

func TestSilenceIsExtrapolatedBrieflyAndThenHeld(t *testing.T) {
	m, c, e := newPoseMatch(t, SteadyLink(), Pose{})
	m.Step = func() { PoseChannel.Get(e).X += 1 }
	m.Net.Advance(time.Second)
	m.Net.SetLink(c, nettest.Link{CutDown: true})
	frames := DrawPoses(m, c, e, 2*time.Second)
	ExpectNear(t, "beyond the last snapshot", frames[len(frames)-1].X-ValueOn(m, c, PoseChannel, e).X, 6, 0.01)
}

func TestATeleportIsNotDrawnOnTheWay(t *testing.T) {
	m, c, e := newPoseMatch(t, RoughLink(), Pose{})
	m.Step = func() { PoseChannel.Get(e).X += 0.01 }
	m.Net.Advance(time.Second)
	PoseChannel.Get(e).X = 500
	e.Teleport()
	frames := DrawPoses(m, c, e, 3*time.Second)
	for _, f := range frames {
		onTheWay := f.X > 5 && f.X < 499
		if onTheWay || f.X > 505 {
			t.Fatalf("drew it at %v", f.X)
		}
	}
	ExpectNear(t, "at last", frames[len(frames)-1].X, 502, 1)
}

func TestADespawnWaitsForTheInterpolationClock(t *testing.T) {
	m, c, e := newPoseMatch(t, SteadyLink(), Pose{})
	m.Step = func() {
		if pose := PoseChannel.Get(e); pose != nil {
			pose.X++
			if pose.X == 60 {
				m.Must(e.Despawn())
			}
		}
	}
	frames := DrawPoses(m, c, e, 2*time.Second)
	ExpectNear(t, "where it was last drawn", frames[len(frames)-1].X, 60, 2)
	Expect(t, "it lives", CopyOn(c, e).Alive(), false)
}

func TestAHostDrawsBetweenTicks(t *testing.T) {
	m := NewMatch(t, server.Config{})
	_, err := m.Server.Local("")
	m.Must(err)
	e := m.Spawn(world.Server, PoseChannel.With(Pose{}))
	m.Step = func() { PoseChannel.Get(e).X++ }
	for i := range 100 {
		m.Server.Update(m.Net.Now().Add(time.Duration(i) * 7 * time.Millisecond))
		ExpectNear(t, "X", PoseChannel.View(e).X, float32(i)*0.42, 0.001)
	}
}

func TestAnOwnerSeesItsWriteAtOnceAndOthersGlideToIt(t *testing.T) {
	m := NewMatch(t, server.Config{})
	owner := m.Join(SteadyLink())
	other := m.Join(SteadyLink())
	e := m.Spawn(PeerOf(owner), TokenChannel.With(Token{}))
	m.Net.Advance(time.Second)
	TokenChannel.Get(CopyOn(owner, e)).X = 1
	Expect(t, "on the owner's screen", TokenChannel.View(CopyOn(owner, e)).X, 1)
	m.Must(m.Net.Until(time.Second, func() bool {
		x := TokenChannel.View(CopyOn(other, e)).X
		return x > 0 && x < 1
	}))
}

func TestAPredictedEntityInterpolatesWhatItDoesNotPredict(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Dial(SteadyLink(), client.Config{Step: func(*world.World) {}})
	m.Await(c, client.Connected)
	e := m.Spawn(PeerOf(c), RunnerChannel.With(Runner{}), PoseChannel.With(Pose{}))
	m.Net.Advance(time.Second)
	Expect(t, "predicted", CopyOn(c, e).Predicted(), true)
	PoseChannel.Get(e).X = 1
	m.Must(m.Net.Until(time.Second, func() bool {
		x := PoseChannel.View(CopyOn(c, e)).X
		return x > 0 && x < 1
	}))
}

func TestAnEntityAtRestIsDrawnAtItsLastValue(t *testing.T) {
	for name, test := range map[string]struct {
		link   nettest.Link
		budget int
	}{
		"loss on a short link": {nettest.Link{Delay: 10 * time.Millisecond, Loss: 0.2}, 0},
		"reordering":           {nettest.Link{Delay: 5 * time.Millisecond, Reorder: 0.5}, 0},
		"a tight budget":       {SteadyLink(), 1000},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, server.Config{Budget: test.budget})
			for range 40 {
				m.Spawn(world.Server, PoseChannel.With(Pose{}))
			}
			c := m.Join(test.link)
			for round := range 20 {
				for _, pose := range PoseChannel.All(m.World) {
					pose.X = float32(10 * round)
				}
				m.Net.Advance(3 * time.Second)
				for e := range PoseChannel.All(c.World()) {
					ExpectNear(t, "as drawn", PoseChannel.View(e).X, float32(10*round), 0.001)
				}
			}
		})
	}
}

func TestAChannelWithAnIntervalMovesEvenlyAndStillJumps(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(SteadyLink())
	e := m.Spawn(world.Server, DriftChannel.With(Drift{}))
	m.Step = func() { DriftChannel.Get(e).X += 0.01 }
	m.Net.Advance(2 * time.Second)
	// frame lets one frame pass, and returns how far the drawn entity has moved in that frame.
	frame := func() float32 {
		before := DriftChannel.View(CopyOn(c, e)).X
		m.Net.Advance(time.Second / 60)
		c.Update(m.Net.Now())
		return DriftChannel.View(CopyOn(c, e)).X - before
	}
	frame()
	for m.World.Tick() < 300 {
		ExpectNear(t, "the move in a frame", frame(), 0.01, 0.002)
	}
	DriftChannel.Get(e).X = 500
	e.Teleport()
	for range 60 {
		if move := frame(); move > 1 && move < 490 {
			t.Fatalf("it glided %v in a frame", move)
		}
	}
	ExpectNear(t, "after the jump", DriftChannel.View(CopyOn(c, e)).X, 500, 1)
}
