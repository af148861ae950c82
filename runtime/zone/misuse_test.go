package zone_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

func TestABadLobbyConfigNamesItsFault(t *testing.T) {
	sim := newSimulation(t, 9, 2)
	cases := map[string]func(*zone.LobbyConfig){
		"from 1 to 1024":   func(c *zone.LobbyConfig) { c.Zones = nil },
		"overlap":          func(c *zone.LobbyConfig) { c.Zones[1].MinX-- },
		"two zones":        func(c *zone.LobbyConfig) { c.Zones[1].Name = "z0" },
		"needs a Name":     func(c *zone.LobbyConfig) { c.Zones[1].Name = "" },
		"each Min below":   func(c *zone.LobbyConfig) { c.Zones[0].MaxY = c.Zones[0].MinY },
		"Hysteresis is 50": func(c *zone.LobbyConfig) { c.Hysteresis = 50 },
		"whole seconds":    func(c *zone.LobbyConfig) { c.Lease = 1500 * ms },
		"needs a Broker":   func(c *zone.LobbyConfig) { c.Broker = nil },
		"must divide":      func(c *zone.LobbyConfig) { c.SnapshotRate = 7 },
	}
	for text, spoil := range cases {
		c := zone.LobbyConfig{Zones: zonesInARow(2), Broker: sim.nats.Connect(), Network: sim.machine(nettest.Link{})}
		spoil(&c)
		_, err := zone.NewLobby(Protocol, c)
		expectError(t, err, nil, text)
	}
}

func TestABadServerConfigNamesItsFault(t *testing.T) {
	sim := newSimulation(t, 9, 2)
	cases := map[string]func(*zone.Config){
		"needs an Interest": func(c *zone.Config) { c.Game.Interest = server.Interest{} },
		"give it to the lobby": func(c *zone.Config) {
			c.Game.Admit = func(server.Applicant) (string, error) { return "", nil }
		},
		"Restore":           func(c *zone.Config) { c.Game.Restore = []byte{1} },
		"Checkpoint is 1ms": func(c *zone.Config) { c.Checkpoint = ms },
		"negative":          func(c *zone.Config) { c.Approach = -1 },
		"Budget":            func(c *zone.Config) { c.Game.Budget = 1 },
	}
	for text, spoil := range cases {
		c := zone.Config{
			Game:    server.Config{Interest: interest()},
			Broker:  sim.nats.Connect(),
			Network: sim.machine(nettest.Link{}),
		}
		spoil(&c)
		_, err := zone.NewServer(Protocol, c)
		expectError(t, err, nil, text)
	}
}

func TestAClientThatDialsWronglyIsToldHow(t *testing.T) {
	sim := newSimulation(t, 7, 1).start(0)
	expectError(t, sim.askLobby(""), protocol.Denied, "zone.Dialer")
	wrapped := func(m *nettest.Machine) transport.Dialer {
		return new(lag.Network).Dialer(zone.Dialer(sim.lobby.Address(), m.Dial))
	}
	expectError(t, sim.refusalOf(sim.connectWith(wrapped, "")), nil, "straight to Connect")
}

func TestANilIsRefusedWithAMessage(t *testing.T) {
	sim := newSimulation(t, 1, 1).start(0)
	m := sim.machine(nettest.Link{})
	_, noLobby := zone.NewLobby(nil, zone.LobbyConfig{Zones: sim.zones, Broker: sim.nats.Connect(), Network: m})
	_, noServer := zone.NewServer(nil, zone.Config{
		Game:    server.Config{Interest: interest()},
		Broker:  sim.nats.Connect(),
		Network: m,
	})
	dialing := func(dial func(string) transport.Dialer) error {
		dialer := func(*nettest.Machine) transport.Dialer { return zone.Dialer(sim.lobby.Address(), dial) }
		return sim.refusalOf(sim.connectWith(dialer, ""))
	}
	var noContext context.Context
	cases := []error{
		noLobby,
		noServer,
		sim.lobby.Run(noContext),
		sim.nodes[0].Run(noContext),
		dialing(nil),
		dialing(func(string) transport.Dialer { return nil }),
	}
	for _, err := range cases {
		expectError(t, err, nil, "nil")
	}
}

func TestARunningZoneRefusesAnotherGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := newSimulation(t, 1, 1).start(0)
		n := sim.serverOf("z0")
		time.Sleep(time.Until(sim.Now())) // This moves the bubble's fake clock on to the simulation's time.
		type role struct {
			run   func(context.Context) error
			world *world.World
		}
		for _, role := range []role{{n.Run, n.world()}, {sim.lobby.Run, sim.lobby.World()}} {
			ctx, stop := context.WithCancel(t.Context())
			ended := make(chan error)
			go func() { ended <- role.run(ctx) }()
			synctest.Wait()
			_, err := role.world.Spawn(world.Server)
			expectError(t, err, world.ErrWrongGoroutine, "")
			expectError(t, TellRPC.Broadcast(role.world, Tell{}), world.ErrWrongGoroutine, "")
			stop()
			<-ended // The server ends when its lease runs out, because the simulated NATS stands still.
		}
	})
}
