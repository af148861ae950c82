package world

import (
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Message sends and handles one //net:rpc struct that has no reply.
type Message[M any] struct{ untyped method }

// NewMessage is for generated code.
func NewMessage[M any](policy protocol.RPC, layout *wire.Layout[M]) *Message[M] {
	m := &Message[M]{}
	m.untyped.init(policy, rpc.NoReply, erased.TypeOf(layout), nil)
	return m
}

func (m *Message[M]) join(pkg *core.Package) { m.untyped.join(pkg) }

// Validate checks a value as its receiver will. It checks the value against its tags, checks that its floats are
// finite, and then calls its own Validate method if it has one.
func (m *Message[M]) Validate(v *M) error { return validate(m.untyped.desc.Type, v) }

// Send sends a message to the server, or to each of the given clients.
// If a message for clients is given no clients, it goes to nobody.
//
// A reliable message runs exactly once, and in order, as long as the connection lasts. If the server refuses one, the
// client's OnError is told the code. Which earlier changes have arrived when a reliable message runs depends on who
// sent it:
//
//   - The server's message runs after all earlier spawns, despawns, changes of owner, added and removed channels,
//     and changes to reliable channels that have no interval. Other values may still be on their way.
//     To have one entity's values arrive first, use [Message.SendAbout].
//     The message also arrives before a later Kick, Close or End takes effect.
//   - A client's message runs after that client's earlier writes to channels.
//
// An unreliable message runs at most once, and in no promised order.
func (m *Message[M]) Send(w *World, v M, to ...Peer) error {
	call, err := m.untyped.beginSend(w.core())
	if call.staged == nil {
		return err
	}
	*call.staged.(*M) = v
	return call.sendTo(to)
}

// Broadcast sends a message to every player, including the local one. It skips any player whose build is too old to
// have the message.
func (m *Message[M]) Broadcast(w *World, v M) error {
	call, err := m.untyped.beginBroadcast(w.core())
	if call.staged == nil {
		return err
	}
	*call.staged.(*M) = v
	return call.sendAbout(0)
}

// SendAbout sends a message about an entity. The server's message goes to the players who see the entity at the next
// snapshot, so it goes to nobody if the entity is gone by then. A client may send one about an entity that it owns.
//
// When the server's reliable message runs, every channel of the entity is as it was at this call, or newer.
// To make that so, the entity's changes do not wait for a channel's interval.
func (m *Message[M]) SendAbout(e Entity, v M) error {
	call, err := m.untyped.beginSendAbout(e)
	if call.staged == nil {
		return err
	}
	*call.staged.(*M) = v
	return call.sendAbout(e.ID())
}

// Play runs a message to clients as an effect of an entity, such as the sound of a shot. Call it from Step.
// The player who predicts the entity gets the message at once, and does not get it again from the server.
// Everyone else who sees the entity gets it as from [Message.SendAbout]. So does a player who predicts the entity only
// from relayed commands.
func (m *Message[M]) Play(cause Entity, v M) error {
	call, err := m.untyped.beginPlay(cause)
	if call.staged == nil {
		return err
	}
	*call.staged.(*M) = v
	return call.play(cause)
}

// Handle sets the function that runs for each valid message, in place of any earlier one.
// A panic in the handler is reported, and the match goes on.
func (m *Message[M]) Handle(w *World, handler func(Call, M)) {
	m.untyped.handle(w, handler == nil, func(call Call, v erased.Value, _ *rpc.Serving) { handler(call, *v.(*M)) })
}
