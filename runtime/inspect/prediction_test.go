package inspect

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// road is a match of predicted cars and crates, with an inspector on the server and another on the first client.
type road struct {
	*harness.Match
	onServer Inspector
	onClient Inspector
	// car is the server's entity for the first client's car.
	car world.Entity
}

func driveAndSlide(w *world.World) {
	edges.Drive(w)
	edges.Slide(w)
}

func newRoad(t *testing.T) *road {
	r := &road{Match: harness.NewEdgeMatch(t, server.Config{Step: driveAndSlide, Budget: 1_000_000})}
	var first *client.Client
	first, r.car = r.join(func(world.Tick) edges.Wheel { return edges.Wheel{} })
	r.onServer.Watch(r.World)
	r.onClient.Watch(first.World())
	return r
}

// join adds a client with a car that everyone predicts. The client's command for each tick comes from steer.
func (r *road) join(steer func(world.Tick) edges.Wheel) (c *client.Client, car world.Entity) {
	c = r.Dial(harness.SteadyLink(), client.Config{Step: driveAndSlide, Input: func(w *world.World) {
		for e := range edges.WheelCommand.Each(w) {
			r.Must(edges.WheelCommand.Set(e, steer(w.Tick())))
		}
	}})
	r.Await(c, client.Connected)
	car = r.Spawn(harness.PeerOf(c), edges.CarChannel.With(edges.Car{}), edges.WheelCommand.Attach())
	r.Must(car.PredictForAll(true))
	r.Net.Advance(2 * time.Second)
	return c, car
}

func (r *road) spawnCrate(crate edges.Crate) {
	r.Must(r.Spawn(world.Server, edges.CrateChannel.With(crate)).PredictForAll(true))
}

func TestBothEndsSayWhyAClientRollsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoad(t)
		same(t, "the client's table at first", fetchState(t, r.Net, &r.onClient, "").Corrections, nil)
		same(t, "the report at first", fetchState(t, r.Net, &r.onServer, "").Peers[0].Link.Correction, nil)

		edges.CarChannel.Get(r.car).Honks++
		r.Net.Advance(2 * time.Second)
		for _, shove := range []float32{1, 6, 2} {
			edges.CarChannel.Get(r.car).X += shove
			r.Net.Advance(2 * time.Second)
		}
		same(t, "the client's table", fetchState(t, r.Net, &r.onClient, "").Corrections, []fieldCorrections{
			{Field: "Car.X", Count: 3, Mean: 3, Largest: 6, Last: 2},
			{Field: "Car.Honks", Count: 1},
		})
		same(t, "the report", fetchState(t, r.Net, &r.onServer, "").Peers[0].Link.Correction,
			&reportedCorrection{Field: "Car.X", Size: 2})
	})
}

func TestCorrectionsAreRankedByCountThenSizeThenName(t *testing.T) {
	var fields []string
	for _, row := range rankCorrections(map[string]protocol.Corrections{
		"a": {Count: 1, Total: 100},
		"b": {Count: 2, Total: 1},
		"c": {Count: 2, Total: 1},
		"d": {Count: 2, Total: 5},
		"e": {Count: 3},
	}) {
		fields = append(fields, row.Field)
	}
	same(t, "the order", fields, []string{"e", "d", "b", "c", "a"})
}

func TestBothEndsCountUnpredictedEntities(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoad(t)
		same(t, "while all fit", fetchState(t, r.Net, &r.onClient, "").Peers[0].Link.Unpredicted, 0)
		for range limits.MaxPredicted + 2 {
			r.spawnCrate(edges.Crate{})
		}
		r.Net.Advance(3 * time.Second)
		same(t, "on the client", fetchState(t, r.Net, &r.onClient, "").Peers[0].Link.Unpredicted, 3)
		same(t, "on the server", fetchState(t, r.Net, &r.onServer, "").Peers[0].Link.Unpredicted, 3)
		harness.ExpectError(t, "the report", errors.Join(r.TakeReports()...), server.ErrTooManyPredicted)
	})
}

func TestTheCostOfPredictedStateAndRelayedCommandsAddsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoad(t)
		r.join(func(tick world.Tick) edges.Wheel { return edges.Wheel{Throttle: 1, Aim: int16(tick * 37)} })
		for range 5 {
			r.spawnCrate(edges.Crate{VX: 0.1, VY: 0.3, Spin: 0.7})
		}
		channelOfStruct := map[string]string{"Car": "car", "Crate": "crate", "Wheel": "command:edges.Wheel"}
		for end, in := range map[string]*Inspector{"server": &r.onServer, "client": &r.onClient} {
			fetchState(t, r.Net, in, "") // The first request starts the meter.
			r.Net.Advance(3 * time.Second)
			seconds := fetchState(t, r.Net, in, "").Seconds
			last := seconds[len(seconds)-1]

			fieldBits := map[string]uint64{}
			var total uint64
			for path, bits := range last.Fields {
				structName, _, _ := strings.Cut(path, ".")
				fieldBits[channelOfStruct[structName]] += bits
				total += bits
			}
			same(t, "the fields of each channel on the "+end, fieldBits, last.Channels)
			for _, path := range []string{"Car.X", "Crate.Spin", "Wheel.Aim"} {
				same(t, path+" has a cost on the "+end, last.Fields[path] > 0, true)
			}
			// The rest of the payload is headers and entity IDs, which belong to no channel.
			if share := float64(total) / float64(8*last.Bytes); share < 0.8 || share > 1 {
				t.Errorf("on the %s, the channels are %.2f of the payload: %+v", end, share, last)
			}
		}
	})
}
