package zone_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// controlTraffic measures the traffic with NATS per second: the messages and bytes of the busiest server, and the
// messages of the lobby. At each border, a player and four other entities go back and forth.
func controlTraffic(t *testing.T, zones int) (messages, bytes, lobbyMessages int) {
	sim := newSimulation(t, 1, zones)
	lobby := sim.nats.Connect()
	sim.configureLobby = func(c *zone.LobbyConfig) {
		c.Broker = lobby
		c.Admit = func(a server.Applicant) (zone.Entry, error) { return zone.Entry{Zone: a.Token}, nil }
	}
	sim.configure = func(n *node, c *zone.Config) {
		c.Game.OnJoin = func(w *world.World, peer world.Peer) error {
			z, _ := n.Zone()
			_, err := w.Spawn(peer, RunnerChannel.With(Runner{X: z.MaxX - 5}))
			return err
		}
		c.Game.Step = func(w *world.World) {
			for _, runner := range RunnerChannel.All(w) {
				runner.Speed = float32(10 - 20*int(w.Tick()/60%2))
			}
			step(w)
		}
	}
	sim.start(0)
	sim.await("the turn", 3*time.Second, func() bool { return sim.nodes[0].world().Tick()%120 == 119 })
	for border := 1; border < zones; border++ {
		sim.connect(nettest.Link{}, client.Config{Token: sim.zones[border-1].Name})
		for i := range 4 {
			sim.spawn(float32(border*width-3-i), 0)
		}
	}
	sim.Advance(4 * time.Second)
	lobby.Messages = 0
	for _, n := range sim.nodes {
		n.conn.Messages = 0
		n.conn.Bytes = 0
	}
	const seconds = 10
	sim.arrivals = nil
	sim.Advance(seconds * time.Second)
	if len(sim.arrivals) < 4*seconds*(zones-1) {
		t.Fatalf("there were only %d hand-offs", len(sim.arrivals))
	}
	for _, n := range sim.nodes {
		messages = max(messages, n.conn.Messages/seconds)
		bytes = max(bytes, n.conn.Bytes/seconds)
	}
	return messages, bytes, lobby.Messages / seconds
}

func TestControlTrafficPerServerIsFlat(t *testing.T) {
	var messages, bytes [2]int
	for i, zones := range []int{4, 40} {
		var lobby int
		messages[i], bytes[i], lobby = controlTraffic(t, zones)
		const format = "%d zones: %d messages and %d bytes a second for the busiest server, and %d for the lobby"
		t.Logf(format, zones, messages[i], bytes[i], lobby)
	}
	if 10*messages[1] > 11*messages[0] || 10*bytes[1] > 11*bytes[0] {
		const format = "it grew from %d to %d messages, and from %d to %d bytes"
		t.Errorf(format, messages[0], messages[1], bytes[0], bytes[1])
	}
}
