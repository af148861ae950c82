package session

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// ErrNotHost is returned for what only the host may do.
var ErrNotHost = errors.New("only the host may do this")

// Session is one machine's part in a game: as its host, or as a guest who may come to host it.
type Session struct {
	game    Game
	options Options
	now     time.Time
	secret  string
	token   Token
	err     error

	// listener is a host's, or a successor's in waiting.
	listener transport.Listener
	address  string
	// While a successor is trying to take over it has both.
	host  *authority
	guest *guest

	// roster is the last that was known, which outlasts a connection.
	roster Roster
	// toldScene and loadedScene are scene numbers.
	toldScene, loadedScene uint64
	spoken                 uint16
}

func newSession(game Game, options Options) (*Session, error) {
	if game.Protocol == nil {
		return nil, errors.New("session: the game has no Protocol")
	}
	if err := options.complete(); err != nil {
		return nil, fmt.Errorf("session: %w", err)
	}
	return &Session{game: game, options: options, secret: cmp.Or(options.Secret, rand.Text())}, nil
}

// Host starts a session. With a listen host's profile this machine has a player too.
func Host(game Game, options Options) (s *Session, err error) {
	if s, err = newSession(game, options); err != nil {
		return nil, err
	}
	profile := s.options.Profile
	if game.Manifest.Modded && !profile.AllowsMods {
		return nil, refuse(ModStateMismatch, "profile %s allows no mods", profile.ID)
	}
	if s.listener, s.address, err = options.Network.Listen(); err != nil {
		return nil, err
	}
	s.token = Token{Address: s.address, Name: options.Name, Profile: profile.ID, ExactBuild: profile.ExactBuild, Manifest: game.Manifest}
	if err = s.startHosting(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Join starts to join a session, if the [Preflight] allows it, and returns at once.
func Join(game Game, token Token, options Options) (s *Session, err error) {
	if s, err = newSession(game, options); err != nil {
		return nil, err
	}
	if state, reason := Preflight(game, token, options.WantProfile); state != Compatible {
		return nil, &protocol.Refusal{Code: state, Reason: reason}
	}
	if s.token = token; options.Migration {
		if s.listener, s.address, err = options.Network.Listen(); err != nil {
			return nil, err
		}
	}
	if s.guest, err = newGuest(s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Update runs what is due by now. Call it from the game's loop, and keep calling it while a scene loads.
func (s *Session) Update(now time.Time) {
	if s.now = now; s.err == nil && s.guest != nil {
		s.guest.update()
	}
	if s.err == nil && s.host != nil {
		s.host.update()
	}
	if s.Playing() {
		s.followScene()
	}
}

// IsHost reports whether this machine is the authority.
func (s *Session) IsHost() bool { return s.host != nil && s.guest == nil }

// Playing reports whether this machine is in the session and in step with it.
func (s *Session) Playing() bool {
	return s.err == nil && (s.IsHost() || s.guest != nil && s.guest.settled)
}

// IsMigrating reports whether this machine has lost its host, and is trying to get back to it or to find the next.
func (s *Session) IsMigrating() bool {
	return s.err == nil && s.guest != nil && s.guest.joined && !s.guest.settled
}

// Err returns why the session is over for this machine, or else nil. It carries a [protocol.Code].
func (s *Session) Err() error { return s.err }

// World returns this machine's world. It is another one once this machine has become the host,
// and entities have the same IDs but new handles after any reconnection.
func (s *Session) World() *world.World {
	if s.guest != nil {
		return s.guest.client.World()
	}
	return s.host.world
}

// Server returns the host's server, for its figures, or nil on a guest.
func (s *Session) Server() *server.Server {
	if s.IsHost() {
		return s.host.server
	}
	return nil
}

// Roster returns a copy of the last that this machine knew.
func (s *Session) Roster() Roster {
	if s.IsHost() {
		return s.host.roster().clone()
	}
	return s.roster.clone()
}

// Token returns the invitation to the present host.
func (s *Session) Token() Token { return s.token }

// Secret returns what proves that this is the same player, for [Options.Secret]. Whoever has it can take their place.
func (s *Session) Secret() string { return s.secret }

// SetReady says whether this machine's player is ready.
func (s *Session) SetReady(ready bool) error { return setReadyRPC.Send(s.World(), setReady{ready}) }

// Speak sends a frame of voice, of up to [MaxVoiceFrame] bytes and at most 100 a second, to those who may hear it.
func (s *Session) Speak(frame []byte) error {
	s.spoken++
	return speechRPC.Send(s.World(), speech{s.spoken, frame})
}

func (s *Session) listenForVoice(w *world.World) {
	relayedRPC.Handle(w, func(_ world.Call, r relayed) {
		if s.options.OnVoice != nil {
			s.options.OnVoice(r.Voice)
		}
	})
}

func (s *Session) hosting() error {
	if !s.IsHost() {
		return ErrNotHost
	}
	return s.err
}

// Kick takes a player out for good, and tells them why.
func (s *Session) Kick(player world.Peer, reason string) error {
	if s.Server() == nil {
		return ErrNotHost
	}
	return s.host.server.Kick(player, reason)
}

// Drain makes the host turn away anyone new.
func (s *Session) Drain() error {
	if err := s.hosting(); err != nil {
		return err
	}
	s.host.draining = true
	return nil
}

// End ends the session for everyone, who is told the reason with the code [Ended].
func (s *Session) End(reason string) error {
	if err := s.hosting(); err != nil {
		return err
	}
	return s.stop(&protocol.Refusal{Code: Ended, Reason: reason})
}

// Leave takes this machine out. A host with successors first hands the game over, so keep
// updating until [Session.Err] is set, which takes as long as sending the world does. Then call [Session.Close].
func (s *Session) Leave() {
	if s.hosting() == nil && len(s.host.heirs.of) > 0 {
		s.host.beginHandOver()
	} else {
		s.report(s.Close())
	}
}

// Close takes this machine out at once, and releases everything.
func (s *Session) Close() error {
	switch {
	case !s.IsHost():
		return s.stop(&protocol.Refusal{Code: protocol.Left})
	case s.options.Profile.Topology == ListenHost:
		return s.stop(refuse(HostLeft, "the host has left"))
	default:
		return s.stop(refuse(protocol.ServerClosed, "the server has closed"))
	}
}

func (s *Session) stop(reason *protocol.Refusal) (err error) {
	if s.err == nil {
		s.err = reason
	}
	if s.Server() != nil {
		err = s.host.server.End(reason)
	} else if s.guest != nil {
		s.guest.abandonTakeOver()
		err = s.guest.client.Close()
	}
	if s.listener != nil {
		err, s.listener = errors.Join(err, s.listener.Close()), nil
	}
	return err
}

func (s *Session) report(err error) {
	if err != nil {
		s.options.OnError(err)
	}
}
