package server

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// Kick takes a player out of the game. If the player is connected, their client first gets every reliable RPC and
// change that was meant for it before this call, and is then told the reason. The player leaves the world before the
// next snapshot. The local player cannot be kicked.
func (s *Server) Kick(id world.Peer, reason string) error {
	return s.Remove(id, &protocol.Refusal{Code: protocol.Kicked, Reason: reason})
}

// Remove is like [Server.Kick], but with a code of the caller's choosing. A nil reason is KICKED with no text.
func (s *Server) Remove(id world.Peer, reason *protocol.Refusal) error {
	w := s.world
	if err := w.Access.CheckGoroutine(); err != nil {
		return fmt.Errorf("remove peer %d: %w", id, err)
	}
	if !w.Roster.Has(id) {
		return fmt.Errorf("remove peer %d: %w", id, world.ErrUnknownPeer)
	}
	if id == w.Roster.Local {
		return fmt.Errorf("remove peer %d: it is this machine's own player", id)
	}
	if reason == nil {
		reason = &protocol.Refusal{Code: protocol.Kicked}
	}
	if w.Access.Sealed {
		// A visibility rule is being asked, so the server is halfway through deciding what each client sees. Wait for
		// the next tick.
		w.Jobs.Post(func() { _ = s.Remove(id, reason) }) // the player may have left by then
		return nil
	}
	s.connections.disconnect(id, reason)
	s.players.kick(id, reason)
	return nil
}
