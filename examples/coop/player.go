package main

import (
	"context"
	"fmt"
	"io"

	"github.com/netgen-go/netgen/examples/coop/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/world"
)

// award is what a player keeps for a wave.
type award struct {
	Coins int32 `json:"coins"`
}

// player is one machine with a bot at it, whether it hosts or not.
type player struct {
	*session.Session
	bot
	log io.Writer
	// followed is the match's progress as a guest knows it, and match is all of it on a host.
	followed game.Session
	match    *game.Match

	progression ledger.Store
	// beaten is the waves that have been heard of and not yet committed. awarded counts
	// how often each was newly committed, and repeats the commits that changed nothing.
	beaten  []int32
	awarded map[int32]int
	repeats int
}

// rules is the server's side, the same in every shell.
func rules(match *game.Match, s *session.Session) server.Config {
	match.Kick = func(player world.Peer, reason string) {
		if player == s.World().Local() {
			return // whoever hosts is trusted
		}
		if err := s.Kick(player, reason); err != nil {
			match.Report(err)
		}
	}
	return server.Config{Setup: match.Setup, OnJoin: match.Join, OnLeave: match.Leave, Step: match.Step, OnError: match.Report}
}

func showDamage(w *world.World) { game.DamageRPC.Handle(w, func(world.Call, game.Damage) {}) } // a real game would draw it

// start hosts, or with a token joins.
func (p *player) start(token *session.Token, options session.Options) error {
	manifest, err := session.ReadManifest(nil)
	if err != nil {
		return err
	}
	reward := func(wave int32) { p.beaten = append(p.beaten, wave) }
	g := session.Game{Protocol: game.Protocol, Manifest: manifest}
	g.Client = client.Config{Input: p.input, OnError: func(err error) { fmt.Fprintln(p.log, err) }, Setup: func(w *world.World) error {
		showDamage(w)
		return p.followed.Follow(w, reward)
	}}
	g.Server = func(s *session.Session) server.Config {
		p.match = &game.Match{Report: p.report, OnReward: reward}
		config := rules(p.match, s)
		config.Input, config.Setup = p.input, func(w *world.World) error {
			showDamage(w)
			return p.match.Setup(w)
		}
		return config
	}
	p.awarded, options.Migration, options.OnError = map[int32]int{}, !p.cheats, p.report
	if token == nil {
		p.Session, err = session.Host(g, options)
	} else {
		p.Session, err = session.Join(g, *token, options)
	}
	return err
}

func (p *player) progress() game.Session {
	if p.IsHost() {
		return p.match.Session
	}
	return p.followed
}

// commit keeps an award for each wave. The ID is the same however often, and from whichever host, it hears of one.
func (p *player) commit(ctx context.Context) {
	if len(p.beaten) == 0 || !p.Playing() {
		return
	}
	waves := p.beaten
	p.beaten = nil
	book, err := ledger.Progression[award](p.progression, session.FreeHost())
	if p.check(err); p.Roster().Host == world.Server {
		return // what is won on a dedicated server stays there
	}
	for _, wave := range waves {
		added, err := book.Commit(ctx, fmt.Sprintf("%s/wave-%d", p.Roster().ID, wave), award{Coins: 10 * wave})
		if p.check(err); added {
			p.awarded[wave]++
		} else {
			p.repeats++
		}
	}
}
