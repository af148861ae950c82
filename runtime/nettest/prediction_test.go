package nettest_test

import (
	"fmt"
	"maps"
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// track is a match in which one player runs along a line, and fires rockets.
type track struct {
	*match
	client *client.Client
	runner world.Entity
	pad    Pad
	// pace is the distance of a tick at full speed. blocked and jammed are known only to the server.
	pace            float32
	blocked, jammed bool
	restores        int
}

func (k *track) run(w *world.World) {
	for e, pad := range PadCommand.Each(w) {
		r := RunnerChannel.Get(e)
		r.Steps++
		r.Cooldown -= min(r.Cooldown, 1)
		if !k.blocked || !w.IsServer() {
			r.X += pad.X * k.pace
		}
		if pad.Fire && r.Cooldown == 0 && (!k.jammed || !w.IsServer()) {
			r.Cooldown = 200
			_, err := w.SpawnPredicted(e, RunnerChannel.With(Runner{X: r.X, Speed: 1}))
			k.must(err)
			k.must(FlashRPC.Play(e, Flash{}))
			k.must(SayRPC.Send(w, Say{}))
		}
	}
	for _, r := range RunnerChannel.Simulated(w) {
		r.X += r.Speed
	}
}

func newTrack(t *testing.T, link nettest.Link) *track {
	k := &track{pace: 0.1}
	k.start(t, server.Config{}, link, k.run)
	return k
}

func (k *track) start(t *testing.T, config server.Config, link nettest.Link, step func(*world.World)) {
	config.Step, config.Timeout = step, 30*time.Second
	k.match = newMatch(t, config)
	SayRPC.Handle(k.world, func(world.Call, Say) {})
	k.client = k.dial(link, client.Config{Step: step, OnRestore: func(*world.World) { k.restores++ }, Input: func(w *world.World) {
		for e := range PadCommand.Each(w) {
			k.must(PadCommand.Set(e, k.pad))
		}
	}})
	k.await(k.client, client.Connected)
	k.runner = k.spawn(peerOf(k.client), PadCommand.Attach(), RunnerChannel.With(Runner{}))
	k.Advance(5 * time.Second)
}

func (k *track) own() *Runner { return RunnerChannel.Get(on(k.client, k.runner)) }

func (k *track) rockets() (list []world.Entity) {
	for e, r := range RunnerChannel.All(k.client.World()) {
		if r.Speed != 0 {
			list = append(list, e)
		}
	}
	return list
}

func near(t *testing.T, what string, got, want, within float32) {
	t.Helper()
	if math.Abs(float64(got-want)) > float64(within) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func steady() nettest.Link { return nettest.Link{Delay: 75 * ms} }

func TestALonePlayerIsNeverRolledBack(t *testing.T) {
	for _, pace := range []float32{0.1, 0.003} { // the second is below one step a tick
		k := newTrack(t, steady())
		k.pace, k.pad.X = pace, 1
		k.Advance(20 * ms)
		if k.own().X == 0 || RunnerChannel.Get(k.runner).X != 0 {
			t.Error("the move did not show at once, and before the server had it")
		}
		for i := range 60 {
			k.pad.X = []float32{1, -0.37, 0.5}[i%3]
			k.Advance(time.Second)
		}
		if stats := k.client.Stats(); stats.Rollbacks != 0 || stats.Unacknowledged < 9 || stats.Unacknowledged > 15 {
			t.Errorf("%+v", stats)
		}
		near(t, "the distance run", RunnerChannel.Get(k.runner).X, 20*60*1.13*pace, 10*pace)
		k.settle()
	}
}

func TestABlockedMoveIsCorrectedAndEased(t *testing.T) {
	k := newTrack(t, steady())
	k.blocked, k.pad.X = true, 1
	k.Advance(100 * ms)
	k.pad.X = 0
	steps, tick, restores := k.own().Steps, k.world.Tick(), k.restores
	var drawn float32
	for range 100 {
		k.Advance(time.Second / 60)
		now := RunnerChannel.View(on(k.client, k.runner)).X
		if drawn != 0 {
			near(t, "the move in one frame", now, drawn, 0.11)
		}
		drawn = now
	}
	expect(t, "X, though the server's state never changed", k.own().X, 0)
	near(t, "as drawn", drawn, 0, 0.001)
	near(t, "a local field counts each tick once", float32(k.own().Steps-steps), float32(k.world.Tick()-tick), 1)
	if rollbacks := int(k.client.Stats().Rollbacks); rollbacks == 0 || k.restores-restores != rollbacks {
		t.Errorf("%d rollbacks and %d calls of OnRestore", rollbacks, k.restores-restores)
	}
}

func TestAnEntityThatEveryonePredicts(t *testing.T) {
	k := newTrack(t, steady())
	ball := k.spawn(world.Server, RunnerChannel.With(Runner{Speed: 0.1}))
	predicted := func(after time.Duration) bool {
		k.Advance(after)
		return on(k.client, ball).Predicted()
	}
	expect(t, "by default", predicted(time.Second), false)
	k.must(ball.PredictForAll(true))
	expect(t, "switched on", predicted(time.Second), true)
	if ahead := seen(k.match, k.client, RunnerChannel, ball).X - RunnerChannel.Get(ball).X; ahead < 0.3 || k.client.Stats().Rollbacks != 0 {
		t.Errorf("it is %v ahead, after %d rollbacks", ahead, k.client.Stats().Rollbacks)
	}
	for range 3 {
		RunnerChannel.Get(ball).X += 1
		k.Advance(snapshot)
	}
	expect(t, "after three shoves", predicted(100*ms), false)
	expect(t, "a while later", predicted(1700*ms), false)
	expect(t, "two seconds later", predicted(400*ms), true)
	k.world.PredictOwnOnly(true)
	expect(t, "switched off for the game", predicted(time.Second), false)
	k.world.PredictOwnOnly(false)
	k.client.World().PredictOwnOnly(true)
	expect(t, "switched off by the client", predicted(time.Second), false)
	k.settle()
}

func TestWhatDoesNotFitTheGroupIsInterpolated(t *testing.T) {
	k := newTrack(t, steady())
	for range 300 {
		k.must(k.spawn(world.Server, RunnerChannel.With(Runner{})).PredictForAll(true))
	}
	second := k.spawn(peerOf(k.client), PadCommand.Attach(), RunnerChannel.With(Runner{}))
	k.Advance(time.Second)
	k.pad.X = 1
	k.Advance(time.Second)
	count := 0
	for range RunnerChannel.Simulated(k.client.World()) {
		count++
	}
	if count < 50 || count > 200 || !on(k.client, second).Predicted() || RunnerChannel.Get(second).X < 4 {
		t.Errorf("%d are predicted, and the player's second entity is at %v", count, RunnerChannel.Get(second).X)
	}
	k.settle()
}

func TestALongPauseIsNotSimulated(t *testing.T) {
	k := newTrack(t, steady())
	k.Pause(k.client, true)
	k.Advance(20 * time.Second)
	steps := k.own().Steps
	k.Pause(k.client, false)
	k.Advance(time.Second)
	if ran := k.own().Steps - steps; ran > 100 || k.client.Stats().Replayed > 300 {
		t.Errorf("it ran %d ticks, and replayed %d", ran, k.client.Stats().Replayed)
	}
	rollbacks := k.client.Stats().Rollbacks
	k.pad.X = 1
	k.Advance(5 * time.Second)
	expect(t, "rollbacks since", k.client.Stats().Rollbacks, rollbacks)
	near(t, "the distance run", RunnerChannel.Get(k.runner).X, 29.5, 0.5)
}

func TestAFastClockGainsNoSpeed(t *testing.T) {
	k := newTrack(t, steady())
	k.Pause(k.client, true)
	k.pad.X = 1
	start := k.Now()
	for range 600 {
		k.Advance(time.Second / 60)
		k.client.Update(start.Add(3 * k.Now().Sub(start)))
	}
	if x := RunnerChannel.Get(k.runner).X; x > 60 || x == 0 {
		t.Errorf("in 600 ticks it ran %v", x)
	}
	k.reported()
}

func TestOneStalledPacketDoesNotMoveTheClock(t *testing.T) {
	k := newTrack(t, steady())
	k.pad.X = 1
	k.Advance(time.Second)
	k.SetLink(k.client, nettest.Link{Delay: 375 * ms})
	k.Advance(16 * ms)
	k.SetLink(k.client, steady())
	for range 100 {
		if k.Advance(snapshot); k.client.Stats().Unacknowledged > 18 || k.client.Stats().Rollbacks > 0 {
			t.Fatalf("%+v", k.client.Stats())
		}
	}
}

func TestSlowFramesCauseNoRollback(t *testing.T) {
	for _, rates := range []struct{ ticks, snapshots, frames int }{{60, 20, 20}, {120, 60, 30}, {240, 60, 60}, {30, 10, 144}, {10, 5, 60}} {
		k := &track{pace: 0.1}
		k.start(t, server.Config{TickRate: rates.ticks, SnapshotRate: rates.snapshots}, steady(), k.run)
		k.Pause(k.client, true)
		play := func() {
			for i := range 10 * rates.frames {
				k.pad.X = float32(i%7-3) / 4
				k.Advance(time.Second/time.Duration(rates.frames) + 37*time.Microsecond)
				k.client.Update(k.Now())
			}
		}
		play()
		before := k.client.Stats().Rollbacks
		play()
		expect(t, fmt.Sprintf("rollbacks at %+v", rates), k.client.Stats().Rollbacks, before)
	}
}

func TestAPlayersOwnTeleportIsNotEased(t *testing.T) {
	k := newTrack(t, nettest.Link{Delay: 75 * ms, Jitter: 30 * ms, Loss: 0.05})
	for i := range 40 {
		RunnerChannel.Get(k.runner).X = float32(500 * ((i + 1) % 2))
		k.runner.Teleport()
		for range 60 {
			k.Advance(time.Second / 60)
			if x := RunnerChannel.View(on(k.client, k.runner)).X; x > 5 && x < 495 {
				t.Fatalf("jump %d was drawn at %v", i, x)
			}
		}
	}
}

func TestATightBudgetDoesNotSwitchPredictionOnAndOff(t *testing.T) {
	k := &track{}
	k.start(t, server.Config{Budget: 1000}, steady(), k.run)
	for range 12 {
		k.must(k.spawn(world.Server, RunnerChannel.With(Runner{Speed: 0.1}), IdleChannel.With(Idle{})).PredictForAll(true))
	}
	k.Advance(5 * time.Second)
	counts := map[int]bool{}
	for i := range uint32(200) {
		for _, idle := range IdleChannel.All(k.world) {
			idle.Noise[0] = i * 2654435761
		}
		k.Advance(snapshot)
		counts[len(maps.Collect(RunnerChannel.Simulated(k.client.World())))] = true
	}
	expect(t, "different numbers of predicted entities", len(counts), 1)
}

func TestAClientThatDoesNotPredictIsNotFarAhead(t *testing.T) {
	m := newMatch(t, server.Config{})
	c := m.join(steady())
	m.Advance(time.Minute)
	near(t, "Unacknowledged", float32(c.Stats().Unacknowledged), 12, 4)
}

func TestStepMayConnectElsewhereInAReplay(t *testing.T) {
	k, left := &track{}, false
	k.start(t, server.Config{}, steady(), func(w *world.World) {
		if w.IsReplaying() && k.runner.Alive() && k.own().X > 100 && !left {
			left = true
			k.Join(k.client, steady())
		}
	})
	RunnerChannel.Get(k.runner).X = 200
	k.Advance(time.Second)
	expect(t, "it left and is connected", left && k.client.State() == client.Connected, true)
}
