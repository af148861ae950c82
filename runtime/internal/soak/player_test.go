package soak

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

const maxPlayers = 4

// player is a client that is meant to stay connected.
type player struct {
	*client.Client
	link nettest.Link
	session
}

// session counts the messages of one connection: sent by the server and run here, and the other way.
type session struct {
	told, heard, said, saidRun int32
	asking                     int
	dug                        uint32
}

func (p *player) peer() world.Peer { return p.World().Local() }

func (p *player) waiting() bool {
	return p.State() != client.Connected || p.told != p.heard || p.said != p.saidRun || p.asking != 0
}

func (r *run) playerOf(peer world.Peer) *player {
	if at := slices.IndexFunc(r.players, func(p *player) bool { return p.peer() == peer }); at >= 0 {
		return r.players[at]
	}
	return nil
}

func (r *run) onLeave(_ *world.World, peer world.Peer, reason error) {
	if r.playerOf(peer) != nil {
		r.failf("the server lost peer %d: %v", peer, reason)
	}
}

func (r *run) join() {
	p := &player{link: r.link()}
	var err error
	p.Client, err = client.New(Protocol, client.Config{
		Timeout: timeout, Setup: func(w *world.World) error { return r.listen(p, w) }, Step: pick(r, nil, func(*world.World) {}),
		OnError: func(err error) {
			// A write or a request can cross a change of owner, or of what the player sees.
			if !errors.Is(err, protocol.NotOwner) && !errors.Is(err, protocol.UnknownEntity) {
				r.check(fmt.Errorf("peer %d: %w", p.peer(), err))
			}
		},
	})
	r.check(err)
	r.players = append(r.players, p)
	r.Join(p.Client, p.link)
}

func (r *run) listen(p *player, w *world.World) error {
	TellRPC.Handle(w, func(_ world.Call, tell Tell) {
		if p.heard++; tell.N != p.heard {
			r.failf("message %d to peer %d ran as number %d", tell.N, p.peer(), p.heard)
		}
		if !slices.ContainsFunc(slices.Collect(w.Entities()), func(e world.Entity) bool { return e.String() == tell.Text }) {
			r.failf("a message to peer %d ran before the spawn of %s", p.peer(), tell.Text)
		}
	})
	return digs().Follow(w, func(_ world.Entity, base Terrain) { p.dug = base.Sum }, func(_ world.Entity, dig Dig) { p.dug = 31*p.dug + dig.Depth })
}

func (r *run) changePlayers() {
	if len(r.players) < maxPlayers && r.perSecond(2) {
		r.join()
	}
	for _, p := range slices.Clone(r.players) {
		switch {
		case r.perSecond(0.05):
			r.leave(p)
		case r.perSecond(0.4):
			p.link = r.link()
			r.SetLink(p.Client, p.link)
			r.Pause(p.Client, r.IntN(12) == 0)
		case p.State() == client.Connected && r.perSecond(10):
			r.act(p)
		}
	}
}

func (r *run) leave(p *player) {
	others := slices.DeleteFunc(slices.Clone(r.players), func(other *player) bool { return other == p })
	pick(r,
		func() { r.players = others; r.check(p.Close()) },
		func() { r.players = others; r.Drop(p.Client) },
		func() {
			if r.server.Kick(p.peer(), "") == nil {
				r.players = others
			}
		},
		func() {
			r.Join(p.Client, p.link) // which fails its open requests
			p.session = session{}
		},
	)()
}

func (r *run) act(p *player) {
	w := p.World()
	e := pick(r, slices.Collect(w.Entities())...)
	pick(r,
		func() {
			p.said++
			r.check(SayRPC.Send(w, Say{N: p.said}))
		},
		func() { r.ask(p) },
		func() { e.RequestOwnership() },
		func() {
			for e, token := range TokenChannel.All(w) {
				if e.Owner() == p.peer() {
					token.X = float32(r.IntN(1000))
					r.oracle.token.allow(p.peer(), e, *token)
				}
			}
		},
		func() {
			if board := BoardChannel.Get(e); board != nil {
				board.Mark = r.Int32()
				r.oracle.board.allow(p.peer(), e, *board)
			}
		},
	)()
}

func (r *run) ask(p *player) {
	n, ended := 1+r.Int32N(1000), false
	p.asking++
	AskRPC.Call(p.World(), Ask{N: n}).Timeout(0).Then(func(answer Answer, err error) {
		if ended || err == nil && answer.N != n || err != nil && !errors.Is(err, protocol.NotConnected) {
			r.failf("request %d ended with %v, %v; it had ended before: %v", n, answer, err, ended)
		}
		ended = true
		p.asking--
	})
}
