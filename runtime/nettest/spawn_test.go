package nettest_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAPredictedSpawnBecomesTheServers(t *testing.T) {
	for _, replayed := range []bool{false, true} {
		k := newTrack(t, steady())
		other, flashes, says := k.join(steady()), map[*world.World]int{}, 0
		for _, w := range []*world.World{k.client.World(), other.World()} {
			FlashRPC.Handle(w, func(world.Call, Flash) { flashes[w]++ })
		}
		SayRPC.Handle(k.world, func(call world.Call, _ Say) { says += int(min(call.From, 1)) })
		k.blocked, k.pad.X = replayed, 1
		k.Advance(time.Second)
		k.pad.Fire = true
		k.Advance(20 * ms)
		ghost := k.rockets()
		expect(t, "flashes at once", flashes[k.client.World()], 1)
		for range 100 {
			k.Advance(10 * ms)
			if now := k.rockets(); len(now) != 1 || now[0] != ghost[0] {
				t.Fatalf("the rockets are %v, and were %v", now, ghost)
			}
		}
		real, _ := k.world.Find(ghost[0].ID())
		expect(t, "its ID is the server's", real.Alive(), true)
		expect(t, "flashes here and there, and RPCs", fmt.Sprint(flashes[k.client.World()], flashes[other.World()], says), "1 1 1")
		expect(t, "rolled back", k.client.Stats().Rollbacks > 0, replayed)
		k.settle()
	}
}

func TestARefusedSpawnVanishesAndItsCooldownRollsBack(t *testing.T) {
	k := newTrack(t, steady())
	k.jammed, k.pad.Fire = true, true
	k.Advance(20 * ms)
	k.pad.Fire = false
	expect(t, "at first", fmt.Sprint(len(k.rockets()), k.own().Cooldown > 0), "1 true")
	k.Advance(500 * ms)
	expect(t, "later", fmt.Sprint(len(k.rockets()), k.own().Cooldown), "0 0")
}

// mostRockets plays for a second, and returns the most that the player had at once.
func (k *track) mostRockets() (most int) {
	for range 200 {
		k.Advance(5 * ms)
		most = max(most, len(k.rockets()))
	}
	return most
}

func TestAReplayDoesNotDoubleASpawn(t *testing.T) {
	for phase := range time.Duration(20) {
		late := newTrack(t, steady())
		late.Advance(phase * 17 * ms)
		late.pad.Fire = true
		late.SetLink(late.client, nettest.Link{Delay: 75 * ms, CutUp: true})
		late.Advance(80 * ms)
		late.SetLink(late.client, steady())
		expect(t, "when the server fires later", late.mostRockets(), 1)

		overtaken := newTrack(t, nettest.Link{Delay: 50 * ms, Jitter: 100 * ms})
		overtaken.blocked, overtaken.pad.X = true, 1
		overtaken.Advance(time.Second + phase*17*ms)
		overtaken.pad.Fire = true
		expect(t, "when the spawn overtakes a correction", overtaken.mostRockets(), 1)
	}
	refused := newTrack(t, steady())
	refused.jammed, refused.pad.Fire = true, true
	expect(t, "when a held trigger is refused", refused.mostRockets(), 1)
}

// launching returns a match in which a press of Fire spawns something, which then does what fly says.
func launching(t *testing.T, what world.Part, fly func(w *world.World, e world.Entity, r *Runner)) *track {
	k := &track{}
	k.start(t, server.Config{}, steady(), func(w *world.World) {
		for e, pad := range PadCommand.Each(w) {
			if !w.IsServer() {
				RunnerChannel.Get(e).X += pad.X // always wrong, so that every snapshot is replayed
			}
			if PadCommand.Pressed(e, firing) {
				_, err := w.SpawnPredicted(e, what)
				k.must(err)
			}
		}
		for e, r := range RunnerChannel.Simulated(w) {
			if r.Speed != 0 {
				r.X += r.Speed
				fly(w, e, r)
			}
		}
	})
	k.pad = Pad{X: 1, Fire: true}
	return k
}

func TestWhatAPredictedSpawnCausesHappensOnce(t *testing.T) {
	var k *track
	k = launching(t, RunnerChannel.With(Runner{Speed: 1}), func(w *world.World, e world.Entity, r *Runner) {
		if r.X == 4 && r.Speed == 1 {
			_, err := w.SpawnPredicted(e, RunnerChannel.With(Runner{Speed: 2}))
			k.must(err)
			k.must(FlashRPC.Play(e, Flash{}))
		}
	})
	flashes := 0
	FlashRPC.Handle(k.client.World(), func(world.Call, Flash) { flashes++ })
	expect(t, "the rocket and its fragment", k.mostRockets(), 2)
	expect(t, "flashes", flashes, 1)
}

func TestAPredictedSpawnThatIsOnlyInterpolatedIsDrawnOnceThroughout(t *testing.T) {
	k := launching(t, PoseChannel.With(Pose{X: 1}), nil)
	for frame := range 60 {
		k.Advance(20 * ms)
		drawn := 0
		for e := range PoseChannel.All(k.client.World()) {
			if PoseChannel.View(e) != nil {
				drawn++
			}
		}
		expect(t, fmt.Sprint("mines in frame ", frame), drawn, 1)
	}
}
