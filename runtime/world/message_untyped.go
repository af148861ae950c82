package world

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file does the work of [Message], for a struct of any type. Each function whose name starts with "begin" returns
// the zero outgoingCall if nothing is to be sent. That is not always an error: a replay drops its messages.

func (m *method) beginSend(w *core.World) (outgoingCall, error) {
	if w.Prediction.Replaying {
		return outgoingCall{}, nil
	}
	return m.beginCall(w)
}

func (m *method) beginBroadcast(w *core.World) (outgoingCall, error) {
	if !m.desc.ToClients {
		return outgoingCall{}, m.blame(protocol.WrongDirection)
	}
	return m.beginSend(w)
}

func (m *method) beginSendAbout(e Entity) (outgoingCall, error) {
	record := e.live()
	if record == nil {
		return outgoingCall{}, m.blame(ErrDead)
	}
	w := e.core()
	if m.desc.ToClients && !m.desc.Unreliable && w.MayChange() == nil {
		record.SkipIntervals()
	}
	return m.beginSend(w)
}

func (m *method) beginPlay(cause Entity) (outgoingCall, error) {
	if !m.desc.ToClients {
		return outgoingCall{}, m.blame(protocol.WrongDirection)
	}
	w := cause.core()
	if !cause.Alive() || w.Roster.IsServer {
		return m.beginSendAbout(cause)
	}
	if w.Prediction.Replaying || w.Prediction.Policy.Relayed(cause.live()) {
		return outgoingCall{}, nil
	}
	entry, err := m.entry(w)
	if err != nil || w.GameHandlerOf(entry) == nil {
		return outgoingCall{}, err
	}
	return outgoingCall{world: w, method: m, entry: entry, staged: entry.CallCoder().Staged}, nil
}

// play sends the staged message about an entity or, on a client, runs its handler at once.
func (c outgoingCall) play(cause Entity) error {
	if c.world.Roster.IsServer {
		return c.sendAbout(cause.ID())
	}
	defer c.entry.Type.Clear(c.staged)
	c.world.Prediction.Effects.NotePlayed(c.entry.Number, cause.ID())
	c.world.GameHandlerOf(c.entry)(Server, cause.ref(), c.staged, nil)
	return nil
}

// sendTo sends the staged message to the server, or to each of some players.
func (c outgoingCall) sendTo(players []Peer) (err error) {
	if err := c.pack(); err != nil {
		return err
	}
	if c.entry.ToClients {
		for _, player := range players {
			err = errors.Join(err, c.sendToPlayer(player))
		}
		return err
	}
	if len(players) > 1 || len(players) == 1 && players[0] != Server {
		return c.method.blame(protocol.WrongDirection)
	}
	return c.sendOn(c.world.RPC.Server, 0)
}

func (c outgoingCall) sendToPlayer(player Peer) error {
	if link := c.world.RPC.Client(player); link != nil {
		return c.sendOn(link, 0)
	}
	if c.world.Roster.Has(player) {
		return c.method.blame(fmt.Errorf("peer %d is away: %w", player, protocol.NotConnected))
	}
	return c.method.blame(fmt.Errorf("peer %d: %w", player, ErrUnknownPeer))
}

// sendAbout sends the staged message to the server, or to every client. If about is not zero, the server later drops
// the message from the queue of each client that does not see that entity.
func (c outgoingCall) sendAbout(about ID) (err error) {
	if err := c.pack(); err != nil {
		return err
	}
	if !c.entry.ToClients {
		return c.sendOn(c.world.RPC.Server, about)
	}
	for _, link := range c.world.RPC.Clients {
		if link.Methods.Knows(c.entry.Number) {
			err = errors.Join(err, c.sendOn(link, about))
		}
	}
	return err
}

// sendOn queues the packed message on a link. The link is nil on a client that has never connected.
func (c outgoingCall) sendOn(link *rpc.Link, about ID) error {
	if link == nil {
		return c.method.blame(protocol.NotConnected)
	}
	return c.method.blame(link.Send(c.entry, about, 0, c.payloadFor(link)))
}
