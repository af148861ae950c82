package session

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// These are the defaults of Slots, RejoinWindow, LoadTimeout and Silence in [Options].
const (
	defaultSlots        = 8
	defaultRejoinWindow = time.Minute
	defaultLoadTimeout  = 2 * time.Minute
	defaultSilence      = 4 * time.Second
)

// maxCredential is the most bytes in [Options.Credential].
const maxCredential = 4096

// Game describes a game to [Host] and [Join], in both its server and its client role.
//
// Three packages have a Game struct. Start with launch.Game, which runs a plain server and client from command-line
// flags. Use session.Game when the game needs a lobby, rejoining or host migration. Use dedicated.Game as well to run
// a session on a server that an operator configures with a settings file.
type Game struct {
	// Protocol is the game's generated protocol. The session adds its own messages to it.
	Protocol *world.Protocol
	// Manifest describes this copy of the game, and is compared with the manifest at the other end of a connection.
	Manifest Manifest
	// Server returns the config for a new server. It is called on every machine that hosts or tries to take over as
	// the host, so the configs that it returns should share no state.
	//
	// The session treats three fields specially. MaxPeers is the default of [Options.Slots]. Restore can hold a saved
	// match, which [Host] resumes and a guest that takes over ignores. Door is ignored, and [Options.OnError] is told
	// if it is set.
	Server func(s *Session) server.Config
	// Client is the config for a player who is not the host. Its Token is the default of [Options.Credential], and its
	// Timeout is the default of [Options.Silence].
	Client client.Config
	// Compatible is an optional check of the two manifests. It runs after the built-in checks, first on the guest and
	// again on the host. An error refuses the player, who is shown the error's text. A [*protocol.Refusal] keeps its
	// code, and any other error gets the code [BuildVersionMismatch].
	Compatible func(host, guest Manifest) error
}

// protocol returns the game's protocol together with the session's own messages.
func (g Game) protocol() *world.Protocol { return world.Compose(g.Protocol, Protocol) }

// Network is how a machine reaches other machines. Package direct implements a real network, and package nettest a
// simulated one.
type Network interface {
	// Listen returns a listener and its address. The address starts with "host:port", which any text may follow.
	// A session calls Listen at most once.
	Listen() (transport.Listener, string, error)
	// Dial returns a dialer for an address that Listen returned on another machine.
	Dial(address string) transport.Dialer
}

// Options holds one machine's settings. Only Network is required.
//
// A panic in any of the callbacks is reported to OnError, and the session continues.
type Options struct {
	// Network is how this machine listens and dials.
	Network Network
	// PlayerName is the name that this machine's player asks for. It has at most 64 bytes.
	PlayerName string
	// Credential is the password or ticket to join with.
	Credential string
	// Secret is the result of an earlier [Session.Secret]. It lets a restarted game rejoin as the same player.
	Secret string
	// WantProfile, if set, is a profile ID. Joining fails if the session has a different profile.
	WantProfile string

	// The fields from Name to Hears are for hosting. A successor that takes over keeps the session's name, message,
	// profile and slots, and uses its own Auth, Hears and durations. If the session had an Auth and the successor has
	// none, the successor admits no new players.

	// Name is the session's name, which players see in the token and the roster.
	Name string
	// MOTD is the message of the day, which players see in the roster.
	MOTD string
	// Profile is the kind of session. The default is [FreeHost]. A profile with no ID gets the ID "custom".
	Profile Profile
	// Slots is the most players, including a listen host's own player and players who are away. The default is the
	// server's MaxPeers, or 8 if MaxPeers is not set.
	Slots int
	// Auth decides who may join. The default admits anyone. See [Auth] for how it relates to the server's Admit.
	Auth Auth
	// RejoinWindow is how long the host keeps the place of a player who has lost their connection, and how long that
	// player tries to reconnect. The default is a minute. If it is negative, no place is kept.
	RejoinWindow time.Duration
	// LoadTimeout is how long a player may take to load a scene while the others wait. The default is two minutes.
	LoadTimeout time.Duration
	// Hears reports whether the speaker's voice is relayed to the listener. If Hears is nil, no voice is relayed.
	Hears func(w *world.World, speaker, listener world.Peer) bool

	// Migration lets the session continue under a new host when the host is lost. The host must set it, and so must
	// each guest that is to be a successor. Successors are sent the whole state of the game, including hidden state,
	// and every player learns the successors' addresses.
	Migration bool
	// TakeOverAlone lets a successor become the host even if no other guest has connected to it. This applies if the
	// successor is the last player left, or if every successor has already tried and failed to gather a majority. The
	// risk is a split game, because a successor on its own cannot tell the host's death from the loss of its own link.
	TakeOverAlone bool
	// Silence is how long the machine at the other end of a connection may send nothing. After that time a guest treats
	// the host as lost, and a host marks the guest as away. The default is 4 seconds.
	Silence time.Duration

	// OnScene is called with the name of each new scene. The game must call [Session.SceneLoaded] once it has loaded
	// that scene. If OnScene is nil, every scene counts as loaded at once. A change of host can undo a recent change of
	// scene. OnScene is then called with the earlier scene's name, which is empty if there was no earlier scene.
	OnScene func(name string)
	// OnVoice is called with each voice frame that the host relays to this machine's player.
	OnVoice func(Voice)
	// OnBecameHost runs on the machine that takes over, before play resumes. Use it to rebuild any state that only the
	// old host held.
	OnBecameHost func(w *world.World)
	// OnHostChanged runs on every machine when play resumes under a new host. The address is that of the new host,
	// and is empty on the new host itself.
	OnHostChanged func(address string)
	// OnError receives errors that do not end the session. The default logs them with [slog].
	OnError func(error)
}

// resolveSlots returns the most players that the session takes, given the server config's MaxPeers, which is zero if it
// is not set.
func (o *Options) resolveSlots(maxPeers int) int {
	if maxPeers != 0 && maxPeers < o.Slots {
		o.report(fmt.Errorf("the session has %d Slots, which override the server's MaxPeers of %d", o.Slots, maxPeers))
	}
	return cmp.Or(o.Slots, min(maxPeers, MaxSlots), defaultSlots)
}

func (o *Options) setDefaults() {
	o.Profile = cmp.Or(o.Profile, FreeHost())
	o.Profile.ID = cmp.Or(o.Profile.ID, "custom") // A token is invalid without a profile ID.
	o.RejoinWindow = cmp.Or(o.RejoinWindow, defaultRejoinWindow)
	o.LoadTimeout = cmp.Or(o.LoadTimeout, defaultLoadTimeout)
	o.Silence = cmp.Or(o.Silence, defaultSilence)
	if o.OnError == nil {
		o.OnError = logError
	}
}

func (o *Options) validate() error {
	switch {
	case o.Network == nil:
		return errors.New("the options have no Network")
	case o.Slots < 0 || o.Slots > MaxSlots:
		return fmt.Errorf("there are %d Slots; there must be from 1 to %d", o.Slots, MaxSlots)
	case len(o.Name) > limits.MaxName || len(o.PlayerName) > limits.MaxName:
		return fmt.Errorf("a name may have at most %d bytes", limits.MaxName)
	case len(o.MOTD) > limits.MaxText:
		return fmt.Errorf("the MOTD has %d bytes; the limit is %d", len(o.MOTD), limits.MaxText)
	case len(o.Credential) > maxCredential:
		return fmt.Errorf("the Credential has %d bytes; the limit is %d", len(o.Credential), maxCredential)
	case o.Secret != "" && len(o.Secret) != secretLength:
		return errors.New("the Secret is not one that a session gave")
	case o.LoadTimeout < 0 || o.Silence < 0 || o.Profile.JoinLimit.Every < 0:
		return errors.New("LoadTimeout, Silence and the profile's JoinLimit.Every cannot be negative")
	case o.Migration && (o.Profile.Topology != ListenHost || o.RejoinWindow < 0):
		return errors.New("migration is for a listen host that lets players rejoin")
	default:
		return nil
	}
}
