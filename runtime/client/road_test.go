package client_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

const oneTick = time.Second / 60

// road is a match of cars and crates, in which both ends run the same Step.
type road struct {
	*Match
	// extra runs at the end of each Step, on every machine.
	extra func(*world.World)
}

func newRoad(t *testing.T, config server.Config) *road {
	r := &road{extra: func(*world.World) {}}
	config.Step = r.step
	config.Timeout = 30 * time.Second
	r.Match = NewEdgeMatch(t, config)
	return r
}

func (r *road) step(w *world.World) {
	edges.Drive(w)
	edges.Slide(w)
	r.extra(w)
}

// driver is a player who has a car that everyone predicts.
type driver struct {
	*client.Client
	// car is the server's entity.
	car world.Entity
	// wheel is the command that the driver holds.
	wheel edges.Wheel
	// tapped presses the horn for the next call of Input alone.
	tapped bool
	// inputs counts the calls of Input.
	inputs int
	// honks counts the presses that the driver's own Step has seen, apart from replays.
	honks int32
}

// join adds a driver who speaks the newest wire version.
func (r *road) join(link nettest.Link, config client.Config) *driver {
	return r.joinWithWire(protocol.WireVersion, link, config)
}

func (r *road) joinWithWire(version int, link nettest.Link, config client.Config) *driver {
	d := &driver{}
	config.Input = func(w *world.World) {
		wheel := d.wheel
		wheel.Horn = wheel.Horn || d.tapped
		d.tapped = false
		d.inputs++
		for e := range edges.WheelCommand.Each(w) {
			r.Must(edges.WheelCommand.Set(e, wheel))
		}
	}
	config.Step = func(w *world.World) {
		if own := CopyOn(d.Client, d.car); !w.IsReplaying() && edges.WheelCommand.Pressed(own, edges.HornIsDown) {
			d.honks++
		}
		r.step(w)
	}
	config.Timeout = 30 * time.Second
	d.Client = r.DialWithWire(version, link, config)
	r.Await(d.Client, client.Connected)
	d.car = r.spawnCar(PeerOf(d.Client))
	r.Net.Advance(2 * time.Second)
	return d
}

func (r *road) spawnCar(owner world.Peer) world.Entity {
	car := r.Spawn(owner, edges.CarChannel.With(edges.Car{}), edges.WheelCommand.Attach())
	r.Must(car.PredictForAll(true))
	return car
}

func (r *road) spawnCrate(crate edges.Crate) world.Entity {
	e := r.Spawn(world.Server, edges.CrateChannel.With(crate))
	r.Must(e.PredictForAll(true))
	return e
}

// sees returns a car as the driver has predicted it.
func (d *driver) sees(car world.Entity) *edges.Car {
	return edges.CarChannel.Get(CopyOn(d.Client, car))
}

func (d *driver) predicts(e world.Entity) bool { return CopyOn(d.Client, e).Predicted() }

// frame lets some time pass, and then updates a driver whom the network has paused.
func (r *road) frame(d *driver, length time.Duration) {
	r.Net.Advance(length)
	d.Update(r.Net.Now())
}

func (r *road) frames(d *driver, count int) {
	for range count {
		r.frame(d, oneTick)
	}
}

// bytesPerSecond returns what a driver receives in the next few seconds.
func (r *road) bytesPerSecond(d *driver) uint64 {
	const seconds = 3
	before := d.Stats().BytesReceived
	r.Net.Advance(seconds * time.Second)
	return (d.Stats().BytesReceived - before) / seconds
}
