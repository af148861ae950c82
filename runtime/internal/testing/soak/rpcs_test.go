package soak

import (
	"errors"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// pokeInterval makes a player send Poke at half of its rate limit, so the server must refuse none.
const pokeInterval = 400 * time.Millisecond

// handleServerRPCs registers the server's handlers, which count the calls and check their order.
func (r *run) handleServerRPCs(w *world.World) {
	SayRPC.Handle(w, func(call world.Call, say Say) {
		if p := r.playerOf(call.From); p != nil {
			p.saysRun++
			if say.N != p.saysRun {
				r.failf("message %d from peer %d ran as number %d", say.N, call.From, p.saysRun)
			}
		}
		r.mayPanic()
	})
	PokeRPC.Handle(w, func(call world.Call, _ Poke) {
		if p := r.playerOf(call.From); p != nil {
			p.pokesRun++
		}
	})
	edges.PaintedRPC.Handle(w, func(call world.Call, painted edges.Painted) {
		if coats := edges.PaintChannel.Get(call.Entity).Coats; coats < painted.Coats {
			r.failf("peer %d wrote %d and then called, and the call found %d", call.From, painted.Coats, coats)
		}
	})
	AskRPC.Handle(w, func(_ world.Call, ask Ask) (Answer, error) {
		r.mayPanic()
		return Answer(ask), nil
	})
}

// handleClientRPCs registers a player's handlers. They check that each message runs in order,
// and after the spawn or the change that the server made before sending the message.
func (r *run) handleClientRPCs(p *player, w *world.World) {
	TellRPC.Handle(w, func(_ world.Call, tell Tell) {
		p.tellsRun++
		if tell.N != p.tellsRun {
			r.failf("message %d to peer %d ran as number %d", tell.N, p.peer(), p.tellsRun)
		}
		name := strings.TrimSpace(tell.Text)
		// A player who is kicked while joining is sent only a part of the world.
		if !p.kickedWhileJoining && !hasEntityNamed(w, name) {
			r.failf("a message to peer %d ran before the spawn of %s", p.peer(), name)
		}
		r.mayPanic()
	})
	edges.CountedRPC.Handle(w, func(call world.Call, counted edges.Counted) {
		quick := edges.CounterChannel.Get(call.Entity)
		slow := edges.SlowCounterChannel.Get(call.Entity)
		if quick == nil || slow == nil || int32(quick.N) < counted.N || slow.N < counted.N {
			r.failf("peer %d was told that %v reached %d, and has %v and %v",
				p.peer(), call.Entity, counted.N, quick, slow)
		}
	})
}

// hasEntityNamed reports whether a world has an entity whose String method returns the name.
func hasEntityNamed(w *world.World, name string) bool {
	for e := range w.Entities() {
		if e.String() == name {
			return true
		}
	}
	return false
}

// tellPlayers spawns an entity that is never hidden, and sends each player a numbered Tell that names the entity.
// The padding is a number of bytes to add to each message.
func (r *run) tellPlayers(padding int) {
	e, err := r.world.Spawn(world.Server, BadgeChannel.With(Badge{}))
	r.check(err)
	text := e.String() + strings.Repeat(" ", padding)
	for peer := range r.world.Peers() {
		if p := r.playerOf(peer); p != nil {
			p.tellsSent++
			r.check(TellRPC.Send(r.world, Tell{N: p.tellsSent, Text: text}, peer))
		}
	}
}

// raiseCounters raises an entity's two counters. Half of the time it then sends the new count in an RPC
// about the entity.
func (r *run) raiseCounters(e world.Entity) {
	r.lastCount++
	r.check(edges.CounterChannel.Set(e, edges.Counter{N: float32(r.lastCount)}))
	r.check(edges.SlowCounterChannel.Set(e, edges.SlowCounter{N: r.lastCount}))
	if r.oneIn(2) {
		r.check(edges.CountedRPC.SendAbout(e, edges.Counted{N: r.lastCount}))
	}
}

// say has a player send the server a numbered Say.
func (r *run) say(p *player) {
	p.saysSent++
	r.check(SayRPC.Send(p.World(), Say{N: p.saysSent}))
}

// pokeIfDue has a player send the rate-limited Poke, if pokeInterval has passed since their last one.
func (r *run) pokeIfDue(p *player) {
	if r.has(rateLimitedCalls) && p.State() == client.Connected && r.net.Now().Sub(p.lastPokeAt) >= pokeInterval {
		p.pokesSent++
		p.lastPokeAt = r.net.Now()
		r.check(PokeRPC.Send(p.World(), Poke{Who: 1}))
	}
}

// writeThenCall has a player raise a counter on their avatar, and then send the new count in an RPC about the avatar.
func (r *run) writeThenCall(p *player) {
	if avatar, paint := edges.PaintChannel.OwnedBy(p.World(), p.peer()); paint != nil {
		paint.Coats++
		r.check(edges.PaintedRPC.SendAbout(avatar, edges.Painted{Coats: paint.Coats}))
	}
}

// ask has a player send a request. The request must end only once, with the right answer or an expected error.
func (r *run) ask(p *player) {
	n := 1 + r.random.Int32N(1000)
	ended := false
	p.openRequests++
	AskRPC.Call(p.World(), Ask{N: n}).Timeout(0).Then(func(answer Answer, err error) {
		answered := err == nil && answer.N == n
		disconnected := errors.Is(err, protocol.NotConnected)
		panicked := r.has(panickingCallbacks) && errors.Is(err, protocol.Internal)
		if ended || !(answered || disconnected || panicked) {
			r.failf("request %d ended with %v, %v; it had ended before: %v", n, answer, err, ended)
		}
		ended = true
		p.openRequests--
	})
}
