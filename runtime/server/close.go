package server

import "github.com/netgen-go/netgen/runtime/protocol"

// Close sends every client its waiting reliable RPCs and the world as it is, and then tells it that the server is
// closing. It runs OnLeave for each player, and closes the listeners.
func (s *Server) Close() error { return s.End(nil) }

// End is like [Server.Close], but tells the players a reason of the caller's choosing. A nil reason is SERVER_CLOSED.
func (s *Server) End(reason *protocol.Refusal) error {
	w := s.world
	// If Run is asleep, this call is on another goroutine. If a visibility rule is being asked, the server is halfway
	// through deciding what each client sees. In both cases the server closes at the start of the next tick.
	if w.Access.Parked.Load() || w.Access.Sealed {
		w.Jobs.Post(func() {
			if err := s.End(reason); err != nil {
				s.config.OnError(err)
			}
		})
		return nil
	}
	if s.closed() {
		return nil
	}

	s.closedFor = reason
	if reason == nil {
		s.closedFor = &protocol.Refusal{Code: protocol.ServerClosed, Reason: "the server has closed"}
	}
	s.connections.dismissAll(s.closedFor)
	if !s.ticking {
		s.finishClosing()
	}
	return s.connections.listeners.close()
}

func (s *Server) closed() bool { return s.closedFor != nil }

// finishClosing delivers the last changes and RPCs to this machine's own watchers and player, makes every player
// leave, and waits for slow work.
func (s *Server) finishClosing() {
	w := s.world
	w.RPC.PumpToServer()
	for e := range w.Entities.All {
		e.SkipIntervals()
	}
	w.Entities.Sweep(w.Entities.Journal.NextSnapshot())
	w.Entities.Notify()
	w.RPC.PumpToLocalPlayer()

	s.connections.removeEnded()
	for _, player := range w.Roster.Peers {
		s.players.leave(player, s.closedFor)
	}
	w.RPC.Server.Close(s.closedFor)
	w.RPC.Loopback.Close(s.closedFor)
	w.Jobs.Close()
	w.Faults.Flush()
}
