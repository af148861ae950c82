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

func TestAPredictedSpawnIsMatchedToTheServersEntity(t *testing.T) {
	for _, replayed := range []bool{false, true} {
		track := NewTrack(t, SteadyLink())
		other := track.Join(SteadyLink())
		flashes := map[*world.World]int{}
		says := 0
		for _, w := range []*world.World{track.Client.World(), other.World()} {
			FlashRPC.Handle(w, func(world.Call, Flash) { flashes[w]++ })
		}
		SayRPC.Handle(track.World, func(call world.Call, _ Say) {
			if call.From != world.Server {
				says++
			}
		})
		track.Blocked = replayed
		track.Pad.X = 1
		track.Net.Advance(time.Second)
		track.Pad.Fire = true
		track.Net.Advance(20 * time.Millisecond)
		predicted := track.Rockets()
		Expect(t, "flashes at once", flashes[track.Client.World()], 1)
		for range 100 {
			track.Net.Advance(10 * time.Millisecond)
			if now := track.Rockets(); len(now) != 1 || now[0] != predicted[0] {
				t.Fatalf("the rockets are %v, and were %v", now, predicted)
			}
		}
		original, _ := track.World.Find(predicted[0].ID())
		Expect(t, "its ID is the server's", original.Alive(), true)
		counts := fmt.Sprint(flashes[track.Client.World()], flashes[other.World()], says)
		Expect(t, "flashes on the shooter and on the other client, and RPCs", counts, "1 1 1")
		Expect(t, "rolled back", track.Client.Stats().Rollbacks > 0, replayed)
		track.Settle()
	}
}

func TestARefusedSpawnVanishesAndItsCooldownRollsBack(t *testing.T) {
	track := NewTrack(t, SteadyLink())
	track.Jammed = true
	track.Pad.Fire = true
	track.Net.Advance(20 * time.Millisecond)
	track.Pad.Fire = false
	Expect(t, "at first", fmt.Sprint(len(track.Rockets()), track.ClientRunner().Cooldown > 0), "1 true")
	track.Net.Advance(500 * time.Millisecond)
	Expect(t, "later", fmt.Sprint(len(track.Rockets()), track.ClientRunner().Cooldown), "0 0")
}

// mostRockets plays for a second, and returns the largest number of rockets that the client had at one time.
func mostRockets(track *Track) (most int) {
	for range 200 {
		track.Net.Advance(5 * time.Millisecond)
		most = max(most, len(track.Rockets()))
	}
	return most
}

func TestAReplayDoesNotDoubleASpawn(t *testing.T) {
	for phase := range time.Duration(20) {
		late := NewTrack(t, SteadyLink())
		late.Net.Advance(phase * 17 * time.Millisecond)
		late.Pad.Fire = true
		late.Net.SetLink(late.Client, nettest.Link{Delay: 75 * time.Millisecond, CutUp: true})
		late.Net.Advance(80 * time.Millisecond)
		late.Net.SetLink(late.Client, SteadyLink())
		Expect(t, "when the server fires later", mostRockets(late), 1)

		overtaken := NewTrack(t, nettest.Link{Delay: 50 * time.Millisecond, Jitter: 100 * time.Millisecond})
		overtaken.Blocked = true
		overtaken.Pad.X = 1
		overtaken.Net.Advance(time.Second + phase*17*time.Millisecond)
		overtaken.Pad.Fire = true
		Expect(t, "when the spawn overtakes a correction", mostRockets(overtaken), 1)
	}
	refused := NewTrack(t, SteadyLink())
	refused.Jammed = true
	refused.Pad.Fire = true
	Expect(t, "when a held trigger is refused", mostRockets(refused), 1)
}

// newLaunchingTrack returns a track on which the player presses Fire once, which makes a predicted spawn of
// the given part. On each tick, both ends move every Runner that has a Speed and then call fly with it.
func newLaunchingTrack(t *testing.T, part world.Part, fly func(w *world.World, e world.Entity, r *Runner)) *Track {
	track := &Track{}
	track.Start(t, server.Config{}, SteadyLink(), func(w *world.World) {
		for e, pad := range PadCommand.Each(w) {
			if !w.IsServer() {
				// Only the client moves the runner, so every snapshot causes a rollback.
				RunnerChannel.Get(e).X += pad.X
			}
			if PadCommand.Pressed(e, Firing) {
				_, err := w.SpawnPredicted(e, part)
				track.Must(err)
			}
		}
		for e, r := range RunnerChannel.Simulated(w) {
			if r.Speed != 0 {
				r.X += r.Speed
				fly(w, e, r)
			}
		}
	})
	track.Pad = Pad{X: 1, Fire: true}
	return track
}

func TestTheEffectsOfAPredictedSpawnHappenOnce(t *testing.T) {
	var track *Track
	track = newLaunchingTrack(t, RunnerChannel.With(Runner{Speed: 1}), func(w *world.World, e world.Entity, r *Runner) {
		if r.X == 4 && r.Speed == 1 {
			_, err := w.SpawnPredicted(e, RunnerChannel.With(Runner{Speed: 2}))
			track.Must(err)
			track.Must(FlashRPC.Play(e, Flash{}))
		}
	})
	flashes := 0
	FlashRPC.Handle(track.Client.World(), func(world.Call, Flash) { flashes++ })
	Expect(t, "the rocket and its fragment", mostRockets(track), 2)
	Expect(t, "flashes", flashes, 1)
}

func TestAPredictedSpawnThatIsOnlyInterpolatedIsDrawnOnceThroughout(t *testing.T) {
	track := newLaunchingTrack(t, PoseChannel.With(Pose{X: 1}), nil)
	for frame := range 60 {
		track.Net.Advance(20 * time.Millisecond)
		drawn := 0
		for e := range PoseChannel.All(track.Client.World()) {
			if PoseChannel.View(e) != nil {
				drawn++
			}
		}
		Expect(t, fmt.Sprint("mines in frame ", frame), drawn, 1)
	}
}
