package match

import (
	"time"

	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// Size is the number of players in a full match.
const Size = 10

// Host serves several matches from one listener and one goroutine. It has one server for each match.
type Host []*server.Server

// NewHost returns enough matches for the given number of players. If afterStep is not nil, each match calls it at the
// end of every tick's Step. The caller remains the owner of the listener.
func NewHost(listener transport.Listener, players int, afterStep func(*world.World)) (Host, error) {
	step := func(w *world.World) {
		move(w)
		if afterStep != nil {
			afterStep(w)
		}
	}
	var host Host
	for seated := 0; seated < players; seated += Size {
		s, err := server.New(Protocol, server.Config{
			Step:    step,
			OnJoin:  join,
			Workers: 1,
			// Real matches begin at different times, so they do not all take their snapshots on the same tick.
			StartTick: world.Tick(len(host)),
		})
		if err != nil {
			return nil, err
		}
		s.Listen(&seats{shared: listener, free: Size})
		host = append(host, s)
	}
	return host, nil
}

// Update runs the ticks that are due in every match, and returns when the next tick is due.
func (h Host) Update(now time.Time) (next time.Time) {
	for _, s := range h {
		next = s.Update(now)
	}
	return next
}

// seats is one match's listener. It takes connections from a shared listener until the match is full.
type seats struct {
	shared transport.Listener
	// free is how many more connections the match takes.
	free int
}

func (s *seats) Accept() transport.Conn {
	if s.free == 0 {
		return nil
	}
	conn := s.shared.Accept()
	if conn != nil {
		s.free--
	}
	return conn
}

func (s *seats) Transports() []string {
	named, _ := s.shared.(transport.Named)
	return transport.NamesOf(named)
}

// Close leaves the shared listener open for the other matches.
func (s *seats) Close() error { return nil }
