package command

import (
	"maps"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// maxEarlyEntities is the most entities of one player that [Early] keeps commands for.
const maxEarlyEntities = 256

// Early holds commands for entities that this server does not have yet. A client sends its commands to every zone
// that it is connected to, so that a zone which is handed an entity already has the entity's next commands.
// The zero Early is empty.
type Early struct {
	players map[protocol.Peer]*earlyInputs
}

// earlyInputs holds one player's commands for entities that this server does not have yet.
type earlyInputs struct {
	inputs map[earlyKey]*earlyInput
	// prunedAt is the tick at which stale inputs were last removed.
	prunedAt protocol.Tick
}

type earlyKey struct {
	id    protocol.ID
	table *entity.Table
}

type earlyInput struct {
	input Input
	// heardAt is the tick at which a command last arrived.
	heardAt protocol.Tick
}

// Input returns where to store a player's commands for an entity, or nil if the player has too many such entities.
func (e *Early) Input(player protocol.Peer, id protocol.ID, table *entity.Table, now protocol.Tick) *Input {
	if e.players == nil {
		e.players = map[protocol.Peer]*earlyInputs{}
	}
	own := e.players[player]
	if own == nil {
		own = &earlyInputs{inputs: map[earlyKey]*earlyInput{}}
		e.players[player] = own
	}
	// Prune once a tick, however many entities a client names.
	if own.prunedAt != now {
		own.prunedAt = now
		maps.DeleteFunc(own.inputs, func(_ earlyKey, in *earlyInput) bool {
			return in.heardAt+limits.CommandWindow < now
		})
	}

	key := earlyKey{id: id, table: table}
	in := own.inputs[key]
	if in == nil {
		if len(own.inputs) >= maxEarlyEntities {
			return nil
		}
		in = &earlyInput{}
		own.inputs[key] = in
	}
	in.heardAt = now
	return &in.input
}

// Forget drops a player's early commands.
func (e *Early) Forget(player protocol.Peer) { delete(e.players, player) }

// take removes and returns the early commands for a cell, or returns nil.
func (e *Early) take(c *entity.Cell) *Input {
	own := e.players[c.Entity.Owner]
	key := earlyKey{id: c.Entity.ID, table: c.Table}
	if own == nil || own.inputs[key] == nil {
		return nil
	}
	defer delete(own.inputs, key)
	return &own.inputs[key].input
}
