// Package dedicated runs a session on a dedicated server. It reads the operator's settings, checks the server's
// licence, keeps a log of each match, serves a status endpoint, and stops cleanly.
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
	"strconv"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
	"github.com/netgen-go/netgen/runtime/session/trust"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/world"
)

// updateInterval is how often [Server.Run] updates the session.
const updateInterval = 2 * time.Millisecond

// Game holds the settings that the game's maker chooses. The operator's settings are in a [Config].
//
// Use dedicated.Game in place of [session.Game] in a server program that operators configure and run. Players still
// join with a session.Game. A game with no lobby needs neither struct, and can use launch.Game with --server.
type Game struct {
	// Protocol is the game's generated protocol.
	Protocol *world.Protocol
	// Manifest describes this copy of the game, as in a [session.Game].
	Manifest session.Manifest
	// Compatible is the game's optional check of a player's manifest, as in a [session.Game].
	Compatible func(host, guest session.Manifest) error
	// Server returns the server's config, as in a [session.Game]. The config's Restore field can hold a saved match to
	// resume. The function may call [Server.Rules], and the config's callbacks may begin and end matches.
	Server func(*Server) server.Config
	// Rulesets holds the rulesets that an operator can choose from, by name. It should include [DefaultRuleset].
	Rulesets map[string]Ruleset
	// Issuer is the public key that verifies licences. If it is nil, every server has the community profile.
	Issuer ed25519.PublicKey
	// Options holds the session options that the game controls: Auth, Hears, the durations, the callbacks, the
	// profile's JoinLimit, and a Network to use in place of QUIC. If Auth is set, the operator cannot set a password or
	// a ticket key. The operator's settings replace the name, the message, the slots and the rest of the profile.
	Options session.Options
	// Store, if set, is used in place of the store file that the operator's config names.
	Store ledger.Store
	// Logger is the server's logger. The default is [slog.Default]. The log_level setting overrides the logger's level.
	Logger *slog.Logger
}

// Server is a dedicated server. It belongs to the goroutine that runs it.
type Server struct {
	// config is the operator's settings, complete with their defaults.
	config  Config
	log     *slog.Logger
	session *session.Session
	// now is the time of the latest update.
	now time.Time
	// closers holds a function for each resource that has been opened, in the order of opening.
	closers []func() error

	// queryListener is the TCP port that serves the status and the health check.
	queryListener net.Listener
	// status is the latest published status. It is atomic because the query port's goroutines read it.
	status atomic.Pointer[Status]
	// webSocketURL is where the server accepts WebSockets, or empty if it accepts none.
	webSocketURL string
	// quicListener is the game's UDP port, or nil if the game has a network of its own.
	quicListener *quic.Listener

	licensing licensing
	// rulesetName is the name of the chosen ruleset.
	rulesetName string
	// rules is the chosen ruleset with the operator's changes applied.
	rules Ruleset

	store     ledger.Store
	matchLogs ledger.Book[MatchLog]
	// match is the log of the running match, or nil between matches.
	match *MatchLog
	// matchPeers lists the players whose names are already in the log of the running match.
	matchPeers []world.Peer
	// matchesBegun counts the matches that this process has begun. It selects the next scene of the rotation.
	matchesBegun int

	// drainDeadline is when a draining server stops even if a match is running. It is zero until the drain begins.
	drainDeadline time.Time
}

// Start checks the settings, and opens the ports and the store. Call [Server.Run] next, which runs the game and finally
// closes the ports and the store.
func Start(game Game, config Config) (*Server, error) {
	s := &Server{now: time.Now(), store: game.Store}
	err := s.configure(game, config)
	if err == nil {
		err = s.open(game)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	s.publishStatus()
	return s, nil
}

// configure loads the settings, and derives the server's logger, profile and rules from them.
func (s *Server) configure(game Game, config Config) (err error) {
	switch {
	case game.Protocol == nil || game.Server == nil:
		return errors.New("dedicated: the game needs a Protocol and a Server")
	case len(game.Issuer) != 0 && len(game.Issuer) != ed25519.PublicKeySize:
		return errors.New("dedicated: the game's Issuer is not an Ed25519 public key; trust.ParseKey reads one")
	}

	s.config, err = config.Load()
	if err != nil {
		return err
	}
	s.log, err = s.config.logger(cmp.Or(game.Logger, slog.Default()))
	if err != nil {
		return err
	}

	s.licensing, err = s.config.readLicensing(game.Issuer, s.now)
	if err != nil {
		return err
	}
	if s.licensing.refusal != nil {
		s.log.Warn("running with no licence", "error", s.licensing.refusal)
	}
	s.licensing.profile.JoinLimit = game.Options.Profile.JoinLimit

	s.rulesetName, s.rules, err = chooseRules(game.Rulesets, s.config, s.licensing.profile)
	return err
}

// open opens the store and the ports, and starts the session.
func (s *Server) open(game Game) error {
	quicOptions, err := s.config.ports().QUIC(s.log)
	if err != nil {
		return err
	}
	options, err := s.sessionOptions(game.Options, quicOptions)
	if err != nil {
		return err
	}

	if err := s.openStore(); err != nil {
		return err
	}
	if err := s.openQueryPort(); err != nil {
		return err
	}
	if err := s.hostSession(game, options); err != nil {
		return err
	}
	if s.config.NetWebSocket == "" {
		return nil
	}
	return s.listenWebSocket(quicOptions)
}

// openStore opens the store file, unless the game has supplied a store, and then opens the book of match logs.
func (s *Server) openStore() (err error) {
	if s.store == nil {
		file, err := bolt.Open(s.config.Store)
		if err != nil {
			return err
		}
		s.store = file
		s.closers = append(s.closers, file.Close)
	}
	s.matchLogs, err = ledger.MatchLogs[MatchLog](s.store, s.licensing.profile)
	return err
}

func (s *Server) hostSession(game Game, options session.Options) (err error) {
	sessionGame := session.Game{
		Protocol:   game.Protocol,
		Manifest:   game.Manifest,
		Compatible: game.Compatible,
		Server: func(hosting *session.Session) server.Config {
			// Set s.session now, because game.Server may call Server.Session before session.Host has returned.
			s.session = hosting
			return game.Server(s)
		},
	}
	s.session, err = session.Host(sessionGame, options)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.session.Close)
	return nil
}

// sessionOptions returns the game's session options with the operator's settings applied.
func (s *Server) sessionOptions(o session.Options, quicOptions quic.Options) (session.Options, error) {
	c := s.config
	switch {
	case o.Auth != nil && (c.Password != "" || c.NetTicketKey != ""):
		return o, errors.New("this game checks its players itself, so a password or a ticket_key cannot be set")
	case o.Network != nil && c.NetWebSocket == "" && (c.NetTLSCert != "" || len(c.NetOrigins) > 0):
		return o, errors.New(
			"this game has a network of its own, so tls_cert and origins can apply only to a websocket")
	case o.Network != nil && c.NetWebSocketUDP != "":
		return o, errors.New("this game has a network of its own, so there is no UDP port for websocket_udp")
	case c.Password != "":
		o.Auth = session.Password(c.Password)
	case c.NetTicketKey != "":
		key, err := textfile.Parse(c.NetTicketKey, trust.ParseKey)
		if err != nil {
			return o, fmt.Errorf("ticket_key: %w", err)
		}
		o.Auth = trust.Tickets(key, c.Name)
	}

	o.Name = c.Name
	o.MOTD = c.MOTD
	o.Profile = s.licensing.profile
	o.Slots = *c.Slots
	if o.Network == nil {
		address := net.JoinHostPort(c.Bind, strconv.Itoa(*c.Port))
		o.Network = ownNetwork{Network: direct.Network{Address: address, Options: quicOptions}, server: s}
	}
	if o.OnError == nil {
		o.OnError = func(err error) { s.log.Warn("netgen session", "error", err) }
	}
	return o, nil
}

// close releases everything that has been opened, in reverse order.
func (s *Server) close() (err error) {
	for i := len(s.closers) - 1; i >= 0; i-- {
		err = errors.Join(err, s.closers[i]())
	}
	s.closers = nil
	return err
}

// Session returns the session that the server hosts.
func (s *Server) Session() *session.Session { return s.session }

// Profile returns the profile that was chosen from the server's licence and settings.
func (s *Server) Profile() session.Profile { return s.licensing.profile }

// Logger returns the game's logger, at the level that the operator has set.
func (s *Server) Logger() *slog.Logger { return s.log }

// Rules returns a copy of the chosen ruleset, with the operator's changes applied.
func (s *Server) Rules() Ruleset { return maps.Clone(s.rules) }

// Store returns the server's store, in which the game can keep its own records with [ledger.ServerState].
func (s *Server) Store() ledger.Store { return s.store }

// Run updates the session until the game ends the session or ctx is done, and then closes the server. Pass a ctx that
// is cancelled by SIGTERM.
//
// When ctx is done, the server drains before it closes: it admits no new players, and lets a match that still has
// players continue for up to the time in the drain setting.
func (s *Server) Run(ctx context.Context) error {
	updates := time.Tick(updateInterval)
	for s.session.Err() == nil {
		s.now = <-updates
		s.session.Update(s.now)
		if ctx.Err() != nil {
			s.beginDrain()
			if s.isDrained() {
				break
			}
		}
		if s.now.Sub(s.Status().At) >= statusInterval {
			s.logNewPlayers()
			s.publishStatus()
		}
	}

	var err error
	if s.match != nil {
		_, err = s.EndMatch(context.WithoutCancel(ctx), s.match.ID, false, "the server stopped")
	}
	return errors.Join(err, s.close())
}

func (s *Server) isDraining() bool { return !s.drainDeadline.IsZero() }

// beginDrain stops the server from admitting players, and sets the drain's deadline. Later calls do nothing.
func (s *Server) beginDrain() {
	if s.isDraining() {
		return
	}
	limit, _ := time.ParseDuration(s.config.Drain) // Config.Load has already parsed this setting.
	s.drainDeadline = s.now.Add(limit)
	s.log.Info("draining", "match", s.Match(), "for_up_to", limit)
	_ = s.session.Drain() // Drain fails only if the session is already over.
	s.publishStatus()
}

// isDrained reports whether a draining server can stop: there is no match, no player is present, or time is up.
func (s *Server) isDrained() bool {
	roster := s.session.Roster()
	return s.match == nil || roster.Present() == 0 || !s.now.Before(s.drainDeadline)
}
