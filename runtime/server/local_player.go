package server

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/world"
)

// errNoLocalInZone stops a zone from numbering a player itself. Only the lobby gives out those numbers.
var errNoLocalInZone = errors.New("a zone has no local player; join it with a client")

// Local joins a player at this machine, for single player or a host, and returns that player.
// Admit is not asked. Later calls return the same player.
func (s *Server) Local(name string) (world.Peer, error) {
	w := s.world
	switch {
	case w.Access.Parked.Load():
		return 0, world.ErrWrongGoroutine
	case s.closed():
		return 0, ErrClosed
	case w.Zone != nil:
		return 0, errNoLocalInZone
	case w.Roster.Local != 0:
		return w.Roster.Local, nil
	default:
		return s.players.addLocal(name)
	}
}

// Resume is like [Server.Local], for a player who is already in the game and is not connected.
// That is the state of every player after [Config.Restore].
func (s *Server) Resume(id world.Peer) error {
	w := s.world
	if err := w.Access.CheckGoroutine(); err != nil {
		return fmt.Errorf("resume peer %d: %w", id, err)
	}
	if w.Zone != nil {
		return errNoLocalInZone
	}
	if !w.Roster.Has(id) || s.connections.find(id) != nil || w.Roster.Local != 0 {
		return fmt.Errorf("resume peer %d: %w, or is connected, or there is a local player", id, world.ErrUnknownPeer)
	}
	s.players.makeLocal(id)
	return nil
}
