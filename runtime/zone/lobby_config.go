package zone

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const maxLease = 20 * time.Second

// LobbyConfig declares a world. Zones, Broker and Network are required.
// A panic in a callback is treated as in [server.Config].
type LobbyConfig struct {
	// Zones must not overlap. Once a world has been stored, its zones must keep their names and their order.
	// The world can still gain zones at the end of the list, and a zone's area can change.
	Zones []Zone
	// Hysteresis is how far past a border an entity goes before it is handed off.
	// The default is 1% of the shortest side of any zone.
	Hysteresis float32
	// Lease is the longest NATS outage that a zone server survives. It must be a whole number of seconds. When a server
	// dies, its zone is given to a spare server after this time plus about a second. The default is 5 seconds.
	Lease time.Duration
	// TickRate is the tick rate of every server, as in [server.Config].
	TickRate int
	// SnapshotRate is the snapshot rate of every server, as in [server.Config].
	SnapshotRate int

	// Broker is the lobby's connection to NATS.
	Broker Broker
	// Network is where players and zone servers reach the lobby.
	Network session.Network

	// Admit decides how a player enters the world. It turns the player away by returning
	// an error, as the Admit of [server.Config] does. The default lets everyone into the first zone.
	Admit func(server.Applicant) (Entry, error)
	// Setup prepares the lobby's own world, whose peers are the zones' servers: see [Server.Lobby].
	Setup func(w *world.World) error
	// Step runs each tick of the lobby's own world.
	Step func(w *world.World)
	// OnError receives the errors that do not end the lobby. The default logs them with [slog].
	OnError func(error)
}

// Entry says how a player enters the world.
type Entry struct {
	// Zone is the name of the zone that runs OnJoin for the player. The default is the first zone.
	Zone string
	// Name is what [world.World.NameOf] returns for the player. It has at most 64 bytes.
	Name string
}

func (c *LobbyConfig) setDefaults() {
	c.Hysteresis = cmp.Or(c.Hysteresis, layout(c.Zones).shortestSide()/100)
	c.Lease = cmp.Or(c.Lease, 5*time.Second)
	if c.OnError == nil {
		c.OnError = func(err error) { slog.Warn("netgen lobby", "error", err) }
	}
	c.OnError = fault.SafeOnError(c.OnError)
}

func (c *LobbyConfig) validate() error {
	if err := layout(c.Zones).validate(); err != nil {
		return err
	}
	side := layout(c.Zones).shortestSide()
	switch {
	case !(c.Hysteresis > 0 && c.Hysteresis < side/2): // The negation also refuses NaN.
		const format = "the Hysteresis is %v; it must be above 0 and under half of the shortest side, %v"
		return fmt.Errorf(format, c.Hysteresis, side)
	case c.Lease < time.Second || c.Lease > maxLease || c.Lease%time.Second != 0:
		return fmt.Errorf("the Lease is %v; it must be whole seconds from 1s to %v", c.Lease, maxLease)
	case c.Broker == nil || c.Network == nil:
		return errors.New("it needs a Broker and a Network")
	default:
		return nil
	}
}

// terms returns what every server of the world must agree on. The tickRate argument is c.TickRate, or the default rate
// if c.TickRate is zero.
func (c *LobbyConfig) terms(p *world.Protocol, tickRate int32) record.Terms {
	terms := record.Terms{
		Build:        buildOf(p),
		Hysteresis:   c.Hysteresis,
		Lease:        int64(c.Lease),
		TickRate:     tickRate,
		SnapshotRate: int32(c.SnapshotRate),
	}
	for _, z := range c.Zones {
		terms.Zones = append(terms.Zones, record.Zone(z))
	}
	return terms
}
