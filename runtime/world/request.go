package world

import (
	"context"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Request makes and answers one //net:rpc struct that has a reply.
type Request[M, R any] struct{ untyped method }

// NewRequest is for generated code.
func NewRequest[M, R any](policy protocol.RPC, layout *wire.Layout[M], reply *wire.Layout[R]) *Request[M, R] {
	r := &Request[M, R]{}
	r.untyped.init(policy, rpc.OneReply, erased.TypeOf(layout), erased.TypeOf(reply))
	return r
}

func (r *Request[M, R]) join(pkg *core.Package) { r.untyped.join(pkg) }

// Validate checks a value as its receiver will. See [Message.Validate].
func (r *Request[M, R]) Validate(v *M) error { return validate(r.untyped.desc.Type, v) }

// Call sends the request to the server.
func (r *Request[M, R]) Call(w *World, v M) *Pending[R] { return r.CallPeer(w, Server, v) }

// CallPeer sends the request from the server to one client.
func (r *Request[M, R]) CallPeer(w *World, to Peer, v M) *Pending[R] {
	p := &Pending[R]{}
	if call := r.untyped.beginRequest(w.core(), &p.progress); call.staged != nil {
		*call.staged.(*M) = v
		call.request(to, &p.progress, func(reply erased.Value) { p.result = *reply.(*R) })
	}
	return p
}

// Handle sets the function that answers each valid request, in place of any earlier one.
// See [Refuse] for what the caller learns of an error.
func (r *Request[M, R]) Handle(w *World, handler func(Call, M) (R, error)) {
	r.untyped.handle(w, handler == nil, func(call Call, v erased.Value, serving *rpc.Serving) {
		reply := Reply[R]{untypedReply{world: w, serving: serving}}
		result, err := handler(call, *v.(*M))
		if err == nil {
			err = reply.Send(result)
		}
		if err != nil {
			reply.Fail(err)
		}
	})
}

// HandleAsync is like [Request.Handle], for an answer that comes later, such as after [Go].
func (r *Request[M, R]) HandleAsync(w *World, handler func(Call, M, Reply[R])) {
	r.untyped.handle(w, handler == nil, func(call Call, v erased.Value, serving *rpc.Serving) {
		handler(call, *v.(*M), Reply[R]{untypedReply{world: w, serving: serving}})
	})
}

// Reply answers one request. Use it only on the world's goroutine.
type Reply[R any] struct{ untyped untypedReply }

// Send sends a reply. It fails once the caller has cancelled, timed out or left.
// In a stream, QUEUE_FULL means that the caller has fallen behind, so try again on a later tick.
func (r Reply[R]) Send(v R) error {
	coder, err := r.untyped.beginSend()
	if err != nil {
		return err
	}
	*coder.Staged.(*R) = v
	return r.untyped.finishSend(coder)
}

// Fail ends the request with an error, unless the request has ended already. See [Refuse].
func (r Reply[R]) Fail(err error) { r.untyped.fail(err) }

// Context is done once nobody waits for the answer. Other goroutines may use the context.
func (r Reply[R]) Context() context.Context { return r.untyped.serving.Context() }
