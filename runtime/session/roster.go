package session

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/world"
)

// MaxSlots is the most players in a session.
const MaxSlots = 1024

// maxAddress is the most bytes in an address. It equals the len tag of [Successor.Address].
const maxAddress = 400

// Roster is the state of the lobby, which the host replicates to every machine.
type Roster struct {
	// ID is a random identifier of the session. It stays the same when the host changes.
	ID string `net:"len=64"`
	// Name is the session's name, from [Options.Name].
	Name string `net:"len=64"`
	// MOTD is the message of the day, from [Options.MOTD].
	MOTD string `net:"len=1024"`
	// Host is the player whose machine runs the server, or zero on a dedicated server.
	Host world.Peer
	// Migrations counts how many times the host has changed.
	Migrations uint32
	// Slots is the most players that the session takes.
	Slots uint16
	// Scene is the name from the latest call of [Session.ChangeScene].
	Scene string `net:"len=1024"`
	// SceneNumber changes with every change of scene. It is zero until the first change.
	SceneNumber uint64
	// Loading is true while the game is paused because a player has yet to load the latest scene.
	Loading bool
	// Members lists the players in the order in which they joined, including players who are away.
	Members []Member `net:"len=1024"`
	// Successors lists the players who would take over from the host, in the order in which they would be tried.
	Successors []Successor `net:"len=8"`
}

// Member is one player's entry in the [Roster].
type Member struct {
	Peer world.Peer
	Name string `net:"len=64"`
	// Ready is what the player last passed to [Session.SetReady]. A change of scene clears it.
	Ready bool
	// Loaded is true once the player has loaded the roster's scene.
	Loaded bool
	// Away is true while the player has lost their connection and can still rejoin.
	Away bool
}

// Successor is a player who holds the whole state of the game, and so could take over as the host.
type Successor struct {
	Peer world.Peer
	// Address is where the player's machine would accept the other guests.
	Address string `net:"len=400"`
}

// Member returns a player's entry, or nil if the player is not in the roster.
func (r *Roster) Member(peer world.Peer) *Member {
	index := slices.IndexFunc(r.Members, func(m Member) bool { return m.Peer == peer })
	if index < 0 {
		return nil
	}
	return &r.Members[index]
}

// Present counts the players who are not away.
func (r *Roster) Present() (n int) {
	for _, member := range r.Members {
		if !member.Away {
			n++
		}
	}
	return n
}

// AllReady reports whether at least one player is present, and every present player is ready and has loaded the scene.
func (r *Roster) AllReady() bool {
	for _, member := range r.Members {
		canStart := member.Ready && member.Loaded
		if !member.Away && !canStart {
			return false
		}
	}
	return r.Present() > 0
}

// hasScene reports whether the host has ever changed the scene. Until then, players have nothing to load.
func (r *Roster) hasScene() bool { return r.SceneNumber != 0 }

func (r Roster) clone() Roster {
	r.Members = slices.Clone(r.Members)
	r.Successors = slices.Clone(r.Successors)
	return r
}
