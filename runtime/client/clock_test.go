package client_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestInputWorksAfterAClockJumps(t *testing.T) {
	// A client sends the low 16 bits of its tick, and at 60 ticks a second those wrap in just over 18 minutes.
	const wrap = 65536 * time.Second / 60
	jumps := []time.Duration{
		time.Minute, wrap / 2, 10 * time.Minute, wrap, wrap + time.Second, 100 * time.Hour,
		-100 * time.Millisecond, -time.Hour,
	}
	for _, jump := range jumps {
		for _, who := range []string{"server", "client", "both"} {
			pair := NewClockPair(t)
			if who != "client" {
				pair.ServerTime = pair.ServerTime.Add(jump)
			}
			if who != "server" {
				pair.ClientTime = pair.ClientTime.Add(jump)
			}
			pair.Play(2 * time.Second)
			pair.CommandsRun = 0
			pair.Play(time.Second)
			if ahead := pair.Client.Stats().Unacknowledged; pair.CommandsRun < 59 || ahead > 20 {
				t.Errorf("2 s after a jump of %v on %s, %d of 60 commands run, and the client is %d ticks ahead",
					jump, who, pair.CommandsRun, ahead)
			}
		}
	}
}

func TestALongPauseIsNotSimulated(t *testing.T) {
	track := NewTrack(t, SteadyLink())
	track.Net.Pause(track.Client, true)
	track.Net.Advance(20 * time.Second)
	steps := track.ClientRunner().Steps
	track.Net.Pause(track.Client, false)
	track.Net.Advance(time.Second)
	if ran := track.ClientRunner().Steps - steps; ran > 100 || track.Client.Stats().Replayed > 300 {
		t.Errorf("it ran %d ticks, and replayed %d", ran, track.Client.Stats().Replayed)
	}
	rollbacks := track.Client.Stats().Rollbacks
	track.Pad.X = 1
	track.Net.Advance(5 * time.Second)
	Expect(t, "rollbacks since", track.Client.Stats().Rollbacks, rollbacks)
	ExpectNear(t, "the distance run", RunnerChannel.Get(track.Runner).X, 29.5, 0.5)
}

func TestAFastClockGainsNoSpeed(t *testing.T) {
	track := NewTrack(t, SteadyLink())
	track.Net.Pause(track.Client, true)
	track.Pad.X = 1
	// The test updates the paused client itself, with a clock that runs three times too fast.
	start := track.Net.Now()
	for range 600 {
		track.Net.Advance(time.Second / 60)
		track.Client.Update(start.Add(3 * track.Net.Now().Sub(start)))
	}
	if x := RunnerChannel.Get(track.Runner).X; x > 60 || x == 0 {
		t.Errorf("in 600 ticks it ran %v", x)
	}
	track.TakeReports()
}

func TestOneStalledPacketDoesNotMoveTheClock(t *testing.T) {
	track := NewTrack(t, SteadyLink())
	track.Pad.X = 1
	track.Net.Advance(time.Second)
	track.Net.SetLink(track.Client, nettest.Link{Delay: 375 * time.Millisecond})
	track.Net.Advance(16 * time.Millisecond)
	track.Net.SetLink(track.Client, SteadyLink())
	for range 100 {
		track.Net.Advance(SnapshotInterval)
		if track.Client.Stats().Unacknowledged > 18 || track.Client.Stats().Rollbacks > 0 {
			t.Fatalf("%+v", track.Client.Stats())
		}
	}
}

func TestAClientThatDoesNotPredictIsNotFarAhead(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(SteadyLink())
	m.Net.Advance(time.Minute)
	ExpectNear(t, "Unacknowledged", float32(c.Stats().Unacknowledged), 12, 4)
}

func TestAClientReportsAServerThatIsTickedAtAnotherRate(t *testing.T) {
	m := NewMatch(t, server.Config{})
	m.Join(RoughLink())
	e := m.Spawn(world.Server, PoseChannel.With(Pose{}))
	m.Step = func() { PoseChannel.Get(e).X += 0.01 }
	m.Net.Advance(time.Minute)
	Expect(t, "reports while it is right", len(m.TakeReports()), 0)
	// The extra ticks make the server run at 90 ticks a second.
	for range 600 {
		m.Server.Tick()
		m.Net.Advance(time.Second / 30)
	}
	reports := m.TakeReports()
	if len(reports) != 1 || !strings.Contains(reports[0].Error(), "a second, and its TickRate is 60") {
		t.Errorf("reported %v", reports)
	}
}
