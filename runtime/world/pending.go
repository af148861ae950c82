package world

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// ErrPending is the result of a request that has not ended.
var ErrPending = errors.New("the request has not ended")

// Pending is a request that is on its way, or the work of [Go]. It ends exactly once: with its reply, with a refusal,
// with TIMED_OUT or CANCELED, or with NOT_CONNECTED if the connection is lost.
type Pending[R any] struct {
	progress progress
	result   R
}

// Done reports whether the request has ended.
func (p *Pending[R]) Done() bool { return p.progress.done }

// Result returns how the request ended, or [ErrPending] if it has not. It does not wait.
func (p *Pending[R]) Result() (R, error) {
	if !p.progress.done {
		return p.result, ErrPending
	}
	return p.result, p.progress.err
}

// Then calls done when the request ends, or at once if it has ended already. A nil done is ignored.
func (p *Pending[R]) Then(done func(R, error)) *Pending[R] {
	switch {
	case done == nil:
	case p.progress.done:
		done(p.result, p.progress.err)
	default:
		p.progress.callbacks = append(p.progress.callbacks, func() { done(p.result, p.progress.err) })
	}
	return p
}

// Timeout sets how long to wait for the reply, or in a stream for each reply.
// The default for a request is 10 seconds, and 0 waits for ever.
func (p *Pending[R]) Timeout(d time.Duration) *Pending[R] {
	p.progress.request.Timeout = d
	return p
}

// Cancel ends the request. Its handler learns of that through [Reply.Context].
func (p *Pending[R]) Cancel() { p.progress.request.Abort(protocol.Canceled) }

// progress is the part of a [Pending] that does not depend on the type of the result.
type progress struct {
	request rpc.Outgoing
	faults  *fault.Reporter
	done    bool
	err     error
	// callbacks holds the functions to run when the request ends.
	callbacks []func()
}

// startRequest prepares p for a request of a method, and returns that request.
func (p *progress) startRequest(w *core.World, method *rpc.Method) *rpc.Outgoing {
	p.faults = w.Faults
	p.request.Timeout = rpc.DefaultTimeout
	p.request.OnEnd = func(err error) {
		if err != nil {
			err = fmt.Errorf("%v: %w", method, err)
		}
		p.end(err)
	}
	return &p.request
}

func (p *progress) end(err error) {
	p.done = true
	p.err = err
	for _, callback := range p.callbacks {
		p.faults.Call(callback)
	}
	p.callbacks = nil
}
