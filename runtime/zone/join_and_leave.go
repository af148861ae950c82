package zone

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// idle is the reason for removing a player from one zone only. The player may still be playing in other zones.
const idle protocol.Code = "IDLE"

// membership runs the game's OnJoin and OnLeave, writes both events to the journal, and removes absent players.
type membership struct {
	config      *Config
	loop        *updateLoop
	game        *server.Server
	core        *hooks.Zone
	journal     *journal
	players     *playerTable
	transfer    *stateTransfer
	sender      *handOffSender
	checkpoints *checkpointer
	rumours     *rumours
	// refreshes spaces out the calls of region.refreshPlayers. Resetting it makes the next call due at once.
	refreshes *throttle
}

// handleConnected is called for each new connection. If the player is new to the world, the player joins in this zone.
func (m *membership) handleConnected(peer world.Peer) {
	m.refreshes.reset()
	p := m.players.find(peer)
	if !p.hasLobbyTicket || m.players.hasJoinedHere(peer) {
		return
	}
	p.joinUnstored = true
	m.players.usedTickets[peer] = p.ticketExpiry.Unix()
	m.core.AddResident(peer, 0)
	if err := m.callOnJoin(peer); err != nil {
		m.refuse(peer, err)
		return
	}
	m.storeJoin(p)
}

func (m *membership) callOnJoin(peer world.Peer) error {
	if m.config.Game.OnJoin == nil {
		return nil
	}
	return fault.Safely(func() error { return m.config.Game.OnJoin(m.game.World(), peer) })
}

// refuse removes a player for whom OnJoin has failed.
func (m *membership) refuse(peer world.Peer, err error) {
	refusal, ok := errors.AsType[*protocol.Refusal](err)
	if !ok || refusal == nil {
		m.config.Game.OnError(fmt.Errorf("peer %d: OnJoin: %w", peer, err))
		refusal = &protocol.Refusal{Code: protocol.Internal}
	}
	_ = m.game.Remove(peer, refusal) // Remove cannot fail, because the player has just been added.
}

// storeJoin writes a new player to the journal at once, so that a crash does not leave the player without a home.
func (m *membership) storeJoin(p *player) {
	var owned []world.ID
	for _, e := range entitiesByOwner(m.core)[p.peer] {
		owned = append(owned, e.WithDependants()...)
	}
	slices.Sort(owned)
	owned = slices.DeleteFunc(slices.Compact(owned), m.sender.isLeaving)
	state, err := m.transfer.export(owned, []world.Peer{p.peer}, forStorage)
	if err != nil || encodedSizeBound(&state) > maxHandOffSize {
		// The player's state is too large for a journal entry, or could not be exported. Store a checkpoint instead,
		// which has no such size limit and reports any error.
		m.checkpoints.storeSoon()
		p.joinUnstored = false
		return
	}
	change := record.Change{
		Step:   record.Joined,
		Parcel: record.Parcel{Cargo: state},
		Until:  m.players.usedTickets[p.peer],
	}
	m.journal.writeNow(change, func() {
		p.joinUnstored = false
		m.refreshes.reset()
	})
}

// leave is called when the game server removes a player. The game's OnLeave runs only in the player's home zone.
func (m *membership) leave(w *world.World, peer world.Peer, reason error) {
	wasHome := m.core.IsHome(peer)
	m.sender.cancelFor(peer)
	if wasHome && m.config.Game.OnLeave != nil {
		m.core.RunNamedCallback("OnLeave", func() { m.config.Game.OnLeave(w, peer, reason) })
	}
	if !errors.Is(reason, idle) {
		m.rumours.announceLeave(peer, reason)
	}
	m.storeLeave(peer, wasHome)
	m.players.remove(peer)
}

// storeLeave writes to the journal that a player has gone, together with the entities that go with the player.
// Otherwise a crash would bring the player back, and OnLeave would run again.
func (m *membership) storeLeave(peer world.Peer, wasHome bool) {
	removed := record.Cargo{Players: []record.Player{{Peer: peer}}}
	for _, e := range entitiesByOwner(m.core)[peer] {
		if e.OutlivesOwner() {
			continue
		}
		for _, id := range e.WithDependants() {
			removed.Entities = append(removed.Entities, record.Entity{ID: id})
		}
	}
	removed.Entities = removed.Entities[:min(len(removed.Entities), maxHandOffSize/recordOverhead)]
	if wasHome || len(removed.Entities) > 0 {
		m.journal.writeNow(record.Change{Step: record.Left, Parcel: record.Parcel{Cargo: removed}}, func() {})
	}
}

// removeAbsent removes the players who no longer belong in this zone. The next tick carries out the removals.
// removeAbsent must run directly before that tick, so that no entity of a removed player can arrive in between.
func (m *membership) removeAbsent() {
	// Finding what players own means a search of all entities, so idle players are not looked for in every tick.
	lookForIdle := m.core.Tick()%m.core.Clock().Ticks(refreshEvery) == 0
	var owned ownedEntities
	for _, peer := range m.core.Peers() {
		p := m.players.ensure(peer)
		isHome := m.core.IsHome(peer)
		graceIsOver := m.loop.since(p.lastConnectedAt) > m.config.Grace
		var reason *protocol.Refusal
		switch {
		case m.players.hasLeft(peer):
			reason = m.players.leaveReason(peer)
		case m.core.Connected(peer):
			p.lastConnectedAt = m.loop.now
			if !isHome && m.loop.now.After(p.ticketExpiry) {
				m.core.Disconnect(peer, &protocol.Refusal{Code: protocol.Denied, Reason: "the ticket has expired"})
			}
		case isHome && graceIsOver:
			reason = &protocol.Refusal{Code: protocol.ConnectionLost, Reason: "they did not come back"}
		case !isHome && lookForIdle:
			if owned == nil {
				owned = entitiesByOwner(m.core)
			}
			if graceIsOver || len(owned[peer]) == 0 {
				reason = &protocol.Refusal{Code: idle}
			}
		}
		if reason != nil {
			_ = m.game.Remove(peer, reason) // Remove cannot fail, because the player is in the game.
		}
	}
}
