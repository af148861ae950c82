package world

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// WatchOwners calls watch when an entity has gone to another owner.
// It runs at the same times as the callbacks of [Channel.Watch].
func (w *World) WatchOwners(watch func(e Entity, old, cur Peer)) {
	if watch == nil {
		w.report(fmt.Errorf("WatchOwners: %w", errNilFunction))
		return
	}
	w.core().Entities.Watchers.WatchOwners(func(ref entity.Ref, old, cur Peer) { watch(w.entityOfRef(ref), old, cur) })
}

// RequestOwnership asks the server to give the entity to the local player. The server refuses unless the entity has
// an owner or shared channel, and its AllowTransfer agrees.
func (e Entity) RequestOwnership() *Pending[struct{}] {
	p := &Pending[struct{}]{}
	if !e.Alive() {
		p.progress.end(ErrDead)
		return p
	}
	w := e.core()
	if err := w.Access.CheckGoroutine(); err != nil {
		p.progress.end(err)
		return p
	}

	method := &w.RPC.Entries[rpc.OwnershipRequest]
	request := p.progress.startRequest(w, method.Method)
	request.OnReply = func(*rpc.Link, []byte) error { return nil }
	if w.RPC.Server == nil {
		request.OnEnd(protocol.NotConnected)
	} else if err := w.RPC.Server.Request(method, e.ID(), message.EmptyValue(), request); err != nil {
		request.OnEnd(err)
	}
	return p
}
