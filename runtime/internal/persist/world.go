// Package persist turns a server's state into bytes and back: the whole world for a saved game or a new host,
// and one entity for a hand-off to another zone. Values are written exactly, hidden fields included.
package persist

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/eventlog"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// maxCounter bounds the tick, the last ID and the last peer in a saved world, so that they cannot overflow as the
// restored game runs.
const maxCounter = 1 << 50

// Save returns the whole world as a file. It includes lastPeer, the last number that was given to a player.
func Save(world *core.World, lastPeer protocol.Peer) ([]byte, error) {
	var entities entityWriter
	w := &entities.w
	writeHeader(w, world.Protocol.Identities())
	w.Count(uint64(world.Clock.Tick))
	w.Count(uint64(world.Entities.LastID))
	w.Count(uint64(lastPeer))
	writePlayers(w, world)
	w.Bool(world.Prediction.Policy.OwnOnly)
	for e := range world.Entities.All {
		w.Count(uint64(e.ID))
		if err := entities.write(e, entities.writeLiveValue); err != nil {
			return nil, err
		}
	}
	w.Count(0)
	return contents{bare: w.Bytes(), doorState: world.DoorState, parents: encodeParents(world.Entities)}.wrap(), nil
}

// Restore replaces a new server's world with a saved one, and returns the last number that was given to a player.
// After an error the world must not be used.
func Restore(world *core.World, saved []byte) (lastPeer protocol.Peer, err error) {
	file, err := unwrap(saved)
	if err != nil {
		return 0, err
	}
	world.DoorState = file.doorState
	r := wire.ReaderOn(file.bare)
	minors, err := readHeader(&r, world.Protocol.Identities())
	if err != nil {
		return 0, err
	}
	entities := entityReader{world: world, r: &r, build: world.TermsFor(minors)}
	removeWhatSetupMade(world.Entities, entities.build)

	world.Clock.Tick = protocol.Tick(readCounter(&r))
	world.Entities.LastID = max(protocol.ID(readCounter(&r)), entity.RootID)
	lastPeer = protocol.Peer(readCounter(&r))
	focus := readPlayers(&r, world, lastPeer)
	world.Prediction.Policy.OwnOnly = r.Bool()
	entities.readAll()
	r.Fail(restoreParents(world.Entities, file.parents))

	err = r.Finish()
	if errors.Is(err, entity.ErrTooLarge) {
		return 0, fmt.Errorf("an entity of the saved world: %w", err)
	}
	if err != nil {
		return 0, fmt.Errorf("%w: %w", errDamaged, err)
	}
	for player, ids := range focus {
		for _, id := range ids {
			world.Visibility.Focus[player] = append(world.Visibility.Focus[player], world.Entities.Find(id).Ref())
		}
	}
	// The logs come last, so that the game's code which follows them sees the whole world.
	return lastPeer, entities.replayLogs()
}

func readCounter(r *wire.Reader) uint64 {
	return uint64(r.Within(int64(r.Count()), 0, maxCounter, "number", wire.ErrRange))
}

// writePlayers writes each player in the game, with the living entities in their focus.
func writePlayers(w *wire.Writer, world *core.World) {
	w.Count(uint64(len(world.Roster.Peers)))
	for _, player := range world.Roster.Peers {
		focus := slices.Clone(world.Visibility.Focus[player])
		focus = slices.DeleteFunc(focus, func(ref entity.Ref) bool { return ref.Live() == nil })
		w.Count(uint64(player))
		w.Count(uint64(len(focus)))
		for _, ref := range focus {
			w.Count(uint64(ref.ID()))
		}
	}
}

// readPlayers adds the players to the roster, and returns the focus of each.
func readPlayers(r *wire.Reader, world *core.World, lastPeer protocol.Peer) map[protocol.Peer][]protocol.ID {
	focus := map[protocol.Peer][]protocol.ID{}
	var previous protocol.Peer
	for players := r.Below(protocol.MaxPeers + 1); players > 0 && r.Err() == nil; players-- {
		player := protocol.Peer(r.Count())
		if player <= previous || player > lastPeer {
			r.Fail(wire.ErrMalformed)
		}
		for ids := r.Count(); ids > 0 && r.Err() == nil; ids-- {
			focus[player] = append(focus[player], protocol.ID(r.Count()))
		}
		world.Roster.Peers = append(world.Roster.Peers, player)
		previous = player
	}
	return focus
}

// removeWhatSetupMade empties the store. The root keeps the channels and logs that the saving build did not have.
func removeWhatSetupMade(store *entity.Store, build message.Terms) {
	root := store.Root
	for e := range store.All {
		if e != root {
			e.Destroy()
		}
	}
	for _, c := range slices.Clone(root.Cells) {
		if build.Channels.Knows(c.Table.Number) {
			root.Remove(c)
		}
	}
	root.Logs = slices.DeleteFunc(root.Logs, func(l *eventlog.Log) bool { return build.Methods.Knows(l.Event.Number) })
}
