// Package fault tells the game's OnError what went wrong, and keeps a panic in the game's code from ending the match.
package fault

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// ErrPanic marks the report of a panic in the game's own code. Package world exports it.
var ErrPanic = errors.New("panic")

// panicError describes what recover returned. Call it from the deferred function, while the stack shows the panic.
func panicError(cause any) error {
	return fmt.Errorf("%w: %v\n%s", ErrPanic, cause, debug.Stack())
}

// Safely runs the game's code, and returns a panic in that code as an error.
func Safely(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError(cause)
		}
	}()
	return run()
}

// SafeOnError wraps a game's OnError so that a panic inside OnError is logged. There is no other callback to report
// that panic to.
func SafeOnError(onError func(error)) func(error) {
	return func(err error) {
		failure := Safely(func() error {
			onError(err)
			return nil
		})
		if failure != nil {
			slog.Error("netgen: OnError panicked", "error", err, "panic", failure)
		}
	}
}
