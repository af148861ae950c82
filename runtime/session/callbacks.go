package session

import (
	"fmt"
	"log/slog"

	"github.com/netgen-go/netgen/runtime/internal/fault"
)

// logError is the default of [Options.OnError].
func logError(err error) { slog.Warn("netgen session", "error", err) }

// report passes err to OnError, unless err is nil.
func (o *Options) report(err error) {
	if err != nil {
		fault.SafeOnError(o.OnError)(err)
	}
}

// runCallback runs one of the game's callbacks, and reports whether the callback returned normally. A panic is
// recovered, and is passed to OnError under the given name.
func (o *Options) runCallback(name string, callback func()) (returned bool) {
	err := fault.Safely(func() error {
		callback()
		return nil
	})
	if err != nil {
		o.report(fmt.Errorf("%s: %w", name, err))
	}
	return err == nil
}

func (s *Session) report(err error) { s.options.report(err) }

func (s *Session) notifyHostChanged(address string) {
	if s.options.OnHostChanged != nil {
		s.options.runCallback("OnHostChanged", func() { s.options.OnHostChanged(address) })
	}
}
