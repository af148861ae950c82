package session

import (
	"cmp"
	"errors"
	"net"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/addresslimit"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// admission decides which connections may join or rejoin the host. It implements [server.Door].
//
// For each connection the server calls Knock, and then Returning once the hello has arrived. If the hello is from a
// player who is already in the roster, the server calls Returned next. Otherwise the server calls admit and then
// hostRole.onJoin.
type admission struct {
	host    *hostRole
	limiter joinLimiter
	// removalReasons records why players were kicked or timed out while loading, keyed by the hash of their secret. A
	// player who was disconnected at the time of the removal is told the reason when they try to rejoin.
	removalReasons *simplelru.LRU[string, *protocol.Refusal]
	// requiresAuth is true if this host or any earlier host of the session had an [Options.Auth].
	requiresAuth bool
	// draining is true once [Session.Drain] has been called.
	draining bool
	// arriving describes the player whose handshake is being handled. Returning sets it for the calls that follow.
	arriving *playerInfo
}

func newAdmission(host *hostRole) admission {
	options := &host.session.options
	removalReasons, _ := simplelru.NewLRU[string, *protocol.Refusal](MaxSlots, nil) // Only a size below 1 fails.
	return admission{
		host:           host,
		limiter:        newJoinLimiter(options.Profile.JoinLimit),
		removalReasons: removalReasons,
		requiresAuth:   options.Auth != nil,
	}
}

// inherit applies the old host's restrictions on joining, so that a change of host does not loosen them.
func (a *admission) inherit(state *migrationState) {
	a.requiresAuth = a.requiresAuth || state.RequiresAuth
	a.limiter = newJoinLimiter(state.JoinLimit)
}

// Knock refuses a connection from an address that has failed to join too often.
func (a *admission) Knock(address string) error {
	if a.limiter.IsBlocked(address, a.host.session.now) {
		const format = "there have been too many failed attempts from your address; wait %v"
		return refuse(protocol.RateLimited, format, a.limiter.limit.Every)
	}
	return nil
}

// Refused counts a wrong credential, an unknown secret or a malformed handshake against the sender's address.
func (a *admission) Refused(address string, reason *protocol.Refusal) {
	switch reason.Code {
	case protocol.Denied, protocol.Malformed, protocol.TooLarge, RejoinExpired:
		a.limiter.Charge(address, a.host.session.now)
	}
}

// Returning checks an applicant's hello. It returns the applicant's peer if they are already in the roster, and zero if
// they are a new player.
func (a *admission) Returning(applicant server.Applicant) (world.Peer, error) {
	// The limit on failed joins is checked a second time here. Otherwise an attacker could open many connections while
	// the address is still allowed, and then guess a password on all of them.
	if err := a.Knock(applicant.Address); err != nil {
		return 0, err
	}
	greeting, err := parseHello(applicant.Token)
	if err != nil {
		return 0, err
	}
	s := a.host.session
	if greeting.Polling {
		return 0, s.redirectToBestHost()
	}
	if refusal := s.repeatPreflight(greeting); refusal != nil {
		return 0, refusal
	}

	a.arriving = a.describeApplicant(greeting, applicant.Address)
	if a.host.provisional && greeting.Session == a.host.roster().ID {
		// The applicant holds a migration state of this session, which may be fresher than this machine's.
		s.guest.addProbe(a.arriving.standbyAddress)
	}
	return a.findPlace(greeting)
}

// describeApplicant returns what the host will know about the sender of a hello if the sender is let in.
func (a *admission) describeApplicant(greeting hello, remoteAddress string) *playerInfo {
	player := &playerInfo{
		SecretHash:    hashSecret(greeting.Secret),
		name:          greeting.Name,
		remoteAddress: remoteAddress,
		attempt:       greeting.Attempt,
		hasState:      greeting.HasState,
	}

	// Only a guest with the host's build can be a successor, since another build might simulate the world differently.
	s := a.host.session
	hostBuild := buildID{name: s.game.Manifest.Build, stamp: s.stamp}
	guestBuild := buildID{name: greeting.Manifest.Build, stamp: greeting.Stamp}
	if guestBuild.matches(hostBuild) {
		player.standbyAddress = verifiedStandbyAddress(greeting.Standby, remoteAddress)
	}
	return player
}

// findPlace looks up the arriving player by their secret, and returns their existing peer. It returns zero and no error
// for a new player, and an error if the connection must be refused.
func (a *admission) findPlace(greeting hello) (world.Peer, error) {
	for peer, player := range a.host.players {
		if player.SecretHash != a.arriving.SecretHash {
			continue
		}
		if greeting.Attempt.isSupersededBy(player.attempt) {
			return 0, refuse(TryAgain, "a later connection has overtaken this one")
		}
		return peer, nil
	}

	removalReason, wasRemoved := a.removalReasons.Get(a.arriving.SecretHash)
	switch {
	case wasRemoved:
		return 0, removalReason
	case a.host.provisional:
		return 0, refuse(TryAgain, "the session is changing its host")
	case greeting.Returning:
		return 0, refuse(RejoinExpired, "your place in the session has been given up")
	default:
		return 0, nil
	}
}

// admit decides whether a new player may join, and returns the player's name. It runs [Options.Auth] and then the
// game's own Admit. A name from Admit overrides a name from Auth.
func (a *admission) admit(applicant server.Applicant) (name string, err error) {
	s := a.host.session
	auth := s.options.Auth
	if a.draining {
		return "", refuse(Draining, "this server is about to stop, and takes no new players")
	}
	if a.requiresAuth && auth == nil {
		return "", refuse(Draining, "this session's new host cannot check who may join, and so takes nobody new")
	}

	greeting, _ := parseHello(applicant.Token) // Returning has already parsed this token without an error.
	player := a.arriving
	if auth != nil {
		request := Applicant{
			Name:       sanitizeName(greeting.Name),
			Credential: greeting.Credential,
			Address:    applicant.Address,
			Now:        s.clock.ToCaller(s.now),
		}
		returned := s.options.runCallback("Auth", func() { player.name, err = auth(request) })
		if !returned {
			return "", &protocol.Refusal{Code: protocol.Internal}
		}
	}
	player.name = sanitizeName(player.name)

	gameAdmit := a.host.gameConfig.Admit
	if err == nil && gameAdmit != nil {
		name, err = gameAdmit(server.Applicant{Token: greeting.Credential, Address: applicant.Address})
		player.name = cmp.Or(sanitizeName(name), player.name)
	}
	return player.name, err
}

// Returned marks a player who has rejoined as present, and records the details of their new connection.
func (a *admission) Returned(peer world.Peer) {
	h := a.host
	roster := h.roster()
	member := roster.Member(peer)
	member.Away = false
	// The player's game may have restarted, so the player must report again that they have loaded the scene.
	member.Loaded = !roster.hasScene()

	player := h.players[peer]
	player.standbyAddress = a.arriving.standbyAddress
	player.attempt = a.arriving.attempt
	player.presence = presence{heardTick: h.sampledTick}

	h.stateSender.playerReturned(peer, a.arriving.hasState)
	a.limiter.Forgive(a.arriving.remoteAddress)
}

// Hold reports whether a player whose connection has ended keeps their place, and if so marks the player as away. A
// provisional host, which is a guest that is about to take over, keeps every player's place.
func (a *admission) Hold(peer world.Peer, reason error) bool {
	mayRejoin := isLinkLost(reason) && a.host.session.options.RejoinWindow >= 0
	if !mayRejoin && !a.host.provisional {
		return false
	}
	a.host.markAway(peer)
	return true
}

// rememberRemoval records why a player left, if the player was kicked or took too long to load a scene.
func (a *admission) rememberRemoval(player *playerInfo, reason error) {
	refusal, ok := errors.AsType[*protocol.Refusal](reason)
	if ok && hasCode(refusal, protocol.Kicked, LoadTimedOut) {
		a.removalReasons.Add(player.SecretHash, refusal)
	}
}

// verifiedStandbyAddress returns the address at which a guest would host, or "" if the claimed address is malformed.
// The port and the certificate fingerprint come from the guest's claim. The host part comes from the guest's
// connection, so that a guest cannot send the other players to somebody else's machine.
func verifiedStandbyAddress(claimed, remoteAddress string) string {
	hostPort, fingerprint, hasFingerprint := strings.Cut(claimed, "#")
	_, port, err := net.SplitHostPort(hostPort)
	portIsDecimal := strings.Trim(port, "0123456789") == ""
	fingerprintIsHex := strings.Trim(fingerprint, "0123456789abcdef") == ""
	if err != nil || !portIsDecimal || !fingerprintIsHex {
		return ""
	}

	address := net.JoinHostPort(addresslimit.WithoutPort(remoteAddress), port)
	if hasFingerprint {
		address += "#" + fingerprint
	}
	return address
}

// sanitizeName makes a player's name safe to print and short enough for the roster.
func sanitizeName(name string) string {
	return message.Cut(strings.TrimSpace(message.Printable(name)), limits.MaxName)
}
