package hooks

import (
	"maps"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/zoned"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// This file holds what the server's half of package zone needs, apart from what concerns single entities.

// RootID is the ID of the root entity.
const RootID = entity.RootID

// Point is a place on the ground.
type Point = entity.Point

// SquaredDistance returns the square of the distance between two points.
func SquaredDistance(a, b Point) float32 { return entity.SquaredDistance(a, b) }

// Zone gives access to the world of a server that is one zone of a larger world.
// The zero Zone is not usable until [Zone.Attach] has been called.
type Zone struct{ World }

// ZoneHandlers receives what clients say to a zone, apart from the game's own calls.
type ZoneHandlers struct {
	// OnControl is given a control message from a player's router.
	OnControl func(from world.Peer, control []byte)
	// OnHandOffQuery is told that a player's client wants [Zone.AnswerHandOffQuery] to be called, once every entity
	// that the player has seen leave this zone has reached its new zone.
	OnHandOffQuery func(from world.Peer)
}

// Attach makes a server's new world into a zone. Call it from the server's Setup.
// The entities that are spawned from now on get IDs above lastID.
func (z *Zone) Attach(w *world.World, lastID world.ID, handlers ZoneHandlers) {
	z.World = Of(w)
	state := zoned.New()
	state.OnControl = handlers.OnControl
	state.OnHandOffQuery = handlers.OnHandOffQuery
	z.core.Zone = state
	z.core.Visibility.SeesRoot = state.IsHome
	z.core.Entities.LastID = lastID
}

// SetSealed forbids or allows changes to the structure of the world, such as spawns.
func (z *Zone) SetSealed(sealed bool) { z.core.Access.Sealed = sealed }

// Tick returns the last tick that the world has run.
func (z *Zone) Tick() world.Tick { return z.core.Clock.Tick }

// SkipTo moves the world on to a tick, without simulating the ticks in between.
func (z *Zone) SkipTo(tick world.Tick) { z.core.Clock.Tick = tick }

// LastID returns the ID of the last entity that was spawned.
func (z *Zone) LastID() world.ID { return z.core.Entities.LastID }

// OwnOnly returns the setting of [world.World.PredictOwnOnly].
func (z *Zone) OwnOnly() bool { return z.core.Prediction.Policy.OwnOnly }

// Disconnect ends a player's connection, and leaves the player in the game.
func (z *Zone) Disconnect(player world.Peer, reason *protocol.Refusal) {
	z.core.Zone.Server.Disconnect(player, reason)
}

// Forget drops the zone's state for a player who has left.
func (z *Zone) Forget(player world.Peer) {
	z.core.Zone.Forget(player)
	z.core.Commands.Early.Forget(player)
}

// SendControlMessage sends a message to the router of a connected player.
func (z *Zone) SendControlMessage(to world.Peer, control []byte) {
	header := message.FrameHeader{Kind: message.ControlToClient}
	_ = z.core.RPC.Client(to).PushReliable(header, control) // a full queue ends the connection
}

// AnswerHandOffQuery answers the query of a connected player.
func (z *Zone) AnswerHandOffQuery(to world.Peer) {
	_ = z.core.RPC.Client(to).PushReliable(message.HandOffAnswerHeader(), nil) // a full queue ends the connection
}

// IsHome reports whether this zone is a player's home.
func (z *Zone) IsHome(player world.Peer) bool { return z.core.Zone.IsHome(player) }

// ResidentCount returns the number of players whose home is this zone.
func (z *Zone) ResidentCount() int { return len(z.core.Zone.Homes) }

// Residents returns the players whose home is this zone, in rising order, in a new slice.
func (z *Zone) Residents() []world.Peer { return slices.Sorted(maps.Keys(z.core.Zone.Homes)) }

// AddResident makes this zone a player's home. Pass what [Zone.LastCallOf] returned in the player's previous home as
// lastCall.
func (z *Zone) AddResident(player world.Peer, lastCall uint64) {
	z.core.Zone.Homes[player] = &zoned.Home{LastCall: lastCall}
}

// LastCallOf returns the serial of the last call that a player's home zones have run. The player's next home must pass
// it to [Zone.AddResident], so that no call runs twice.
func (z *Zone) LastCallOf(resident world.Peer) uint64 { return z.core.Zone.Homes[resident].LastCall }

// RemoveResident ends this zone's time as a player's home, and clears the player's focus.
func (z *Zone) RemoveResident(player world.Peer) {
	delete(z.core.Zone.Homes, player)
	delete(z.core.Visibility.Focus, player)
}

// FocusIDs returns the IDs of the entities in a player's focus, including any that are no longer in this zone.
func (z *Zone) FocusIDs(player world.Peer) []world.ID {
	var ids []world.ID
	for _, ref := range z.core.Visibility.Focus[player] {
		ids = append(ids, ref.ID())
	}
	return ids
}

// AddFocus adds an entity to a player's focus.
func (z *Zone) AddFocus(player world.Peer, e ZoneEntity) {
	focus := z.core.Visibility.Focus
	focus[player] = append(focus[player], e.record.Ref())
}

// PositionedFocus returns the entities of a player's focus that are in this zone and have a position.
func (z *Zone) PositionedFocus(player world.Peer) []ZoneEntity {
	var focus []ZoneEntity
	for _, ref := range z.core.Visibility.Focus[player] {
		if e := ref.Live(); e != nil && e.PositionCell() != nil {
			focus = append(focus, ZoneEntity{world: z.core, record: e})
		}
	}
	return focus
}

// SetRemoteViewpoints sets the places that a player sees from, other than the entities of this zone.
// If the player has no viewpoint at all, nil keeps the last viewpoints in use, and an empty slice does not.
func (z *Zone) SetRemoteViewpoints(player world.Peer, points []Point) {
	z.core.Zone.RemoteViewpoints[player] = points
}

// KeepInView notes that a player was seeing an entity in the zone that the entity has just come from. The entity then
// stays in view even if it is beyond the interest's Radius, as long as it is within the Margin.
func (z *Zone) KeepInView(player world.Peer, e world.Entity) {
	followed := z.core.Zone.Followed
	followed[player] = append(followed[player], core.EntityHandle(e).Ref())
}
