package zone_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
)

func TestClocksThatDifferALittleLoseNoTick(t *testing.T) {
	sim := newSimulation(t, 3, 2)
	sim.startLobby()
	sim.addNode().skew = -20 * ms
	sim.addNode().skew = 20 * ms
	sim.awaitOpen()
	p := sim.join(nettest.Link{Delay: 20 * ms}, client.Config{})
	for _, x := range []float32{105, 95, 105, 95} {
		sim.walk(p, x)
		sim.Advance(200 * ms)
	}
	expect(t, "hand-offs", len(sim.arrivals), 4)
	expect(t, "missed ticks", sim.missedTicks(p.avatar().ID()), 0)
}

func TestAClockThatIsSetBackStopsNothing(t *testing.T) {
	sim := newSimulation(t, 1, 2).start(0)
	p := sim.join(nettest.Link{Delay: 20 * ms}, client.Config{})
	sim.serverOf("z0").skew = -time.Hour
	sim.lobbySkew = -time.Hour
	sim.walk(p, 110)
	sim.awaitIn("z1", p.avatar().ID())
	sim.join(nettest.Link{}, client.Config{})
	sim.Advance(10 * time.Second)
	west := sim.serverOf("z0").world().Tick()
	east := sim.serverOf("z1").world().Tick()
	if west+1 < east || west > east {
		t.Errorf("the zones are at ticks %d and %d", west, east)
	}
	sim.serverOf("z1").Stop()
	sim.addNode()
	sim.Advance(2 * time.Second)
	sim.awaitOpen()
}
