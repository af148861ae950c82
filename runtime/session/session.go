package session

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/steady"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// ErrNotHost is returned when a guest calls a method that only the host may call.
var ErrNotHost = errors.New("only the host may do this")

// Session is one machine's part in a game. The machine is either the host or a guest, and a guest can become the host
// through host migration.
type Session struct {
	game    Game
	options Options

	// clock adjusts the times that Update is given so that they never decrease, even if the system clock is set back.
	clock steady.Clock
	// now is the clock's reading at the latest Update. It never decreases, and so can differ from the caller's time.
	now time.Time
	// updating is true while Update runs. A method that is called meanwhile comes from one of the game's callbacks.
	updating bool
	// stopReason is the reason from the first call of End or Close, or nil if neither has been called.
	stopReason *protocol.Refusal
	// err is why the session is over for this machine, or nil while the session runs.
	err error

	// stamp is the alternative name of this program's build. See [Token.Stamp].
	stamp string
	// secret proves to a host that a new connection comes from this machine's player.
	secret string
	// token is the invitation to the current host.
	token Token

	// follower is the options' Network if that network follows a room. Otherwise it is nil.
	follower follower

	// listener accepts connections on a host. A guest that allows migration listens too, so that it is ready to host.
	listener transport.Listener
	// listenAddress is the address of listener, or empty if this machine never listened.
	listenAddress string

	// host is set on the host, and on a guest that has started a server in order to take over as the host. Otherwise it
	// is nil.
	host *hostRole
	// guest is set on a machine that joined, until that machine takes over as the host. Otherwise it is nil.
	guest *guestRole

	// lastRoster is the latest roster that this machine received as a guest. It is kept when the connection is lost.
	lastRoster Roster
	// scene is this machine's progress in loading the latest scene.
	scene sceneProgress
	// voiceSequence is the sequence number of the last voice frame that this machine sent.
	voiceSequence uint16
}

// newSession validates the game and the options, and returns a session that has no role yet.
func newSession(game Game, options Options) (*Session, error) {
	if game.Protocol == nil {
		return nil, errors.New("session: the game has no Protocol")
	}
	options.setDefaults()
	if err := options.validate(); err != nil {
		return nil, fmt.Errorf("session: %w", err)
	}
	game.Manifest.Modded = game.Manifest.hasMods()

	return &Session{
		game:    game,
		options: options,
		secret:  cmp.Or(options.Secret, rand.Text()),
		stamp:   stampFor(game.Manifest),
	}, nil
}

// Host starts a session on this machine. If the profile's topology is [ListenHost], this machine also has a player.
func Host(game Game, options Options) (s *Session, err error) {
	s, err = newSession(game, options)
	if err != nil {
		return nil, err
	}
	profile := s.options.Profile
	if s.game.Manifest.Modded && !profile.AllowsMods {
		return nil, refuse(ModStateMismatch, "profile %s allows no mods", profile.ID)
	}

	s.listener, s.listenAddress, err = options.Network.Listen()
	if err != nil {
		return nil, err
	}
	s.token = Token{
		Address:    s.listenAddress,
		Name:       options.Name,
		Profile:    profile.ID,
		ExactBuild: profile.ExactBuild,
		Manifest:   s.game.Manifest,
		Stamp:      s.stamp,
	}

	if err := s.startHosting(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Join runs the [Preflight] check and, if the check passes, starts to connect to the token's session. Join does not
// wait: call [Session.Update] until [Session.Playing] is true or [Session.Err] is set.
func Join(game Game, token Token, options Options) (s *Session, err error) {
	options.Credential = cmp.Or(options.Credential, game.Client.Token)
	options.Silence = cmp.Or(options.Silence, max(game.Client.Timeout, 0))
	s, err = newSession(game, options)
	if err != nil {
		return nil, err
	}
	s.follower, _ = options.Network.(follower)
	if s.follower == nil {
		if refusal := preflight(game, token, &s.options); refusal != nil {
			return nil, refusal
		}
	}
	s.token = token

	if options.Migration {
		s.listener, s.listenAddress, err = options.Network.Listen()
		if err != nil {
			return nil, err
		}
	}
	s.guest, err = newGuestRole(s)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Update does all the work that is due at the given time. Call it from the game's loop, and keep calling it while a
// scene loads.
func (s *Session) Update(now time.Time) {
	if s.updating {
		s.report(errors.New("a callback called Session.Update, which was ignored"))
		return
	}
	s.now = s.clock.Read(now)
	s.updating = true
	defer s.endUpdate()

	if s.err == nil && s.guest != nil {
		s.guest.update()
	}
	if s.err == nil && s.host != nil {
		s.host.update()
	}
	if s.Playing() {
		s.startLoadingNewScene()
	}
}

// endUpdate finishes stopping the session, if End or Close has been called.
func (s *Session) endUpdate() {
	s.updating = false
	if s.stopReason == nil {
		return
	}
	// Call the server's End again. If the first call came from inside a visibility rule, the server postponed its
	// shutdown to the next tick, and a stopped session runs no more ticks.
	if s.Server() != nil {
		s.report(s.host.server.End(s.stopReason))
	}
	s.report(s.closeListener())
}

// IsHost reports whether this machine runs the authoritative server.
func (s *Session) IsHost() bool { return s.host != nil && s.guest == nil }

// Playing reports whether this machine is the host, or is a guest that is connected and receiving the game.
func (s *Session) Playing() bool {
	if s.err != nil {
		return false
	}
	return s.IsHost() || s.guest != nil && s.guest.playing
}

// IsMigrating reports whether this machine has lost its host, and is trying to reconnect or to find the next host.
func (s *Session) IsMigrating() bool {
	if s.err != nil || s.guest == nil {
		return false
	}
	return s.guest.joined && !s.guest.playing
}

// Err returns why the session is over for this machine, or nil while the session runs. The error carries a
// [protocol.Code].
func (s *Session) Err() error { return s.err }

// World returns this machine's world. A guest that becomes the host gets a different world. After any reconnection,
// entities keep their IDs but have new handles. World returns nil while [Host] is calling [Game.Server].
func (s *Session) World() *world.World {
	switch {
	case s.guest != nil:
		return s.guest.client.World()
	case s.host != nil:
		return s.host.world
	default:
		return nil
	}
}

// Server returns the host's server, for example to read its statistics. It returns nil on a guest.
func (s *Session) Server() *server.Server {
	if s.IsHost() {
		return s.host.server
	}
	return nil
}

// Client returns a guest's client, for example to read its statistics. It returns nil on the host.
func (s *Session) Client() *client.Client {
	if s.guest == nil {
		return nil
	}
	return s.guest.client
}

// Network returns the Network of the session's options.
func (s *Session) Network() Network { return s.options.Network }

// Roster returns a copy of the latest roster that this machine knows.
func (s *Session) Roster() Roster { return s.currentRoster().clone() }

// currentRoster returns the live roster on the host, and the last roster received on a guest.
func (s *Session) currentRoster() *Roster {
	if s.IsHost() {
		return s.host.roster()
	}
	return &s.lastRoster
}

// Token returns the invitation to the current host.
func (s *Session) Token() Token { return s.token }

// Secret returns the string that identifies this machine's player to the host. Pass it as [Options.Secret] to rejoin
// after a restart. Anyone who has the secret can take the player's place.
func (s *Session) Secret() string { return s.secret }

// SetReady tells the host whether this machine's player is ready.
func (s *Session) SetReady(ready bool) error {
	return setReadyRPC.Send(s.World(), setReady{Ready: ready})
}

// requireHost returns an error unless this machine is the host of a session that is still running.
func (s *Session) requireHost() error {
	if !s.IsHost() {
		return ErrNotHost
	}
	return s.err
}

// Kick removes a player, who is told the reason and cannot rejoin as the same player.
func (s *Session) Kick(player world.Peer, reason string) error {
	if s.Server() == nil {
		return ErrNotHost
	}
	return s.host.server.Kick(player, reason)
}

// Drain makes the host refuse new players. Players who already have a place can stay, and can rejoin.
func (s *Session) Drain() error {
	if err := s.requireHost(); err != nil {
		return err
	}
	s.host.admission.draining = true
	return nil
}

// Draining reports whether [Session.Drain] has been called on this host.
func (s *Session) Draining() bool { return s.host != nil && s.host.admission.draining }

// End ends the session for everyone, with no host migration. Each player is told the reason, with the code [Ended].
// Only the host may call End. To take only this machine out of the game, use [Session.Leave].
func (s *Session) End(reason string) error {
	if err := s.requireHost(); err != nil {
		return err
	}
	return s.stop(&protocol.Refusal{Code: Ended, Reason: reason})
}

// Leave takes this machine out of the session, and is the usual way for a player to quit. If this machine is the host
// and other players can take over, it first sends them the world, which takes time. So keep calling [Session.Update]
// until [Session.Err] is set, and then call [Session.Close].
func (s *Session) Leave() {
	if s.requireHost() == nil && s.host.stateSender.hasSuccessors() {
		s.host.stateSender.beginHandOver()
	} else {
		s.report(s.Close())
	}
}

// Close takes this machine out of the session at once, and releases its connections and its listener. Unlike
// [Session.Leave], Close does not wait to send successors the final state of the game.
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

// stop records why the session is over, and shuts down this machine's server or client.
func (s *Session) stop(reason *protocol.Refusal) (err error) {
	if s.err == nil {
		s.err = reason
	}
	s.stopReason = cmp.Or(s.stopReason, reason)

	if s.Server() != nil {
		err = s.host.server.End(reason)
	} else if s.guest != nil {
		s.guest.stopProvisionalHost()
		err = s.guest.client.Close()
	}

	if s.updating {
		// The goodbye messages have yet to be sent, so closing the listener is left to endUpdate.
		return err
	}
	return errors.Join(err, s.closeListener())
}

func (s *Session) closeListener() error {
	listener := s.listener
	if listener == nil {
		return nil
	}
	s.listener = nil
	return listener.Close()
}
