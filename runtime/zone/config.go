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
)

const maxCheckpointInterval = 10 * time.Minute

// Config is a zone server's settings. Broker, Network and the Game's Interest are required.
// A panic in a callback goes to the Game's OnError, and counts as a failure of that callback.
type Config struct {
	// Game is the same as for a single server, except that Admit belongs to the lobby.
	// Setup runs when the server is given a zone. If the zone has a checkpoint, the checkpoint then replaces
	// what Setup spawned. OnJoin and OnLeave run once for each player in the whole world, not once in each zone.
	Game server.Config

	// Broker is the server's connection to NATS.
	Broker Broker
	// Network is where players reach this server, and how this server reaches the lobby.
	Network session.Network

	// Checkpoint is the time between two saves of the zone. A crash loses at most this much play. The default is 5
	// seconds.
	Checkpoint time.Duration
	// Approach is a distance that is added to the Interest's Radius. A player within the sum of the two connects to a
	// zone, and so is already connected when the zone comes into view. The default is half of the Interest's Radius.
	Approach float32
	// Grace is how long a player whose connection is lost stays in the game. The default is 30 seconds.
	Grace time.Duration

	// Pack returns any extra state that the game keeps for an entity outside the entity's channels. Pack is called for
	// a hand-off and for a checkpoint, and a checkpoint includes the root entity. Pack must not change the world. While
	// Pack panics for an entity, the entity is not handed off, and checkpoints hold what Pack last returned for the
	// entity.
	Pack func(e world.Entity) []byte
	// Unpack receives what Pack returned, on the server where the entity continues.
	// If Unpack returns an error, the error is reported and the entity stays in the world.
	Unpack func(e world.Entity, packed []byte) error
	// OnDepart runs just before an entity that has been handed off is removed from this zone.
	OnDepart func(e world.Entity, to Zone)
	// OnArrive runs once an entity that another zone has handed off is in this zone.
	OnArrive func(Arrival)
}

func (c *Config) setDefaults() {
	c.Checkpoint = cmp.Or(c.Checkpoint, 5*time.Second)
	c.Grace = cmp.Or(c.Grace, 30*time.Second)
	c.Approach = cmp.Or(c.Approach, c.Game.Interest.Radius/2)
	if c.Game.OnError == nil {
		c.Game.OnError = func(err error) { slog.Warn("netgen zone", "error", err) }
	}
	c.Game.OnError = fault.SafeOnError(c.Game.OnError)
}

func (c *Config) validate(p *world.Protocol) error {
	game := &c.Game
	switch {
	case c.Broker == nil || c.Network == nil:
		return errors.New("it needs a Broker and a Network")
	case len(game.Interest.Positions) == 0:
		return errors.New("the Game needs an Interest, which says where entities are and how far players see")
	case game.Admit != nil:
		return errors.New("the Game has an Admit; give it to the lobby")
	case game.Door != nil || game.Restore != nil || game.StartTick != 0:
		return errors.New("the Game cannot have a Door, a Restore or a StartTick")
	case c.Checkpoint < retryEvery || c.Checkpoint > maxCheckpointInterval:
		const format = "the Checkpoint is %v; it must be from %v to %v"
		return fmt.Errorf(format, c.Checkpoint, retryEvery, maxCheckpointInterval)
	case c.Grace < 0 || !(c.Approach >= 0): // The negation also refuses NaN.
		return errors.New("the Grace and the Approach cannot be negative")
	}
	// Make a trial server, so that a mistake in Game shows now and not later, when this server is given a zone.
	trial := *game
	trial.Setup = nil
	trial.SnapshotRate = 0
	_, err := server.New(p, trial)
	return err
}

// reach returns how near to a zone a player must be to need a connection to the zone.
func (c *Config) reach() float32 { return c.Game.Interest.Radius + c.Approach }
