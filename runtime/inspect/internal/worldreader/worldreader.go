// Package worldreader lets any goroutine read a world. A world is not safe for concurrent use, so each read is
// posted to the world's own goroutine, which runs it between two ticks.
//
//net:layer adapter
package worldreader

import (
	"context"
	"errors"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// readTimeout is how long a read waits for the world's goroutine. It covers two ticks at the slowest tick rate.
	readTimeout = 2 * time.Second
	// maxPendingReads limits how many reads can pile up in a world that has stopped ticking.
	maxPendingReads = 16
)

var (
	// ErrNoWorld is returned by [Read] for a nil Reader.
	ErrNoWorld = errors.New("no world is being watched")
	// ErrStopped is returned by [Read] if the world does not tick in time.
	ErrStopped = errors.New("the game has stopped, or is stalled")
)

// Reader posts reads to one world.
type Reader struct {
	// World may be used only inside a function that is passed to [Read].
	World hooks.World
	// pending is a semaphore. It holds one token for each read that has been posted and has not yet run.
	pending chan struct{}
}

// New returns a Reader for a world, or nil if the world is nil.
func New(w *world.World) *Reader {
	if w == nil {
		return nil
	}
	return &Reader{World: hooks.Of(w), pending: make(chan struct{}, maxPendingReads)}
}

// Read calls read on the world's goroutine, between two ticks, and returns its result.
func Read[T any](ctx context.Context, r *Reader, read func() T) (T, error) {
	var zero T
	if r == nil {
		return zero, ErrNoWorld
	}
	ctx, cancel := context.WithTimeoutCause(ctx, readTimeout, ErrStopped)
	defer cancel()

	select {
	case r.pending <- struct{}{}:
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}

	result := make(chan T, 1)
	r.World.Public().Post(func() {
		<-r.pending
		if ctx.Err() == nil {
			result <- read()
		}
	})
	select {
	case v := <-result:
		return v, nil
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}
}
