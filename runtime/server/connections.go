package server

import (
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/ingest"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/remote"
	"github.com/netgen-go/netgen/runtime/internal/replicate"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// connections holds every connection of a server, from its being accepted to its removal.
type connections struct {
	world      *core.World
	players    *players
	replicator *replicate.Replicator
	intake     *ingest.Intake
	admission  admission
	listeners  listeners
	group      remote.Group

	// all lists the connections, joined or not, oldest first.
	all []*connection
	// handshakes counts the connections that have not joined.
	handshakes int
	// closing says that the server is closing, so [Door.Hold] is not asked to keep any player in the game.
	closing bool
}

// connection is one client's connection, with its receiving and its sending side.
type connection struct {
	remote   *remote.Conn
	receiver *ingest.Receiver
	// sender is nil until the client has joined.
	sender *replicate.Client
	// replaced says that the player has a newer connection.
	replaced bool
}

func newConnections(w *core.World, config *Config, players *players, replicator *replicate.Replicator) *connections {
	cs := &connections{
		world:      w,
		players:    players,
		replicator: replicator,
		intake:     ingest.NewIntake(w, config.Timeout),
		admission:  admission{world: w, config: config, players: players},
	}
	cs.group = remote.Group{Faults: w.Faults, OnTurnedAway: cs.admission.noteTurnedAway}
	return cs
}

// accept takes in the connections that have arrived.
func (cs *connections) accept() {
	for accepted := range cs.listeners.accepted {
		c := &connection{remote: cs.group.NewConn(accepted)}
		c.receiver = cs.intake.NewReceiver(c.remote, func(hello []byte) { cs.join(c, hello) })
		cs.all = append(cs.all, c)
		cs.handshakes++
		if err := cs.admission.checkNewConnection(accepted, cs.handshakes); err != nil {
			c.remote.Refuse(err, protocol.Denied)
		}
	}
}

// receive acts on what each client has sent.
func (cs *connections) receive() {
	cs.intake.BeginTick()
	for _, c := range cs.all {
		c.receiver.Receive()
	}
}

// join answers a client's first message. It either lets the client into the game, or ends the connection.
func (cs *connections) join(c *connection, hello []byte) {
	admitted, err := cs.admission.admit(hello, c.remote.Transport.RemoteAddr())
	if err != nil {
		c.remote.Refuse(err, protocol.Denied)
		return
	}
	cs.replace(admitted.player)
	cs.handshakes--

	link := cs.world.RPC.NewLink(admitted.player, true)
	link.Methods = admitted.terms.Methods
	cs.world.RPC.AddClient(link)
	c.remote.Player = admitted.player
	c.remote.Terms = admitted.terms
	c.remote.Link = link
	c.sender = cs.replicator.Add(c.remote)
	c.receiver.Join(c.sender)

	if admitted.returning {
		cs.admission.noteReturned(admitted.player)
	} else if err := cs.players.runOnJoin(admitted.player); err != nil {
		c.remote.Refuse(fmt.Errorf("OnJoin: %w", err), protocol.Internal)
	}
}

// replace ends any connection that a returning player still has.
func (cs *connections) replace(player world.Peer) {
	for _, c := range cs.all {
		if c.remote.Player == player && !c.replaced {
			c.remote.Drop(&protocol.Refusal{Code: protocol.Replaced, Reason: "you have joined from somewhere else"})
			cs.release(c)
			c.replaced = true
		}
	}
}

// release frees all that belonged to a player's connection. The player stays in the game.
func (cs *connections) release(c *connection) {
	cs.replicator.Remove(c.sender)
	cs.world.Commands.ForgetCommands(c.remote.Player)
	c.remote.Link.Close(c.remote.Ended)
}

// find returns a player's open connection, or nil.
func (cs *connections) find(player world.Peer) *connection {
	for _, c := range cs.all {
		if c.remote.Player == player && c.remote.Active() {
			return c
		}
	}
	return nil
}

// disconnect ends a player's connection, if they have one. It first sends the client's waiting reliable RPCs, and the
// changes that those RPCs may depend on.
func (cs *connections) disconnect(player world.Peer, reason *protocol.Refusal) {
	if c := cs.find(player); c != nil {
		cs.dismiss(c, reason, replicate.Kick)
	}
}

// dismissAll ends every connection, because the server is closing.
func (cs *connections) dismissAll(reason *protocol.Refusal) {
	cs.closing = true
	for _, c := range cs.all {
		cs.dismiss(c, reason, replicate.EndOfMatch)
	}
}

func (cs *connections) dismiss(c *connection, reason *protocol.Refusal, kind replicate.Farewell) {
	if !c.remote.Active() {
		c.remote.Drop(reason)
		return
	}
	c.remote.Ended = reason
	last := cs.replicator.Farewell(c.sender, kind)
	c.remote.Transport.Hangup(message.AppendGoodbye(last, reason))
}

// removeEnded removes the connections that have ended, and the players who have been kicked. It runs only between the
// phases of a tick, so that gameplay never sees a player vanish in the middle of a phase.
func (cs *connections) removeEnded() {
	// The game's OnLeave may end more connections and kick more players, so search again after each removal.
	for {
		at := slices.IndexFunc(cs.all, func(c *connection) bool { return c.remote.Ended != nil })
		if at >= 0 {
			c := cs.all[at]
			cs.all = slices.Delete(cs.all, at, at+1)
			cs.remove(c)
		} else if !cs.players.removeNextKicked() {
			return
		}
	}
}

func (cs *connections) remove(c *connection) {
	status.AddWire(&cs.group.Totals.Wire, transport.TrafficOf(c.remote.Transport))
	if !c.remote.Joined() {
		cs.handshakes--
		return
	}
	if c.replaced {
		return
	}
	cs.release(c)
	player, reason := c.remote.Player, c.remote.Ended
	if cs.players.isKicked(player) || cs.closing || !cs.admission.holdsPlace(player, reason) {
		cs.players.leave(player, reason)
	}
}
