// Package dedicated runs a session as a server of its own: settings, a licence, matches
// and their logs, a status endpoint, and a clean stop.
//
//net:layer adapter
package dedicated

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/world"
)

// Game is what the game's maker decides, as a [Config] is what its operator does.
type Game struct {
	Protocol *world.Protocol
	Manifest session.Manifest
	// Server returns the rules, as for a [session.Game]. It may ask for [Server.Rules], and its callbacks may begin and end matches.
	Server func(*Server) server.Config
	// Rulesets is by name, and should have a [DefaultRuleset].
	Rulesets map[string]Ruleset
	// Issuer verifies licences. Without it every server is a community one.
	Issuer ed25519.PublicKey
	// Options may set Auth, in which case there can be no password, Hears, the times, and a Network in place of QUIC.
	Options session.Options
	// Store replaces the file that the config names.
	Store  ledger.Store
	Logger *slog.Logger
}

// Server is a dedicated server. It belongs to the goroutine that runs it.
type Server struct {
	config  Config
	log     *slog.Logger
	now     time.Time
	session *session.Session
	query   net.Listener
	status  atomic.Pointer[Status]
	// release closes what has been opened.
	release []func() error

	profile      session.Profile
	licence      trust.Licence
	licenceState string
	auditKey     *sign.Key
	ruleset      string
	rules        Ruleset

	store   ledger.Store
	logs    ledger.Book[MatchLog]
	match   *MatchLog
	players []world.Peer // of the match
	matches int
	drainBy time.Time
}

// Start checks the settings, and opens the ports and the store. [Server.Run] then plays, and releases them.
func Start(game Game, config Config) (*Server, error) {
	s := &Server{log: cmp.Or(game.Logger, slog.Default()), now: time.Now(), store: game.Store}
	var err error
	if s.config, err = config.Load(); err == nil {
		err = s.chooseProfile(game.Issuer)
	}
	if err == nil {
		s.ruleset, s.rules, err = chooseRules(game.Rulesets, s.config, s.profile)
	}
	if err == nil {
		err = s.open(game)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	s.publish()
	return s, nil
}

func (s *Server) open(game Game) (err error) {
	c := s.config
	if c.Password != "" && game.Options.Auth != nil {
		return errors.New("this game checks its players itself, so a password cannot be set")
	}
	if s.store == nil {
		file, err := bolt.Open(c.Store)
		if err != nil {
			return err
		}
		s.store, s.release = file, append(s.release, file.Close)
	}
	if s.logs, err = ledger.MatchLogs[MatchLog](s.store, s.profile); err != nil {
		return err
	}
	if s.query, err = net.Listen("tcp", net.JoinHostPort(c.Bind, strconv.Itoa(*c.QueryPort))); err != nil {
		return fmt.Errorf("query_port: %w", err)
	}
	web, served := &http.Server{Handler: s.routes(), ReadTimeout: 5 * time.Second, WriteTimeout: 5 * time.Second}, make(chan struct{})
	s.status.Store(&Status{})
	go func() {
		defer close(served)
		_ = web.Serve(s.query) // it ends only when it is closed
	}()
	s.release = append(s.release, func() error {
		defer func() { <-served }()
		return web.Close()
	})
	s.session, err = session.Host(session.Game{Protocol: game.Protocol, Manifest: game.Manifest, Server: func(hosting *session.Session) server.Config {
		s.session = hosting
		return game.Server(s)
	}}, s.options(game.Options))
	if err == nil {
		s.release = append(s.release, s.session.Close)
	}
	return err
}

func (s *Server) options(o session.Options) session.Options {
	c := s.config
	o.Name, o.MOTD, o.Profile, o.Slots = c.Name, c.MOTD, s.profile, *c.Slots
	if o.Network == nil {
		o.Network = direct.Network{Address: net.JoinHostPort(c.Bind, strconv.Itoa(*c.Port)), Options: quic.Options{PublicHost: c.PublicHost}}
	}
	if c.Password != "" {
		o.Auth = session.Password(c.Password)
	}
	return o
}

func (s *Server) close() (err error) {
	for i := len(s.release) - 1; i >= 0; i-- {
		err = errors.Join(err, s.release[i]())
	}
	s.release = nil
	return err
}

// Session returns the session that it hosts.
func (s *Server) Session() *session.Session { return s.session }

// Profile returns the one that its licence and settings came to.
func (s *Server) Profile() session.Profile { return s.profile }

// Rules returns the chosen ruleset, with the operator's changes.
func (s *Server) Rules() Ruleset { return maps.Clone(s.rules) }

// Store returns its store, for [ledger.ServerState].
func (s *Server) Store() ledger.Store { return s.store }

// Run plays until the game ends the session, or ctx is done. Then it drains: it takes nobody new, and
// lets a match that has players go on for as long as the config allows. Give it a ctx that SIGTERM ends.
func (s *Server) Run(ctx context.Context) error {
	for frames := time.Tick(2 * time.Millisecond); s.session.Err() == nil; {
		s.now = <-frames
		if s.session.Update(s.now); ctx.Err() != nil && s.drained() {
			break
		}
		if s.now.Sub(s.Status().At) >= publishEvery {
			s.notePlayers()
			s.publish()
		}
	}
	var err error
	if s.match != nil {
		_, err = s.EndMatch(context.WithoutCancel(ctx), s.match.ID, false, "the server stopped")
	}
	return errors.Join(err, s.close())
}

func (s *Server) drained() bool {
	if s.drainBy.IsZero() {
		limit, _ := time.ParseDuration(s.config.Drain) // it has been checked
		s.drainBy = s.now.Add(limit)
		s.log.Info("draining", "match", s.Match(), "for_up_to", limit)
		_ = s.session.Drain() // it fails only once the session is over
		s.publish()
	}
	return s.match == nil || new(s.session.Roster()).Present() == 0 || !s.now.Before(s.drainBy)
}
