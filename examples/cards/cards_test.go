package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/examples/cards/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect fails the test unless got contains want.
func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

// table is a game between three clients on a bad network.
type table struct {
	t       *testing.T
	network *nettest.Net
	server  *server.Server
	db      *slowDatabase
	// players is in the order of joining, so players[0] is peer 1.
	players []*client.Client
	// reports holds the errors that the dealer has reported.
	reports []error
}

// atTable deals a game, and runs a test on it. Each database query takes the given delay.
// The test runs in a synctest bubble, so that the delay takes no real time.
func atTable(t *testing.T, delay time.Duration, test func(*table)) {
	synctest.Test(t, func(t *testing.T) {
		tb := &table{t: t, db: &slowDatabase{delay: delay, ratings: map[string]int32{"Ann": 100}}}
		dealer := &game.Dealer{
			Ratings: tb.db,
			Random:  rand.New(rand.NewPCG(1, 1)),
			Report:  func(err error) { tb.reports = append(tb.reports, err) },
		}
		var err error
		tb.server, err = server.New(game.Protocol, serverConfig(dealer))
		must(t, err)
		defer func() { must(t, tb.server.Close()) }()

		tb.network = nettest.ForTest(t, tb.server, 1)
		for _, name := range []string{"Ann", "Bob", "Cy"} {
			tb.players = append(tb.players, tb.join(name))
		}
		tb.await(game.Playing)
		test(tb)
	})
}

// join connects a client, and waits until the server has admitted it or turned it away.
func (tb *table) join(name string) *client.Client {
	c, err := client.New(game.Protocol, client.Config{Token: name, Setup: screen{io.Discard}.setup})
	must(tb.t, err)
	tb.network.Join(c, nettest.Link{Delay: 50 * time.Millisecond, Loss: 0.2})
	must(tb.t, tb.network.Until(time.Minute, func() bool { return c.State() >= client.Connected }))
	return c
}

func (tb *table) state() *game.Table { return game.TableChannel.Get(tb.server.World().Root()) }

// await waits until the server reaches a phase and every client has caught up.
func (tb *table) await(phase game.Phase) {
	must(tb.t, tb.network.Until(time.Minute, func() bool { return tb.state().Phase == phase }))
	must(tb.t, tb.network.Settle())
}

// seats returns every seat as one world knows it.
func seats(w *world.World) (all []game.Seat) {
	for _, seat := range game.SeatChannel.All(w) {
		all = append(all, *seat)
	}
	return all
}

// play has a client ask to play a card, and returns the server's refusal, if any.
func (tb *table) play(c *client.Client, card game.Card) error {
	asked := game.PlayRPC.Call(c.World(), game.Play{Card: card})
	must(tb.t, tb.network.Until(time.Minute, asked.Done))
	must(tb.t, tb.network.Settle())
	_, err := asked.Result()
	return err
}

// playTurns plays a number of cards as bots would, and checks the hands before each card.
func (tb *table) playTurns(cards int) {
	for range cards {
		tb.checkHandsAreHidden()
		c := tb.players[tb.state().Turn-1]
		card, _ := chooseCard(c.World())
		must(tb.t, tb.play(c, card))
	}
}

// checkHandsAreHidden checks that each player knows their own hand, and only the size of the other hands.
func (tb *table) checkHandsAreHidden() {
	onServer := seats(tb.server.World())
	for i, c := range tb.players {
		for j, seat := range seats(c.World()) {
			var visible []game.Card
			if i == j {
				visible = onServer[j].Hand
			}
			if !slices.Equal(seat.Hand, visible) || int(seat.Held) != len(onServer[j].Hand) {
				tb.t.Fatalf("player %d has seat %d as %v, and the server as %v", i, j, seat, onServer[j])
			}
		}
	}
}

func TestAWholeGameKeepsHandsHiddenAndStoresItsResult(t *testing.T) {
	atTable(t, time.Second, func(tb *table) {
		tb.playTurns(game.Players * game.HandSize)
		tb.await(game.Over)
		var tricks int32
		for _, seat := range seats(tb.players[1].World()) {
			tricks += int32(seat.Tricks)
			expect(tb.t, "a stored rating", fmt.Sprint(tb.db.ratings), fmt.Sprintf("%s:%d", seat.Name, seat.Rating))
		}
		points := tb.db.ratings["Ann"] + tb.db.ratings["Bob"] + tb.db.ratings["Cy"]
		expect(tb.t, "tricks, points and reports", fmt.Sprint(tricks, points, tb.reports), "5 105 []")
	})
}

func TestTheHighestCardOfTheSuitThatWasLedTakesTheTrick(t *testing.T) {
	atTable(t, 0, func(tb *table) {
		const twoOfClubs, aceOfClubs, aceOfSpades = 0, 12, 51
		hands := [][]game.Card{{twoOfClubs, 1}, {aceOfClubs, 50}, {aceOfSpades, 49}}
		for e, seat := range game.SeatChannel.All(tb.server.World()) {
			seat.Hand = hands[e.Owner()-1]
		}
		ann, bob, cy := tb.players[0], tb.players[1], tb.players[2]
		expect(tb.t, "out of turn", fmt.Sprint(tb.play(bob, aceOfClubs)), "it is not your turn")
		expect(tb.t, "another's card", fmt.Sprint(tb.play(ann, aceOfClubs)), "you do not hold that card")
		if err := tb.play(ann, 52); !errors.Is(err, protocol.Invalid) || !strings.Contains(err.Error(), "[0, 51]") {
			tb.t.Errorf("card 52 must be refused, and not clamped to 51: %v", err)
		}
		must(tb.t, tb.play(ann, twoOfClubs))
		expect(tb.t, "another suit", fmt.Sprint(tb.play(bob, 50)), "you must follow suit")
		must(tb.t, errors.Join(tb.play(bob, aceOfClubs), tb.play(cy, aceOfSpades)))
		bobsTricks := seats(cy.World())[1].Tricks
		expect(tb.t, "the next to lead, and their tricks", fmt.Sprint(tb.state().Turn, bobsTricks), "2 1")
	})
}

func TestLeavingForfeitsAndNobodyTakesTheSeat(t *testing.T) {
	atTable(t, time.Second, func(tb *table) {
		tb.playTurns(game.Players)
		winner := tb.players[tb.state().Turn-1]
		tb.network.Drop(winner)
		tb.await(game.Over)
		expect(tb.t, "the ratings", fmt.Sprint(tb.db.ratings), "map[Ann:100 Bob:0 Cy:0]")
		for name, want := range map[string]string{"Di": "has been dealt", "<b>": "letters and digits"} {
			late := tb.join(name)
			tb.network.Advance(5 * time.Second)
			expect(tb.t, name, fmt.Sprint(late.Err()), want)
		}
	})
}

func TestAServerThatClosesWaitsForTheSave(t *testing.T) {
	atTable(t, 4*time.Second, func(tb *table) {
		tb.playTurns(2 * game.Players)
		kept := seats(tb.server.World())
		must(tb.t, tb.server.Close())
		want := fmt.Sprintf("Ann:%d Bob:%d Cy:%d", 100+kept[0].Tricks, kept[1].Tricks, kept[2].Tricks)
		expect(tb.t, "the ratings", fmt.Sprint(tb.db.ratings), want)
	})
}

func TestADatabaseThatHangsDoesNotStopTheGame(t *testing.T) {
	atTable(t, time.Hour, func(tb *table) {
		tb.playTurns(game.Players * game.HandSize)
		tb.await(game.Over)
		// Three lookups and one save have timed out.
		saveTimedOut := errors.Is(tb.reports[3], protocol.TimedOut)
		expect(tb.t, "the last report", fmt.Sprint(len(tb.reports), saveTimedOut), "4 true")
		expect(tb.t, "a rating that was not stored", fmt.Sprint(seats(tb.players[0].World())[0].Rating), "0")
	})
}

func TestAGameOverQUICIsReplayedWordForWord(t *testing.T) {
	var live, replayed strings.Builder
	opts := options{Bots: 3, Bind: "127.0.0.1", Record: filepath.Join(t.TempDir(), "game")}
	must(t, host(t.Context(), opts, &live))
	must(t, replay(opts.Record, &replayed))
	_, played, _ := strings.Cut(live.String(), "\n")
	if strings.Count(played, " takes ") != game.HandSize || replayed.String() != played {
		t.Errorf("live:\n%s\nreplayed:\n%s", played, &replayed)
	}
}
