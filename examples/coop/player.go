package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/netgen-go/netgen/examples/coop/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/world"
)

// player is one machine in the match, with a bot at the controls. The machine may be the host or a guest, and may
// change role.
type player struct {
	// session is nil until start is called.
	session *session.Session
	bot     bot
	awards  awards
	// log receives the errors of the connection to a host. They are not failures, because the player can carry on.
	log io.Writer
	// report receives every other error.
	report func(error)

	// guestProgress is the match's progress as this machine follows it while it is a guest.
	guestProgress game.Session
	// hostedMatch is nil unless this machine has become the host.
	hostedMatch *game.Match
}

func newPlayer(log io.Writer, report func(error)) *player {
	p := &player{
		awards: awards{store: &ledger.Memory{}, timesAdded: map[int32]int{}},
		log:    log,
		report: report,
	}
	p.bot.check = p.check
	return p
}

// check passes err to p.report, unless err is nil.
func (p *player) check(err error) {
	if err != nil {
		p.report(err)
	}
}

// start joins the session that a token names, or hosts a new session if the token is nil.
func (p *player) start(token *session.Token, options session.Options) error {
	manifest, err := session.ReadManifest(nil)
	if err != nil {
		return err
	}
	g := session.Game{Protocol: game.Protocol, Manifest: manifest, Client: p.guestConfig(), Server: p.hostConfig}
	options.Migration = !p.bot.cheats // A cheat must not become the host, since a host is trusted.
	options.OnError = p.report
	if token == nil {
		p.session, err = session.Host(g, options)
	} else {
		p.session, err = session.Join(g, *token, options)
	}
	return err
}

func (p *player) guestConfig() client.Config {
	return client.Config{
		Setup: func(w *world.World) error {
			showDamage(w)
			return p.guestProgress.Follow(w, p.awards.waveBeaten)
		},
		Input:   p.bot.input,
		OnError: func(err error) { fmt.Fprintln(p.log, err) },
	}
}

// hostConfig is called when this machine starts to host, whether from the beginning or after a host migration.
func (p *player) hostConfig(s *session.Session) server.Config {
	p.hostedMatch = &game.Match{Report: p.report, OnReward: p.awards.waveBeaten}
	config := matchConfig(p.hostedMatch, s)
	config.Input = p.bot.input
	config.Setup = func(w *world.World) error {
		showDamage(w)
		return p.hostedMatch.Setup(w)
	}
	return config
}

// showDamage handles Damage messages by ignoring them. A real game would draw the hit here.
func showDamage(w *world.World) { game.DamageRPC.Handle(w, func(world.Call, game.Damage) {}) }

// update runs one frame.
func (p *player) update(ctx context.Context, now time.Time) {
	p.session.Update(now)
	p.check(p.awards.commit(ctx, p.session))
}

// progress returns the match's progress as this machine knows it.
func (p *player) progress() game.Session {
	if p.session.IsHost() {
		return p.hostedMatch.Session
	}
	return p.guestProgress
}
