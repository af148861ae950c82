package client_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestALonePlayerIsNeverRolledBack(t *testing.T) {
	// A stride of 0.003 is less than the step of 0.01 to which Runner.X is quantised.
	for _, stride := range []float32{0.1, 0.003} {
		track := NewTrack(t, SteadyLink())
		track.Stride = stride
		track.Pad.X = 1
		track.Net.Advance(20 * time.Millisecond)
		if track.ClientRunner().X == 0 || RunnerChannel.Get(track.Runner).X != 0 {
			t.Error("the move did not show at once, and before the server had it")
		}
		for i := range 60 {
			track.Pad.X = []float32{1, -0.37, 0.5}[i%3]
			track.Net.Advance(time.Second)
		}
		stats := track.Client.Stats()
		if stats.Rollbacks != 0 || stats.Unacknowledged < 9 || stats.Unacknowledged > 15 {
			t.Errorf("%+v", stats)
		}
		ExpectNear(t, "the distance run", RunnerChannel.Get(track.Runner).X, 20*60*1.13*stride, 10*stride)
		track.Settle()
	}
}

func TestABlockedMoveIsCorrectedAndEased(t *testing.T) {
	track := NewTrack(t, SteadyLink())
	track.Blocked = true
	track.Pad.X = 1
	track.Net.Advance(100 * time.Millisecond)
	track.Pad.X = 0
	steps := track.ClientRunner().Steps
	tick := track.World.Tick()
	restores := track.Restores
	var drawn float32
	for range 100 {
		track.Net.Advance(time.Second / 60)
		now := RunnerChannel.View(CopyOn(track.Client, track.Runner)).X
		if drawn != 0 {
			ExpectNear(t, "the move in one frame", now, drawn, 0.11)
		}
		drawn = now
	}
	Expect(t, "X, though the server's state never changed", track.ClientRunner().X, 0)
	ExpectNear(t, "as drawn", drawn, 0, 0.001)
	stepsRun := track.ClientRunner().Steps - steps
	ExpectNear(t, "a local field counts each tick once", float32(stepsRun), float32(track.World.Tick()-tick), 1)
	if rollbacks := int(track.Client.Stats().Rollbacks); rollbacks == 0 || track.Restores-restores != rollbacks {
		t.Errorf("%d rollbacks and %d calls of OnRestore", rollbacks, track.Restores-restores)
	}
}

func TestPredictForAllPausesAfterMispredictionsAndCanBeSwitchedOff(t *testing.T) {
	track := NewTrack(t, SteadyLink())
	ball := track.Spawn(world.Server, RunnerChannel.With(Runner{Speed: 0.1}))
	predicted := func(after time.Duration) bool {
		track.Net.Advance(after)
		return CopyOn(track.Client, ball).Predicted()
	}
	Expect(t, "by default", predicted(time.Second), false)
	track.Must(ball.PredictForAll(true))
	Expect(t, "switched on", predicted(time.Second), true)
	ahead := ValueOn(track.Match, track.Client, RunnerChannel, ball).X - RunnerChannel.Get(ball).X
	if ahead < 0.3 || track.Client.Stats().Rollbacks != 0 {
		t.Errorf("it is %v ahead, after %d rollbacks", ahead, track.Client.Stats().Rollbacks)
	}
	for range 3 {
		RunnerChannel.Get(ball).X += 1
		track.Net.Advance(SnapshotInterval)
	}
	Expect(t, "after three mispredictions", predicted(100*time.Millisecond), false)
	Expect(t, "a while later", predicted(1700*time.Millisecond), false)
	Expect(t, "two seconds later", predicted(400*time.Millisecond), true)
	track.World.PredictOwnOnly(true)
	Expect(t, "switched off for the game", predicted(time.Second), false)
	track.World.PredictOwnOnly(false)
	track.Client.World().PredictOwnOnly(true)
	Expect(t, "switched off by the client", predicted(time.Second), false)
	track.Settle()
}

func TestSlowFramesCauseNoRollback(t *testing.T) {
	for _, rates := range []struct{ ticks, snapshots, frames int }{
		{ticks: 60, snapshots: 20, frames: 20},
		{ticks: 120, snapshots: 60, frames: 30},
		{ticks: 240, snapshots: 60, frames: 60},
		{ticks: 30, snapshots: 10, frames: 144},
		{ticks: 10, snapshots: 5, frames: 60},
	} {
		track := &Track{Stride: 0.1}
		config := server.Config{TickRate: rates.ticks, SnapshotRate: rates.snapshots}
		track.Start(t, config, SteadyLink(), track.Simulate)
		track.Net.Pause(track.Client, true)
		play := func() {
			for i := range 10 * rates.frames {
				track.Pad.X = float32(i%7-3) / 4
				track.Net.Advance(time.Second/time.Duration(rates.frames) + 37*time.Microsecond)
				track.Client.Update(track.Net.Now())
			}
		}
		play()
		before := track.Client.Stats().Rollbacks
		play()
		Expect(t, fmt.Sprintf("rollbacks at %+v", rates), track.Client.Stats().Rollbacks, before)
	}
}

func TestAPlayersOwnTeleportIsNotEased(t *testing.T) {
	track := NewTrack(t, nettest.Link{Delay: 75 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.05})
	for i := range 40 {
		RunnerChannel.Get(track.Runner).X = float32(500 * ((i + 1) % 2))
		track.Runner.Teleport()
		for range 60 {
			track.Net.Advance(time.Second / 60)
			if x := RunnerChannel.View(CopyOn(track.Client, track.Runner)).X; x > 5 && x < 495 {
				t.Fatalf("jump %d was drawn at %v", i, x)
			}
		}
	}
}
