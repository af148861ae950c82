package zone

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// departurePhase is how far a hand-off from this zone has got. The phases are in order.
type departurePhase uint8

const (
	// recording means that the sender is writing the start of the hand-off to its journal. After a crash, that entry
	// stops the zone's next server from keeping entities that the receiver may already have.
	recording departurePhase = iota
	// asking means that the sender is asking the receiver to agree on a tick.
	asking
	// agreed means that the receiver has promised to pause after a certain tick until the entities arrive.
	agreed
	// released means that the party has left this zone, and that the receiver's receipt has not come yet.
	released
	// closing means that the sender is writing the outcome, completed or cancelled, to its journal.
	closing
)

// departure is one hand-off from this zone to another zone.
type departure struct {
	// party is empty for a hand-off that was resumed from the journal.
	party party
	// parcel is what the receiver gets. Its state is exported when the hand-off begins, and again at the release.
	parcel record.Parcel
	phase  departurePhase
	// agreedTick is the last tick in which this zone simulates the departing entities. It is set when the phase becomes
	// agreed.
	agreedTick world.Tick
	// notice is how many ticks ahead the sender proposes to hand off. It grows each time that an agreed tick is missed.
	notice world.Tick
	// resends spaces out the repetitions of the current phase's message.
	resends throttle
	// firstDeliveredAt is when the parcel was first sent, or zero before that.
	firstDeliveredAt time.Time
	// viewers lists the players who saw any of the departing entities when those left this zone.
	viewers []world.Peer
	// leadViewers lists the players who saw the entity that crossed the border when it left this zone.
	leadViewers []world.Peer
}

// isStillHere reports whether the hand-off is being arranged, so that this zone still simulates the party.
func (d *departure) isStillHere() bool { return d.phase < released }

// affectedPlayers returns the players who need a connection to the receiving zone: the players whose home moves, and
// the owners of the entities. The result is a new slice.
func (d *departure) affectedPlayers() []world.Peer {
	var players []world.Peer
	for _, p := range d.parcel.Players {
		players = append(players, p.Peer)
	}
	// A hand-off that was resumed from the journal knows only the owner of the entity that crossed the border.
	for _, owner := range append([]world.Peer{d.parcel.Owner}, d.party.owners...) {
		if owner != world.Server && !slices.Contains(players, owner) {
			players = append(players, owner)
		}
	}
	return players
}

func (d *departure) affects(peer world.Peer) bool { return slices.Contains(d.affectedPlayers(), peer) }

// askAgain gives up the agreed tick, and makes the sender propose a new tick that is further ahead.
func (d *departure) askAgain() {
	d.phase = asking
	d.notice = min(2*d.notice+1, maxNotice)
	d.resends.reset()
}
