package world

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/internal/exchange"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Guard sets the server's check of what clients write to an owner or shared
// channel. It runs after the tags and the type's Validate method. If it returns an
// error, or changes next, the writer is put back to the server's value.
func (c *Channel[T]) Guard(w *World, guard func(from Peer, e Entity, old, next *T) error) error {
	table := w.core().Table(&c.desc)
	switch {
	case table == nil:
		return c.blame(ErrNotInProtocol)
	case !c.desc.Writable():
		return c.blame(errors.New("no client can write it; add ownership=owner or ownership=shared to its directive"))
	}
	store.Guard(table, func(from Peer, e store.EntityRef, old, next *T) error { return guard(from, Entity(e), old, next) })
	return nil
}

// WatchOwners calls watch when an entity has gone to another owner, at the times
// at which [Channel.Watch] calls.
func (w *World) WatchOwners(watch func(e Entity, old, cur Peer)) {
	w.core().WatchOwners(func(e store.EntityRef, old, cur Peer) { watch(Entity(e), old, cur) })
}

// RequestOwnership asks the server to give the entity to the local player. It is
// refused unless the entity has an owner or shared channel and the server's
// AllowTransfer agrees.
func (e Entity) RequestOwnership() *Pending[struct{}] {
	p, record := &Pending[struct{}]{}, e.ref().Live()
	if record == nil {
		p.end(ErrDead)
		return p
	}
	x := record.World.Exchange
	entry := &x.Entries[exchange.Transfer]
	p.start(x, entry.Method)
	p.out.OnReply = func(*exchange.Link, []byte) error { return nil }
	var err error = protocol.NotConnected
	if x.Server != nil {
		err = x.Server.Request(entry, record.ID, exchange.Nothing(), &p.out)
	}
	if err != nil {
		p.out.OnEnd(err)
	}
	return p
}
