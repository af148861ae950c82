// Package roster lists the players in a game, and says which of them is at this machine.
package roster

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// Roster is one machine's list of the players in the game.
type Roster struct {
	// IsServer says that this machine is the authority: a server, a host or a single player.
	IsServer bool
	// Local is the player at this machine, or zero if there is none.
	Local protocol.Peer
	// Peers lists the players in rising order. A change makes a new slice and leaves the old one as it was,
	// because gameplay may be ranging over the old one.
	Peers []protocol.Peer
	// Names holds the name that each player was admitted with. Only a server fills it.
	Names map[protocol.Peer]string
}

// New returns a roster with no players.
func New(isServer bool) Roster {
	return Roster{IsServer: isServer, Names: map[protocol.Peer]string{}}
}

// Has reports whether a player is in the game.
func (r *Roster) Has(peer protocol.Peer) bool {
	_, found := slices.BinarySearch(r.Peers, peer)
	return found
}

// Add puts a player in the game, unless they are in it already.
func (r *Roster) Add(peer protocol.Peer) {
	if !r.Has(peer) {
		r.Peers = Toggled(r.Peers, []protocol.Peer{peer})
	}
}

// Remove takes a player out of the game, if they are in it. Their name is kept.
func (r *Roster) Remove(peer protocol.Peer) {
	if r.Has(peer) {
		r.Peers = Toggled(r.Peers, []protocol.Peer{peer})
	}
}

// Controls reports whether this machine makes the commands for an owner's entities.
// A player controls their own entities, and the server controls those that no player owns.
func (r *Roster) Controls(owner protocol.Peer) bool {
	if owner == 0 {
		return r.IsServer
	}
	return owner == r.Local
}

// Toggled returns the players who are in exactly one of two lists, in rising order. It never changes either list.
func Toggled(before, toggles []protocol.Peer) []protocol.Peer {
	if len(toggles) == 0 {
		return before
	}
	var after []protocol.Peer
	for _, peer := range slices.Sorted(slices.Values(slices.Concat(before, toggles))) {
		if last := len(after) - 1; last >= 0 && after[last] == peer {
			after = after[:last]
		} else {
			after = append(after, peer)
		}
	}
	return after
}
