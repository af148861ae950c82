// Package loglevel changes the minimum level of an existing logger.
package loglevel

import (
	"context"
	"log/slog"
)

// At returns a logger that writes to the same place as the given logger. The new logger writes every record at the
// given level or above, regardless of the original logger's level.
func At(logger *slog.Logger, level slog.Level) *slog.Logger {
	return slog.New(handler{logger.Handler(), level})
}

// handler wraps another handler, and overrides that handler's minimum level.
type handler struct {
	slog.Handler
	level slog.Level
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs), h.level}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.level}
}
