package world

import (
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Stream makes and answers one //net:rpc struct that has a stream of replies.
type Stream[M, R any] struct{ untyped method }

// NewStream is for generated code.
func NewStream[M, R any](policy protocol.RPC, layout *wire.Layout[M], reply *wire.Layout[R]) *Stream[M, R] {
	s := &Stream[M, R]{}
	s.untyped.init(policy, rpc.ManyReplies, erased.TypeOf(layout), erased.TypeOf(reply))
	return s
}

func (s *Stream[M, R]) join(pkg *core.Package) { s.untyped.join(pkg) }

// Validate checks a value as its receiver will. See [Message.Validate].
func (s *Stream[M, R]) Validate(v *M) error { return validate(s.untyped.desc.Type, v) }

// Call sends the request to the server, and calls the function each for every reply. That function may be nil. The
// result is the number of replies.
func (s *Stream[M, R]) Call(w *World, v M, each func(R)) *Pending[int] {
	return s.CallPeer(w, Server, v, each)
}

// CallPeer is like [Stream.Call], from the server to one client.
func (s *Stream[M, R]) CallPeer(w *World, to Peer, v M, each func(R)) *Pending[int] {
	p := &Pending[int]{}
	if call := s.untyped.beginRequest(w.core(), &p.progress); call.staged != nil {
		*call.staged.(*M) = v
		call.request(to, &p.progress, func(reply erased.Value) {
			p.result++
			if each != nil {
				each(*reply.(*R))
			}
		})
	}
	return p
}

// Handle sets the function that answers each valid request. The handler, or something that it starts,
// must end the stream with [Replies.Close] or [Reply.Fail].
func (s *Stream[M, R]) Handle(w *World, handler func(Call, M, Replies[R])) {
	s.untyped.handle(w, handler == nil, func(call Call, v erased.Value, serving *rpc.Serving) {
		handler(call, *v.(*M), Replies[R]{Reply[R]{untypedReply{world: w, serving: serving}}})
	})
}

// Replies answers one request with a stream of replies.
type Replies[R any] struct{ Reply[R] }

// Close ends the stream.
func (r Replies[R]) Close() { r.untyped.end(nil) }
