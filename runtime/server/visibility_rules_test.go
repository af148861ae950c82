package server_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAListEditedWhileHiddenAppearsOnceAndCurrent(t *testing.T) {
	for _, by := range []string{"ShowIf", "Relevance"} {
		shown := false
		relevance := func(world.Peer, world.Entity) bool { return shown || by == "ShowIf" }
		m := NewMatch(t, server.Config{Relevance: relevance})
		m.Must(HandChannel.ShowIf(m.World, func(world.Peer, world.Entity) bool { return shown || by == "Relevance" }))
		e := m.Spawn(world.Server, HandChannel.With(Hand{}))
		c := m.Join(RoughLink())
		var log []string
		HandChannel.Watch(c.World(), func(_ world.Entity, old, cur *Hand) { log = append(log, fmt.Sprint(old, cur)) })
		for card := range uint8(3) {
			HandChannel.Get(e).Cards = append(HandChannel.Get(e).Cards, card)
			m.Net.Advance(time.Second)
		}
		shown = true
		m.Net.Advance(3 * time.Second)
		held := CopyOn(c, e)
		shown = false
		m.Net.Advance(3 * time.Second)
		Expect(t, by, fmt.Sprint(log), "[<nil> &{[0 1 2]} &{[0 1 2]} <nil>]")
		shown = true
		m.Settle()
		Expect(t, "a handle from before it was hidden lives", held.Alive(), by == "ShowIf")
	}
}

// The test plays two matches that differ only in what is hidden from one client.
// That client must receive the same bytes in both matches.
func TestNothingHiddenReachesAnotherClient(t *testing.T) {
	t.Setenv(nettest.SeedVariable, "")
	const marker = "MARKER-7f3a"
	run := func(secret uint64) (toOwner, toOther []byte) {
		var unseen world.Entity
		m := NewMatch(t, server.Config{Relevance: func(_ world.Peer, e world.Entity) bool { return e != unseen }})
		m.Must(HandChannel.ShowIf(m.World, func(viewer world.Peer, e world.Entity) bool { return viewer == e.Owner() }))
		// The owner's perfect link draws no random numbers, so the other client loses the same packets in both matches.
		owner := m.Join(nettest.Link{})
		other := m.Join(RoughLink())
		m.Net.Intercept(func(p *nettest.Packet) bool {
			if !p.ToServer && p.Client == owner {
				toOwner = append(toOwner, p.Data...)
			} else if !p.ToServer {
				toOther = append(toOther, p.Data...)
			}
			return true
		})
		e := m.Spawn(PeerOf(owner), ScoreChannel.With(Score{}), BagChannel.With(Bag{}), HandChannel.With(Hand{}))
		unseen = m.Spawn(PeerOf(owner), LoadoutChannel.With(Loadout{}))
		m.Step = func() {
			tick := uint64(m.World.Tick())
			text := fmt.Sprint(marker, secret*tick)
			*ScoreChannel.Get(e) = Score{Points: int64(tick / 20), Secret: secret * tick}
			*BagChannel.Get(e) = Bag{Coins: int32(tick / 30), Notes: text}
			HandChannel.Get(e).Cards = []byte(text)
			LoadoutChannel.Get(unseen).Name = text
			m.Must(TellRPC.SendAbout(unseen, Tell{Text: text}))
		}
		TellRPC.Handle(owner.World(), func(world.Call, Tell) {})
		m.Net.Advance(5 * time.Second)
		Expect(t, "the other's state", other.State(), client.Connected)
		return toOwner, toOther
	}
	toOwner, first := run(0)
	_, second := run(0x5ec2e7)
	Expect(t, "the owner got the marker", bytes.Contains(toOwner, []byte(marker)), true)
	if bytes.Contains(first, []byte(marker)) || !bytes.Equal(first, second) {
		t.Errorf("the other client got %d and %d bytes; the marker is at %d",
			len(first), len(second), bytes.Index(first, []byte(marker)))
	}
}

func TestReliableChangesInOneTickArriveAtomically(t *testing.T) {
	m := NewMatch(t, server.Config{Budget: 600})
	m.Must(HandChannel.ShowIf(m.World, func(world.Peer, world.Entity) bool { return true }))
	deck := m.Spawn(world.Server, BagChannel.With(Bag{Items: UpTo(200)}))
	player := m.Spawn(world.Server, HandChannel.With(Hand{}))
	c := m.Join(RoughLink())
	checks := 0
	check := func() {
		cards := slices.Clone(ValueOn(m, c, BagChannel, deck).Items)
		for _, card := range ValueOn(m, c, HandChannel, player).Cards {
			cards = append(cards, int32(card))
		}
		checks++
		if !slices.Equal(slices.Sorted(slices.Values(cards)), UpTo(200)) {
			t.Fatalf("the client has the cards %v", cards)
		}
	}
	BagChannel.Watch(c.World(), func(world.Entity, *Bag, *Bag) { check() })
	HandChannel.Watch(c.World(), func(world.Entity, *Hand, *Hand) { check() })
	m.Step = func() {
		bag := BagChannel.Get(deck)
		hand := HandChannel.Get(player)
		if len(bag.Items) > 0 && m.World.Tick()%5 == 0 {
			hand.Cards = append(hand.Cards, uint8(bag.Items[0]))
			bag.Items = bag.Items[1:]
		}
	}
	m.Net.Advance(20 * time.Second)
	if checks < 20 {
		t.Errorf("only %d checks", checks)
	}
}

func TestAVisibilityRuleCannotChangeTheWorld(t *testing.T) {
	var err error
	m := NewMatch(t, server.Config{Relevance: func(_ world.Peer, e world.Entity) bool {
		err = e.Despawn()
		return true
	}})
	m.Spawn(world.Server)
	m.Join(nettest.Link{})
	ExpectError(t, "Despawn", err, world.ErrSealed)
}
