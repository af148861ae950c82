package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"

	"github.com/netgen-go/netgen/examples/coop/game"
	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/dedicated"
	"github.com/netgen-go/netgen/runtime/session/trust"
	"github.com/netgen-go/netgen/runtime/world"
)

// serve runs one match on a dedicated server, and then returns. A supervisor is expected to start the program again.
func serve(ctx context.Context, opts options, out io.Writer) error {
	manifest, err := session.ReadManifest(nil)
	if err != nil {
		return err
	}
	match := &game.Match{Report: func(err error) { fmt.Fprintln(out, err) }}
	g := dedicated.Game{
		Protocol: game.Protocol,
		Manifest: manifest,
		Server:   func(s *dedicated.Server) server.Config { return dedicatedConfig(ctx, s, match) },
	}
	if opts.Issuer != "" {
		g.Issuer, err = textfile.Parse(opts.Issuer, trust.ParseKey)
		if err != nil {
			return err
		}
	}

	inspector, err := serveInspector(ctx, out, nil)
	if err != nil {
		return err
	}
	s, err := dedicated.Start(g, opts.Config)
	if err != nil {
		return err
	}
	inspector.Watch(s.Session().World())
	fmt.Fprintf(out, "%s\ntoken: %v\n", s.Summary(), s.Session().Token())
	return s.Run(ctx)
}

// dedicatedConfig adds a dedicated server's duties to each tick: the server is told when the match begins and ends,
// and the session is closed a little after the end.
func dedicatedConfig(ctx context.Context, s *dedicated.Server, match *game.Match) server.Config {
	var closeAt world.Tick // This is 0 until the match is over.
	config := matchConfig(match, s.Session())
	config.Step = func(w *world.World) {
		match.Step(w)

		var err error
		switch {
		case closeAt == w.Tick():
			err = s.Session().End(outcome(match.Session))
		case closeAt != 0:
			// The players are looking at the result.
		case match.Session.Over():
			closeAt = w.Tick() + world.Tick(endScreenTime.Seconds()/float64(w.Delta()))
			_, err = s.EndMatch(context.WithoutCancel(ctx), s.Match(), true, outcome(match.Session))
		case s.Match() == "" && game.ThreatChannel.Get(w.Root()).InProgress && ctx.Err() == nil:
			// The first wave has started, and the server is not shutting down.
			err = s.BeginMatch(ctx, rand.Text())
		}
		if err != nil {
			match.Report(err)
		}
	}
	return config
}
