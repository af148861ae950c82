package game

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// Dealer runs one game, from seating the players to storing the result. It runs on the server.
type Dealer struct {
	Ratings Ratings
	// Random shuffles the deck.
	Random *rand.Rand
	// Report receives the database's errors, which happen where no callback could return them.
	Report func(error)

	// seated lists the players whose ratings have been loaded, in the order of play.
	seated []world.Peer
	// leader is the index in seated of the player who leads the current trick.
	leader int
}

// Setup creates the table, and starts to answer Play requests.
func (d *Dealer) Setup(w *world.World) error {
	PlayRPC.Handle(w, func(call world.Call, play Play) (Played, error) {
		return Played{}, d.play(w, call.From, play.Card)
	})
	return TableChannel.Set(w.Root(), Table{})
}

// Join gives a player a seat, and looks their rating up.
func (d *Dealer) Join(w *world.World, player world.Peer) error {
	if TableChannel.Get(w.Root()).Phase != Waiting {
		return world.Refuse("this table has been dealt")
	}
	for _, seat := range SeatChannel.All(w) {
		if seat.Name == w.NameOf(player) {
			return world.Refuse("that name is at the table already")
		}
	}

	e, err := w.Spawn(player, SeatChannel.With(Seat{Name: w.NameOf(player)}))
	if err != nil {
		return err
	}
	d.loadRating(w, e)
	return nil
}

// Leave frees a seat. Leaving during play ends the game, and the player who left forfeits their tricks,
// unless they left because the server is closing.
func (d *Dealer) Leave(w *world.World, player world.Peer, reason error) {
	at := slices.Index(d.seated, player)
	if at < 0 {
		return
	}
	if TableChannel.Get(w.Root()).Phase == Playing {
		if !errors.Is(reason, protocol.ServerClosed) {
			_, seat := SeatChannel.OwnedBy(w, player)
			seat.Tricks = 0
		}
		d.finish(w)
	}
	d.seated = slices.Delete(d.seated, at, at+1)
}

// seat adds a player to the order of play, and deals once the table is full.
func (d *Dealer) seat(w *world.World, player world.Peer) {
	d.seated = append(d.seated, player)
	if len(d.seated) == Players {
		d.deal(w)
	}
}

// deal gives each player a sorted hand, and starts play.
func (d *Dealer) deal(w *world.World) {
	deck := d.Random.Perm(52)
	for i, player := range d.seated {
		_, seat := SeatChannel.OwnedBy(w, player)
		for _, card := range deck[i*HandSize : (i+1)*HandSize] {
			seat.Hand = append(seat.Hand, Card(card))
		}
		slices.Sort(seat.Hand)
		seat.Held = HandSize
	}
	*TableChannel.Get(w.Root()) = Table{Phase: Playing, Turn: d.seated[0]}
}

// Allowed returns the cards of a hand that may be played on a trick.
// A player who holds the suit of the trick's first card must play that suit. Otherwise any card is allowed.
func Allowed(hand, trick []Card) []Card {
	var following []Card
	for _, card := range hand {
		if len(trick) == 0 || card.Suit() == trick[0].Suit() {
			following = append(following, card)
		}
	}
	if len(following) == 0 {
		return hand
	}
	return following
}

// play moves a card from a player's hand to the table, or returns the rule that forbids the move.
func (d *Dealer) play(w *world.World, player world.Peer, card Card) error {
	table := TableChannel.Get(w.Root())
	_, seat := SeatChannel.OwnedBy(w, player)
	switch {
	case table.Phase != Playing || table.Turn != player:
		return world.Refuse("it is not your turn")
	case !slices.Contains(seat.Hand, card):
		return world.Refuse("you do not hold that card")
	case !slices.Contains(Allowed(seat.Hand, table.Trick), card):
		return world.Refuse("you must follow suit")
	}

	seat.Hand = slices.DeleteFunc(seat.Hand, func(c Card) bool { return c == card })
	seat.Held--
	table.Trick = append(table.Trick, card)
	if len(table.Trick) == Players {
		return d.awardTrick(w, table)
	}
	table.Turn = d.seated[(d.leader+len(table.Trick))%Players]
	return nil
}

// awardTrick gives a complete trick to the player of the highest card in the suit that was led. That player leads next.
func (d *Dealer) awardTrick(w *world.World, table *Table) error {
	trick := table.Trick
	highest := slices.Max(Allowed(trick, trick))
	d.leader = (d.leader + slices.Index(trick, highest)) % Players
	table.Trick = nil
	table.Turn = d.seated[d.leader]

	_, winner := SeatChannel.OwnedBy(w, table.Turn)
	err := TakenRPC.Broadcast(w, Taken{By: table.Turn, Trick: trick})
	winner.Tricks++
	if winner.Held == 0 {
		d.finish(w)
	}
	return err
}
