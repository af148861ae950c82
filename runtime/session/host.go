package session

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// hostRole is the part of a session that runs on the host. It runs the server, and wraps the game's server callbacks so
// that the roster stays up to date.
type hostRole struct {
	session *Session
	// server is nil while server.New is running the game's Setup.
	server *server.Server
	world  *world.World
	// gameConfig is the config that [Game.Server] returned, with the game's own callbacks.
	gameConfig server.Config
	// provisional is true on a successor that has started a server but is not yet sure that the old host is gone.
	// A provisional host accepts returning guests, and does not step the game.
	provisional bool
	// startedAt is the session's time at this host's first update, or zero before that update.
	startedAt time.Time

	// slots is the most players that the session takes.
	slots int
	// players has one entry for each member of the roster.
	players map[world.Peer]*playerInfo

	admission   admission
	stateSender stateSender

	// trafficSampledAt is the elapsed time at the last call of sampleTraffic.
	trafficSampledAt time.Duration
	// sampledTick is how many ticks the server had run at the last call of sampleTraffic.
	sampledTick uint64
	// sceneChangedAt is the elapsed time at the last change of scene, from which [Options.LoadTimeout] is counted.
	sceneChangedAt time.Duration
}

// playerInfo is what the host knows about a player and does not publish in the roster. Only the exported field is
// sent to successors.
type playerInfo struct {
	// SecretHash identifies the player when they rejoin. Successors get only this hash of the player's secret, so a
	// successor cannot impersonate the player.
	SecretHash string `json:"Key"`
	// name is the name that the player goes by.
	name string
	// remoteAddress is the address that the player joined from.
	remoteAddress string
	// standbyAddress is where the player would host the game. It is empty if the player cannot be a successor.
	standbyAddress string
	// attempt identifies the latest connection that the host accepted from the player.
	attempt connectionAttempt
	// hasState is true if the player's hello said that they already hold a migration state.
	hasState bool
	presence presence
}

// elapsed returns the time since this host's first update. The host measures its deadlines on this clock.
func (h *hostRole) elapsed() time.Duration {
	if h.startedAt.IsZero() {
		return 0
	}
	return h.session.now.Sub(h.startedAt)
}

// roster returns the live roster. Changes to it are replicated to every guest.
func (h *hostRole) roster() *Roster { return &sharedChannel.Get(h.world.Root()).Roster }

// startHosting makes this machine the session's first host, and adds a listen host's own player.
func (s *Session) startHosting() (err error) {
	s.host, err = newHostRole(s, nil)
	if err != nil {
		return err
	}
	h := s.host
	h.updateToken()

	if h.gameConfig.Restore != nil {
		if err := h.resumeSavedMatch(); err != nil {
			return err
		}
	}

	needsLocalPlayer := s.options.Profile.Topology == ListenHost && h.world.Local() == 0
	if needsLocalPlayer {
		h.admission.arriving = &playerInfo{SecretHash: hashSecret(s.secret), name: s.options.PlayerName}
		h.roster().Host, err = h.server.Local(s.options.PlayerName)
	}
	return err
}

// newHostRole starts a server on the session's listener. The first host passes a nil state. A successor passes its
// migration state, and gets a provisional host.
func newHostRole(s *Session, state *migrationState) (*hostRole, error) {
	gameConfig, err := s.gameServerConfig()
	if err != nil {
		return nil, err
	}
	h := &hostRole{session: s, gameConfig: gameConfig, players: map[world.Peer]*playerInfo{}}
	h.admission = newAdmission(h)
	h.stateSender = newStateSender(h)

	saved := gameConfig.Restore
	if state == nil {
		h.slots = s.options.resolveSlots(gameConfig.MaxPeers)
	} else {
		h.provisional = true
		h.slots = int(s.lastRoster.Slots)
		h.players = state.Players
		h.admission.inherit(state)
		saved = state.World
	}

	// Set s.host before creating the server, because the game's Setup may call the session's methods.
	s.host = h
	h.server, err = server.New(s.game.protocol(), h.serverConfig(saved))
	if err != nil {
		return nil, err
	}
	if s.err != nil {
		return nil, errors.Join(fmt.Errorf("session: it was ended during Setup: %w", s.err), h.server.Close())
	}
	if sharedChannel.Get(h.world.Root()) == nil {
		return nil, errors.Join(errors.New("session: the saved world has no roster"), h.server.Close())
	}

	// A provisional host hides every filtered channel. The game's ShowIf rules may depend on state that OnBecameHost
	// has yet to rebuild, and so could reveal something that should stay hidden.
	hooks.Of(h.world).HideFilteredWhile(func() bool { return h.provisional })
	// A saved world does not hold the players' names, so they are copied from the roster.
	for _, member := range h.roster().Members {
		hooks.Of(h.world).SetName(member.Peer, member.Name)
	}
	h.server.Listen(borrowedListener{s.listener})
	return h, nil
}

// gameServerConfig calls [Game.Server], and checks the config that it returns.
func (s *Session) gameServerConfig() (server.Config, error) {
	if s.game.Server == nil {
		return server.Config{}, errors.New("session: the game has no Server")
	}
	var config server.Config
	returned := s.options.runCallback("Game.Server", func() { config = s.game.Server(s) })
	if !returned {
		return server.Config{}, refuse(protocol.Internal, "the game's Server panicked")
	}
	if config.Door != nil {
		s.report(errors.New("the server's Door is ignored, since a session is its own; use Options.Auth or Admit"))
	}
	config.MaxPeers = max(config.MaxPeers, 0)
	return config, nil
}

// serverConfig returns the game's config with the session's callbacks in place of the game's. The server restores
// the saved world, unless saved is nil.
func (h *hostRole) serverConfig(saved []byte) server.Config {
	config := h.gameConfig
	config.Restore = saved
	config.MaxPeers = h.slots
	config.Door = &h.admission
	config.Admit = h.admission.admit
	config.Setup = h.setup
	config.OnJoin = h.onJoin
	config.OnLeave = h.onLeave
	config.Step = h.step
	if config.Relevance != nil {
		// The rule may depend on state that OnBecameHost has yet to rebuild. Without that state the rule could reveal
		// something that should stay hidden, so a provisional host shows nothing.
		relevance := config.Relevance
		config.Relevance = func(viewer world.Peer, e world.Entity) bool {
			return !h.provisional && relevance(viewer, e)
		}
	}
	if config.OnError == nil {
		config.OnError = h.session.report
	}
	return config
}

// borrowedListener stops a server from closing the session's listener. The session still needs its listener after a
// provisional host's server has been shut down.
type borrowedListener struct{ transport.Listener }

func (borrowedListener) Close() error { return nil }

// Transports implements [transport.Named].
func (l borrowedListener) Transports() []string {
	named, _ := l.Listener.(transport.Named)
	return transport.NamesOf(named)
}

// updateToken puts this machine's address, and the protocol versions that it serves, in the session's token.
func (h *hostRole) updateToken() {
	s := h.session
	s.token.Address = s.listenAddress
	s.token.Oldest = h.gameConfig.Oldest
	s.token.Packages = s.game.packages()
}

// setup registers the session's RPC handlers, creates the roster, and then runs the game's Setup.
func (h *hostRole) setup(w *world.World) error {
	h.world = w
	setReadyRPC.Handle(w, h.onSetReady)
	sceneLoadedRPC.Handle(w, h.onSceneLoaded)
	speechRPC.Handle(w, h.relayVoice)
	h.session.handleVoice(w)

	options := &h.session.options
	roster := Roster{ID: rand.Text(), Name: options.Name, MOTD: options.MOTD, Slots: uint16(h.slots)}
	if err := sharedChannel.Set(w.Root(), shared{Roster: roster}); err != nil {
		return err
	}
	if h.gameConfig.Setup == nil {
		return nil
	}
	return h.gameConfig.Setup(w)
}

func (h *hostRole) onSetReady(call world.Call, message setReady) {
	if member := h.roster().Member(call.From); member != nil {
		member.Ready = message.Ready
	}
}

// onJoin adds a newly admitted player to the roster, and then runs the game's OnJoin.
func (h *hostRole) onJoin(w *world.World, peer world.Peer) error {
	player := h.admission.arriving
	player.presence.heardTick = h.sampledTick
	h.players[peer] = player
	h.stateSender.markOutdated()
	h.saveSecretHashes()
	h.admission.limiter.Forgive(player.remoteAddress)

	roster := h.roster()
	roster.Members = append(roster.Members, Member{
		Peer:   peer,
		Name:   cmp.Or(player.name, fmt.Sprintf("Player %d", peer)),
		Loaded: !roster.hasScene(),
	})

	if h.gameConfig.OnJoin == nil {
		return nil
	}
	return h.gameConfig.OnJoin(w, peer)
}

// onLeave runs the game's OnLeave, and then removes the player from the roster.
func (h *hostRole) onLeave(w *world.World, peer world.Peer, reason error) {
	if h.provisional {
		// The game has never run on a provisional host, so the game is not told that anyone left.
		return
	}
	// The call is deferred so that the player's slot is freed even if the game's OnLeave panics.
	defer h.forgetPlayer(peer, reason)
	if h.gameConfig.OnLeave != nil {
		h.gameConfig.OnLeave(w, peer, reason)
	}
}

// forgetPlayer frees the slot of a player who has left the world.
func (h *hostRole) forgetPlayer(peer world.Peer, reason error) {
	player := h.players[peer]
	if player == nil {
		// This happens while the host closes a saved world whose players do not match its roster.
		return
	}
	roster := h.roster()
	roster.Members = slices.DeleteFunc(roster.Members, func(m Member) bool { return m.Peer == peer })
	h.stateSender.markOutdated()
	h.admission.rememberRemoval(player, reason)
	delete(h.players, peer)
	h.saveSecretHashes()
}

// removePlayer removes a player from the game, and reports any error to [Options.OnError].
func (h *hostRole) removePlayer(peer world.Peer, reason *protocol.Refusal) {
	h.session.report(h.server.Remove(peer, reason))
}

// playersMatchRoster reports whether the world, the roster and the players map all list exactly the same peers.
// A world that was restored from a save or a migration state is checked in this way before it is used.
func (h *hostRole) playersMatchRoster() bool {
	roster := h.roster()
	count := 0
	for peer := range h.world.Peers() {
		count++
		if h.players[peer] == nil || roster.Member(peer) == nil {
			return false
		}
	}
	return count == len(h.players) && count == len(roster.Members)
}

// step runs the game's Step, unless the game is paused for a scene to load or for a change of host.
func (h *hostRole) step(w *world.World) {
	h.checkSceneLoading()
	paused := h.roster().Loading || h.provisional || h.stateSender.handingOver
	if h.gameConfig.Step != nil && !paused {
		h.gameConfig.Step(w)
	}
}

// update does the work of [Session.Update] on a host.
func (h *hostRole) update() {
	s := h.session
	if h.startedAt.IsZero() {
		h.startedAt = s.now
	}
	h.server.Update(s.now)
	if s.err != nil || h.provisional {
		return
	}

	h.checkPresence()
	if s.options.Migration {
		h.stateSender.update()
	}
}
