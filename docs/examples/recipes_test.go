package examples

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func Example_turnBased() {
	deal := func(w *world.World, player world.Peer) error {
		_, err := w.Spawn(player, SeatChannel.With(Seat{CardCount: 2, Hand: []uint8{7, 30}}))
		return err
	}
	s, c, network := connect(server.Config{OnJoin: deal}, client.Config{})
	PlayCardRPC.Handle(s.World(), func(call world.Call, play PlayCard) (Played, error) {
		_, seat := SeatChannel.OwnedBy(s.World(), call.From)
		at := slices.Index(seat.Hand, play.Card)
		if at < 0 {
			return Played{}, world.Refuse("you do not hold that card")
		}
		seat.Hand = slices.Delete(seat.Hand, at, at+1)
		seat.CardCount--
		return Played{CardsLeft: seat.CardCount}, nil
	})

	for range 2 {
		PlayCardRPC.Call(c.World(), PlayCard{Card: 7}).Then(func(played Played, err error) {
			fmt.Println(played.CardsLeft, err)
		})
	}
	network.Advance(time.Second)
	// Output:
	// 1 <nil>
	// 0 examples.PlayCard: REFUSED: you do not hold that card
}

func Example_ownStorage() {
	s, err := server.New(Protocol, server.Config{})
	check(err)
	heroes := map[string]Hero{"ada": {Score: 7}} // the game's own storage
	mirror := world.NewMirror[string](s.World())

	// Do this after each fixed step of the game.
	check(mirror.Sync(maps.Keys(heroes)))
	check(world.Copy(mirror, HeroChannel, maps.All(heroes)))
	s.Tick()

	fmt.Println(HeroChannel.Get(mirror.Entity("ada")).Score)
	// Output: 7
}
