package world

import (
	"context"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/jobs"
)

// Go runs slow work, such as a call to a database, on a new goroutine. The work must not touch the world.
// Its result arrives before a later tick, as the reply to a request does: see [Pending.Then].
//
// The work has no time limit unless [Pending.Timeout] sets one. When that limit passes, ctx is cancelled.
// Closing the server or the client waits for work that has a limit, which suits a save, and cancels all other work.
func Go[T any](w *World, work func(ctx context.Context) (T, error)) *Pending[T] {
	p := &Pending[T]{}
	p.progress.startJob(w.core(), work == nil, func(ctx context.Context) func() error {
		result, err := work(ctx)
		return func() error {
			p.result = result
			return err
		}
	})
	return p
}

// startJob runs work for p. If isNil is set, the game's function that work would call is nil.
func (p *progress) startJob(w *core.World, isNil bool, work jobs.Work) {
	if isNil {
		p.end(fmt.Errorf("Go: %w", errNilFunction))
		return
	}
	if err := w.Access.CheckGoroutine(); err != nil {
		p.end(err)
		return
	}
	p.faults = w.Faults
	p.request.OnEnd = p.end
	w.Jobs.Start(&p.request, work)
}

// Post runs a function on the world's goroutine, before a later tick.
// It is the only method that any goroutine may call.
func (w *World) Post(run func()) {
	if run == nil {
		run = func() { w.report(fmt.Errorf("Post: %w", errNilFunction)) }
	}
	w.core().Jobs.Post(run)
}
