// Package zoned holds the extra state of a server that is one zone of a larger world. Package zone sets that state
// through package hooks, and the server's replication and receiving read it.
//
// A player's home is the zone that shows the player its root entity. A routed call is a reliable call that a client
// sends again to each zone that its entity moves to, until one zone has run the call.
package zoned

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// State is one zone's state.
type State struct {
	// Homes holds the players whose home this zone is. Only their home shows players its root, and runs their calls
	// that are about no entity.
	Homes map[protocol.Peer]*Home
	// RemoteViewpoints holds the places that each player sees from in other zones. A player who has no viewpoint at all
	// keeps their previous viewpoints, unless their slice here is empty but not nil.
	RemoteViewpoints map[protocol.Peer][]entity.Point
	// Followed lists, for each player, the entities that have been handed to this zone since the last snapshot,
	// and that the player was seeing in the zone that they came from.
	Followed map[protocol.Peer][]entity.Ref
	// OnControl receives a client's control message.
	OnControl func(from protocol.Peer, control []byte)
	// OnHandOffQuery receives a client's [message.HandOffQuery].
	OnHandOffQuery func(from protocol.Peer)
	// Server is the zone's server. It is nil until the game's Setup has returned.
	Server Server

	entities entity.PerEntity[entityState]
}

// Home is one player's stay in their home zone.
type Home struct {
	// LastCall is the serial of the last reliable call about no entity, or about the root, that any zone has run for
	// the player.
	LastCall uint64
	// RootSent says that the player has been sent this zone's root since the stay began.
	RootSent bool
}

// Server is what a zone needs of its server's connections.
type Server interface {
	// Disconnect ends a player's connection, and leaves the player in the game.
	Disconnect(player protocol.Peer, reason *protocol.Refusal)
	// SettleViewers prepares an entity for a hand-off. It hides the entity from the players who have lost the right
	// to see it since the last snapshot, and returns the players who still see it.
	SettleViewers(e *entity.Entity) []protocol.Peer
	// Withheld returns how much of a cell's State is being kept from the clients that see the cell. If that differs
	// between clients, it returns the largest amount.
	Withheld(c *entity.Cell) Withheld
}

// Withheld says how much of a cell's State is being kept from a player, because that State dates from before the
// player had the right to see the cell.
type Withheld uint8

// The amounts, in rising order.
const (
	NothingWithheld Withheld = iota
	OwnerFieldsWithheld
	AllWithheld
)

type entityState struct {
	// lastCall is the serial of the owner's last routed call about the entity that any zone has run.
	lastCall uint64
	// transfers is the entity's [entity.Entity.Transfers] when lastCall was last used. If the count has changed since,
	// lastCall is a previous owner's serial.
	transfers uint32
	// handedOff says that the entity is dead only to this zone, and goes on in another.
	handedOff bool
}

// New returns the state of a zone with no players.
func New() *State {
	return &State{
		Homes:            map[protocol.Peer]*Home{},
		RemoteViewpoints: map[protocol.Peer][]entity.Point{},
		Followed:         map[protocol.Peer][]entity.Ref{},
	}
}

// IsHome reports whether this zone is a player's home.
func (z *State) IsHome(player protocol.Peer) bool { return z.Homes[player] != nil }

// Forget drops all that is kept for a player who has left.
func (z *State) Forget(player protocol.Peer) {
	delete(z.Homes, player)
	delete(z.RemoteViewpoints, player)
	delete(z.Followed, player)
}

// LastCall points at the serial of the last reliable call that has run for an entity's owner about that entity. The
// caller may update the serial.
func (z *State) LastCall(e *entity.Entity) *uint64 {
	state := z.entities.Of(e)
	if state.transfers != e.Transfers {
		state.transfers = e.Transfers
		state.lastCall = 0
	}
	return &state.lastCall
}

// HandOff removes an entity that goes on in another zone.
func (z *State) HandOff(e *entity.Entity) {
	z.entities.Of(e).handedOff = true
	e.Destroy()
}

// HandedOff reports whether a dead entity goes on in another zone. A nil State has handed nothing off.
func (z *State) HandedOff(e *entity.Entity) bool { return z != nil && z.entities.Get(e).handedOff }
