package embedded

import (
	"fmt"
	"log/slog"
)

// logAdapter passes the warnings and errors of the NATS server to a [slog.Logger].
type logAdapter struct {
	logger *slog.Logger
	// fatal receives the first fatal error. Logging such an error is the only way that NATS says why it cannot start.
	fatal chan error
}

func (logAdapter) Noticef(string, ...any) {}
func (logAdapter) Debugf(string, ...any)  {}
func (logAdapter) Tracef(string, ...any)  {}

func (l logAdapter) Warnf(format string, args ...any) {
	l.logger.Warn("NATS", "says", fmt.Sprintf(format, args...))
}

func (l logAdapter) Errorf(format string, args ...any) {
	l.logger.Error("NATS", "says", fmt.Sprintf(format, args...))
}

func (l logAdapter) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
		l.Errorf(format, args...)
	}
}
