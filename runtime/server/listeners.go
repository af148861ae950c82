package server

import (
	"errors"
	"log/slog"

	"github.com/netgen-go/netgen/runtime/transport"
)

// listeners holds the listeners that a server accepts clients from.
type listeners struct {
	all []transport.Listener
	// transports names the transports of those listeners.
	transports []string
}

func (ls *listeners) add(l transport.Listener) {
	named, _ := l.(transport.Named)
	for _, name := range transport.NamesOf(named) {
		ls.transports = append(ls.transports, name)
		// An internal transport cannot be reached by players, so it needs no warning.
		support := transport.SupportOf(name)
		if support.Tier == transport.Experimental || support.Tier == transport.Undeclared {
			slog.Warn("this transport is "+string(support.Tier), "transport", support.Name, "note", support.Note)
		}
	}
	ls.all = append(ls.all, l)
}

// maxAcceptsPerTick is the most connections that one listener gives in a tick, so that a flood cannot stall the tick.
const maxAcceptsPerTick = 256

// accepted visits the connections that have arrived since the last tick.
func (ls *listeners) accepted(yield func(transport.Conn) bool) {
	for _, l := range ls.all {
		for range maxAcceptsPerTick {
			conn := l.Accept()
			if conn == nil {
				break
			}
			if !yield(conn) {
				return
			}
		}
	}
}

func (ls *listeners) close() error {
	var errs []error
	for _, l := range ls.all {
		errs = append(errs, l.Close())
	}
	return errors.Join(errs...)
}
