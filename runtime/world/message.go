package world

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/exchange"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Call says where an RPC came from.
type Call struct {
	// From is stamped from the connection. It is [Server] for what the server sent.
	From Peer
	// Entity is what a message is about. It is alive when the handler starts, or else the zero Entity.
	Entity Entity
}

// Refuse returns an error whose text is for the other machine, with the code
// REFUSED. For a code of your own return a [*protocol.Refusal]. Of any other error
// the other machine learns only that there was one.
func Refuse(reason string) error { return &protocol.Refusal{Code: protocol.Refused, Reason: reason} }

// Message sends and handles one //net:rpc struct that has no reply.
type Message[M any] struct{ rpc[M, struct{}] }

// NewMessage is for generated code.
func NewMessage[M any](policy protocol.RPC, layout *wire.Layout[M]) *Message[M] {
	return &Message[M]{rpc[M, struct{}]{method: exchange.Method{RPC: policy, Shape: &layout.Shape}, layout: layout}}
}

// Send sends a message: to the server, or to each of the given clients. With no
// clients given, a message for clients goes to nobody.
//
// A reliable message runs exactly once while the connection lasts, in order, and
// after every change made in the tick that sent it. If the server refuses one, the
// client's OnError is told the code.
func (m *Message[M]) Send(w *World, v M, to ...Peer) error {
	if w.IsReplaying() {
		return nil
	}
	call, err := m.prepare(w, v)
	if err != nil {
		return err
	}
	if !m.method.ToClients {
		if len(to) > 1 || len(to) == 1 && to[0] != Server {
			return m.blame(protocol.WrongDirection)
		}
		return call.send(w.core().Exchange.Server, 0)
	}
	for _, peer := range to {
		if link := w.core().Exchange.Client(peer); link != nil {
			err = errors.Join(err, call.send(link, 0))
		} else if w.core().HasPeer(peer) {
			err = errors.Join(err, m.blame(fmt.Errorf("peer %d is away: %w", peer, protocol.NotConnected)))
		} else {
			err = errors.Join(err, m.blame(fmt.Errorf("peer %d: %w", peer, ErrUnknownPeer)))
		}
	}
	return err
}

// Broadcast sends a message to every player, the local one too, except those whose
// build is too old to have it.
func (m *Message[M]) Broadcast(w *World, v M) error {
	if !m.method.ToClients {
		return m.blame(protocol.WrongDirection)
	}
	return m.sendAbout(w, 0, v)
}

// SendAbout sends a message about an entity. From the server it goes to the
// players who see the entity at the next snapshot, so to nobody if it is gone by
// then. A client may send one about an entity that it owns.
func (m *Message[M]) SendAbout(e Entity, v M) error {
	record := e.ref().Live()
	if record == nil {
		return m.blame(ErrDead)
	}
	return m.sendAbout(worldOf(record.World), record.ID, v)
}

func (m *Message[M]) sendAbout(w *World, about ID, v M) error {
	if w.IsReplaying() {
		return nil
	}
	call, err := m.prepare(w, v)
	if err != nil {
		return err
	}
	if !m.method.ToClients {
		return call.send(w.core().Exchange.Server, about)
	}
	for _, link := range w.core().Exchange.Clients {
		if link.Methods.Knows(call.entry.Number) {
			err = errors.Join(err, call.send(link, about))
		}
	}
	return err
}

// Handle sets what runs for each message that is valid, in place of any earlier
// handler. A panic in it is reported, and the match goes on.
func (m *Message[M]) Handle(w *World, handler func(Call, M)) {
	m.handle(w, func(call Call, v M, _ *exchange.Serving) { handler(call, v) })
}
