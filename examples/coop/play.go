package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/world"
)

// play hosts or joins over QUIC, until the match ends or ctx is done.
func play(ctx context.Context, opts options, out io.Writer) (err error) {
	p := newPlayer(out, func(err error) { fmt.Fprintln(out, err) })
	if opts.Store != "" {
		file, err := bolt.Open(opts.Store)
		if err != nil {
			return err
		}
		defer func() { p.check(file.Close()) }()
		p.awards.store = file
	}
	inspector, err := serveInspector(ctx, out, p.nameOf)
	if err != nil {
		return err
	}
	if err := p.startOverQUIC(opts, inspector, out); err != nil {
		return err
	}
	inspector.Watch(p.session.World())
	defer func() { err = errors.Join(err, p.session.Close()) }()

	p.runFrames(ctx, out)

	reason := p.session.Err()
	fmt.Fprintln(out, reason)
	if errors.Is(reason, session.Ended) || errors.Is(reason, protocol.ServerClosed) || ctx.Err() != nil {
		return nil
	}
	return reason
}

// runFrames updates the player in real time until the session ends, and prints each change of status.
func (p *player) runFrames(ctx context.Context, out io.Writer) {
	var lastStatus string
	var closeAt time.Time // This is zero until a match that this machine hosts is over.
	frames := time.Tick(4 * time.Millisecond)
	for p.session.Err() == nil {
		now := <-frames
		p.update(context.WithoutCancel(ctx), now) // An interrupt must not stop an award from being saved.
		if status := p.status(); status != lastStatus {
			lastStatus = status
			fmt.Fprintln(out, status)
		}

		hostsFinishedMatch := p.session.IsHost() && p.progress().Over()
		switch {
		case ctx.Err() != nil:
			p.session.Leave()
		case hostsFinishedMatch && closeAt.IsZero():
			closeAt = now.Add(endScreenTime)
		case hostsFinishedMatch && now.After(closeAt):
			p.check(p.session.End(outcome(p.progress())))
		}
	}
}

func (p *player) status() string {
	successors := len(p.session.Roster().Successors)
	return fmt.Sprintf("playing: %v, successors: %d, score: %d", p.session.Playing(), successors, p.progress().Score)
}

// startOverQUIC hosts or joins a session on the real network, as the options ask.
func (p *player) startOverQUIC(opts options, inspector *inspect.Inspector, out io.Writer) error {
	var token *session.Token
	if opts.Connect != "" {
		parsed, err := session.ParseToken(opts.Connect)
		if err != nil {
			return err
		}
		token = &parsed
		// A guest needs a port in case it becomes the host. It takes any free port, because the present host may
		// be using the default port.
		opts.Port = cmp.Or(opts.Port, new(0))
	}
	config, err := opts.Load()
	if err != nil {
		return err
	}

	options := session.Options{
		Network: direct.Network{
			Address: net.JoinHostPort(config.Bind, strconv.Itoa(*config.Port)),
			Options: quic.Options{PublicHost: config.PublicHost},
		},
		PlayerName: opts.Name,
		Credential: config.Password,
		Slots:      *config.Slots,
		MOTD:       config.MOTD,
		OnBecameHost: func(w *world.World) {
			inspector.Watch(w)
			fmt.Fprintln(out, "this machine is the host now; token:", p.session.Token())
		},
	}
	if config.Password != "" {
		options.Auth = session.Password(config.Password)
	}
	if err := p.start(token, options); err != nil {
		return err
	}
	if token == nil {
		fmt.Fprintln(out, "token:", p.session.Token())
	}
	return nil
}
