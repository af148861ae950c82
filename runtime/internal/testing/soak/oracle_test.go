package soak

import (
	"math"
	"slices"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/world"
)

// scanLag is how many snapshots spatial interest may take to notice that an entity has moved out of range.
const scanLag = 4

// oracle knows every value that the server has held at a snapshot, and which peers were allowed to see that value.
// It works from the game's own rules and values, and shares no code with replication but the quantiser.
type oracle struct {
	// histories holds one history for each channel that the oracle checks.
	histories []history

	// Players write these four channels. The soak uses the histories to allow a player to hold what they wrote.
	token *channelHistory[Token, Token]
	board *channelHistory[Board, Board]
	lever *channelHistory[edges.Lever, edges.Lever]
	dial  *channelHistory[edges.Dial, edges.Dial]

	// [run.makeValuesUnsendable] looks up the last good values of these two channels.
	bag  *channelHistory[Bag, bagKey]
	hand *channelHistory[Hand, string]

	// snapshots counts the snapshots that have been recorded.
	snapshots int
	// viewpoints holds the positions of each peer's entities. A peer that no longer owns any keeps the last positions.
	viewpoints map[world.Peer][]Vec
	// lastInRange holds, for each view, the number of the last snapshot in which the entity was in the peer's range.
	lastInRange map[view]int
	// links holds each parent that each entity has had at a snapshot.
	links map[link]bool
}

func newOracle() *oracle {
	o := &oracle{viewpoints: map[world.Peer][]Vec{}, lastInRange: map[view]int{}, links: map[link]bool{}}
	addHistory(o, BodyChannel, BodyCodec, wholeValue)
	addHistory(o, UrgentChannel, UrgentCodec, wholeValue)
	addHistory(o, ClockChannel, ClockCodec, wholeValue)
	addHistory(o, RunnerChannel, RunnerCodec, wholeValue)
	o.hand = addHistory(o, HandChannel, HandCodec, func(v *Hand, _ bool) string { return string(v.Cards) })
	addHistory(o, ScoreChannel, ScoreCodec, func(v *Score, owner bool) Score {
		return Score{Points: v.Points, Secret: ifOwner(owner, v.Secret)}
	})
	o.bag = addHistory(o, BagChannel, BagCodec, func(v *Bag, owner bool) bagKey {
		return bagKey{itemCount: len(v.Items), coins: v.Coins, notes: ifOwner(owner, v.Notes)}
	})
	o.token = addHistory(o, TokenChannel, TokenCodec, wholeValue)
	o.board = addHistory(o, BoardChannel, BoardCodec, func(v *Board, owner bool) Board {
		return Board{Mark: v.Mark, Code: ifOwner(owner, v.Code)}
	})
	addHistory(o, edges.DossierChannel, edges.DossierCodec, wholeValue)
	addHistory(o, edges.SeatChannel, edges.SeatCodec, func(v *edges.Seat, owner bool) edges.Seat {
		return edges.Seat{Chips: v.Chips, Card: ifOwner(owner, v.Card)}
	})
	addHistory(o, edges.DiaryChannel, edges.DiaryCodec, func(v *edges.Diary, owner bool) edges.Diary {
		return edges.Diary{Title: v.Title, Entry: ifOwner(owner, v.Entry)}
	})
	addHistory(o, edges.RacerChannel, edges.RacerCodec, func(v *edges.Racer, owner bool) edges.Racer {
		return edges.Racer{X: v.X, Fuel: ifOwner(owner, v.Fuel)}
	})
	addHistory(o, edges.CrateChannel, edges.CrateCodec, wholeValue)
	addHistory(o, edges.CarChannel, edges.CarCodec, func(v *edges.Car, owner bool) edges.Car {
		return edges.Car{X: v.X, Honks: v.Honks, Plan: ifOwner(owner, v.Plan)}
	})
	addHistory(o, edges.WandChannel, edges.WandCodec, wandKey)
	addHistory(o, edges.SatchelChannel, edges.SatchelCodec, satchelKey)
	addHistory(o, edges.HoardChannel, edges.HoardCodec, hoardKey)
	addHistory(o, edges.CometChannel, edges.CometCodec, cometKey)
	addHistory(o, edges.TailChannel, edges.TailCodec, wholeValue)
	o.lever = addHistory(o, edges.LeverChannel, edges.LeverCodec, wholeValue)
	o.dial = addHistory(o, edges.DialChannel, edges.DialCodec, func(v *edges.Dial, owner bool) edges.Dial {
		return edges.Dial{Turn: v.Turn, Pin: ifOwner(owner, v.Pin)}
	})
	return o
}

// wholeValue is the key function of a channel that is comparable and has no owner-only field.
func wholeValue[T any](v *T, _ bool) T { return *v }

// ifOwner returns an owner-only field as a viewer sees it: unchanged for the owner, and zero for anyone else.
func ifOwner[T any](owner bool, field T) T {
	if owner {
		return field
	}
	var zero T
	return zero
}

// bagKey is a comparable form of a Bag. The soak's items are all zero, so their count identifies the list.
type bagKey struct {
	itemCount int
	coins     int32
	notes     string
}

// recordSnapshot records what the snapshot that is about to be taken may tell each peer.
func (o *oracle) recordSnapshot(r *run) {
	o.snapshots++
	for peer := range r.world.Peers() {
		o.recordRange(r, peer)
	}
	o.recordLinks(r)
	maySee := func(peer world.Peer, e world.Entity) bool {
		return r.rulesAllow(peer, e, func(top world.Entity) bool { return o.mayBeInRange(r, peer, top) })
	}
	for _, h := range o.histories {
		h.record(r, maySee)
	}
}

// recordFinalMessage allows players who are about to be kicked to see the world as it is now.
// The server sends them a final update, which may fall between two snapshots.
func (o *oracle) recordFinalMessage(r *run, kicked []*player) {
	o.recordLinks(r)
	maySee := func(peer world.Peer, e world.Entity) bool {
		isKicked := slices.ContainsFunc(kicked, func(p *player) bool { return p.peer() == peer })
		return isKicked && r.rulesAllow(peer, e, func(world.Entity) bool { return true })
	}
	for _, h := range o.histories {
		h.record(r, maySee)
	}
}

// rulesAllow reports whether a peer may see an entity. The function isInRange is asked about its topmost ancestor.
func (r *run) rulesAllow(peer world.Peer, e world.Entity, isInRange func(world.Entity) bool) bool {
	switch {
	case e.Owner() == peer:
		return true
	case !r.isRelevant(view{peer, e.ID()}):
		return false
	case e.Parent().Alive():
		return r.rulesAllow(peer, e.Parent(), isInRange)
	default:
		return isInRange(e)
	}
}

// recordRange updates a peer's viewpoints, and records which entities are in range of one of them.
func (o *oracle) recordRange(r *run, peer world.Peer) {
	// The extra 0.1 allows for the quantisation of positions.
	const maxDistance = interestRadius + interestMargin + 0.1

	var viewpoints []Vec
	for e := range r.world.Entities() {
		if body := BodyChannel.Get(topOf(e)); body != nil && e.Owner() == peer {
			viewpoints = append(viewpoints, body.Pos)
		}
	}
	if viewpoints != nil {
		o.viewpoints[peer] = viewpoints
	}
	for e, body := range BodyChannel.All(r.world) {
		for _, from := range o.viewpoints[peer] {
			if math.Hypot(float64(from.X-body.Pos.X), float64(from.Y-body.Pos.Y)) <= maxDistance {
				o.lastInRange[view{peer, e.ID()}] = o.snapshots
			}
		}
	}
}

// mayBeInRange reports whether spatial interest is allowed to show an entity to a peer in this snapshot.
func (o *oracle) mayBeInRange(r *run, peer world.Peer, e world.Entity) bool {
	if r.config.Interest.Radius == 0 || BodyChannel.Get(e) == nil {
		return true
	}
	last, ever := o.lastInRange[view{peer, e.ID()}]
	return ever && o.snapshots-last < scanLag
}

// inspect fails the match if a player holds a value that the player was never allowed to see.
func (o *oracle) inspect(r *run, p *player) {
	for _, h := range o.histories {
		h.inspect(r, p)
	}
	// The histories check the values that the server sent. A predicted value and a drawn value are further copies,
	// and both must lose their owner-only field when the player stops owning the entity.
	for e, racer := range edges.RacerChannel.All(p.World()) {
		drawn := edges.RacerChannel.View(e)
		hasSecret := racer.Fuel != 0 || (drawn != nil && drawn.Fuel != 0)
		if hasSecret && e.Owner() != p.peer() {
			r.failf("peer %d has %+v of %v and draws %+v, and the owner is %d", p.peer(), *racer, e, drawn, e.Owner())
		}
	}
	r.checkSatchels(p)
	o.checkLinks(r, p)
	for e, car := range edges.CarChannel.All(p.World()) {
		if car.Plan != 0 && e.Owner() != p.peer() {
			r.failf("peer %d has %+v of %v, and the owner is %d", p.peer(), *car, e, e.Owner())
		}
	}
}
