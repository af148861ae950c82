package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file does the work of [Request], [Stream] and [Reply], for structs of any type.

// beginRequest starts p. If the request cannot be made, it ends p and returns the zero outgoingCall.
func (m *method) beginRequest(w *core.World, p *progress) outgoingCall {
	p.startRequest(w, &m.desc)
	call, err := m.beginCall(w)
	if err != nil {
		p.end(err)
	}
	return call
}

// request sends the staged request, and has each reply passed to receive, which must copy the value.
func (c outgoingCall) request(to Peer, p *progress, receive func(reply erased.Value)) {
	if err := c.pack(); err != nil {
		p.end(err)
		return
	}
	entry := c.entry
	p.request.OnReply = func(from *rpc.Link, payload []byte) error {
		return entry.ReplyCoder().Decode(payload, from.View(entry), receive)
	}
	link, err := c.linkFor(to)
	if err == nil {
		err = link.Request(entry, 0, c.payloadFor(link), &p.request)
	}
	if err != nil {
		p.request.OnEnd(err)
	}
}

// linkFor returns the link on which to send a request to the server or to a player.
func (c outgoingCall) linkFor(to Peer) (*rpc.Link, error) {
	endpoint := c.world.RPC
	switch {
	case c.world.Prediction.Replaying:
		return nil, protocol.Canceled
	case c.entry.ToClients == (to == Server):
		return nil, endpoint.Refuse(protocol.WrongDirection)
	case to == Server && endpoint.Server == nil:
		return nil, protocol.NotConnected
	case to == Server:
		return endpoint.Server, nil
	}
	link := endpoint.Client(to)
	if link == nil {
		return nil, fmt.Errorf("peer %d: %w", to, ErrUnknownPeer)
	}
	return link, nil
}

// untypedReply answers one request.
type untypedReply struct {
	world   *World
	serving *rpc.Serving
}

// beginSend checks that a reply may be sent. The caller must then fill the coder's Staged, and call finishSend.
func (r untypedReply) beginSend() (*rpc.Coder, error) {
	if err := r.world.core().Access.CheckGoroutine(); err != nil {
		return nil, err
	}
	return r.serving.Entry().ReplyCoder(), r.serving.Err()
}

func (r untypedReply) finishSend(coder *rpc.Coder) error {
	w := r.world.core()
	entry := r.serving.Entry()
	if err := pack(w, entry, coder); err != nil {
		return err
	}
	return r.serving.Reply(coder.Encode(w.RPC.Payload(), r.serving.Link().View(entry)))
}

func (r untypedReply) fail(err error) {
	if err == nil {
		err = protocol.Refused
	}
	r.end(err)
}

// end ends the request. Fail and Close have no error to return, so a call from the wrong goroutine is posted to the
// right one.
func (r untypedReply) end(err error) {
	if r.world.core().Access.Parked.Load() {
		r.world.Post(func() { r.serving.End(err) })
		return
	}
	r.serving.End(err)
}
