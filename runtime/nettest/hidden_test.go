package nettest_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAListEditedWhileHiddenAppearsOnceAndCurrent(t *testing.T) {
	for _, by := range []string{"ShowIf", "Relevance"} {
		shown := false
		m := newMatch(t, server.Config{Relevance: func(world.Peer, world.Entity) bool { return shown || by == "ShowIf" }})
		m.must(HandChannel.ShowIf(m.world, func(world.Peer, world.Entity) bool { return shown || by == "Relevance" }))
		e := m.spawn(world.Server, HandChannel.With(Hand{}))
		c := m.join(rough())
		var log []string
		HandChannel.Watch(c.World(), func(_ world.Entity, old, cur *Hand) { log = append(log, fmt.Sprint(old, cur)) })
		for card := range uint8(3) {
			HandChannel.Get(e).Cards = append(HandChannel.Get(e).Cards, card)
			m.Advance(time.Second)
		}
		shown = true
		m.Advance(3 * time.Second)
		held := on(c, e)
		shown = false
		m.Advance(3 * time.Second)
		expect(t, by, fmt.Sprint(log), "[<nil> &{[0 1 2]} &{[0 1 2]} <nil>]")
		shown = true
		m.settle()
		expect(t, "a handle from before it was hidden lives", held.Alive(), by == "ShowIf")
	}
}

// Two matches differ only in what is hidden from one client, which must get the same bytes in both.
func TestNothingHiddenReachesAnotherClient(t *testing.T) {
	t.Setenv(nettest.SeedVariable, "")
	const marker = "MARKER-7f3a"
	run := func(secret uint64) (toOwner, toOther []byte) {
		var unseen world.Entity
		m := newMatch(t, server.Config{Relevance: func(_ world.Peer, e world.Entity) bool { return e != unseen }})
		m.must(HandChannel.ShowIf(m.world, func(viewer world.Peer, e world.Entity) bool { return viewer == e.Owner() }))
		// The owner's link draws no random numbers, so the other's luck is the same in both.
		owner, other := m.join(nettest.Link{}), m.join(rough())
		m.Intercept(func(p *nettest.Packet) bool {
			if !p.ToServer && p.Client == owner {
				toOwner = append(toOwner, p.Data...)
			} else if !p.ToServer {
				toOther = append(toOther, p.Data...)
			}
			return true
		})
		e := m.spawn(peerOf(owner), ScoreChannel.With(Score{}), BagChannel.With(Bag{}), HandChannel.With(Hand{}))
		unseen = m.spawn(peerOf(owner), LoadoutChannel.With(Loadout{}))
		m.step = func() {
			tick := uint64(m.world.Tick())
			text := fmt.Sprint(marker, secret*tick)
			*ScoreChannel.Get(e), *BagChannel.Get(e) = Score{Points: int64(tick / 20), Secret: secret * tick}, Bag{Coins: int32(tick / 30), Notes: text}
			HandChannel.Get(e).Cards, LoadoutChannel.Get(unseen).Name = []byte(text), text
			m.must(TellRPC.SendAbout(unseen, Tell{Text: text}))
		}
		TellRPC.Handle(owner.World(), func(world.Call, Tell) {})
		m.Advance(5 * time.Second)
		expect(t, "the other's state", other.State(), client.Connected)
		return toOwner, toOther
	}
	toOwner, first := run(0)
	_, second := run(0x5ec2e7)
	if !bytes.Contains(toOwner, []byte(marker)) || bytes.Contains(first, []byte(marker)) || !bytes.Equal(first, second) {
		t.Errorf("the other client got %d and %d bytes; the marker is at %d", len(first), len(second), bytes.Index(first, []byte(marker)))
	}
}

func TestACardIsAlwaysInExactlyOnePlace(t *testing.T) {
	m := newMatch(t, server.Config{Budget: 600})
	m.must(HandChannel.ShowIf(m.world, func(world.Peer, world.Entity) bool { return true }))
	deck := m.spawn(world.Server, BagChannel.With(Bag{Items: upTo(200)}))
	player := m.spawn(world.Server, HandChannel.With(Hand{}))
	c, checks := m.join(rough()), 0
	check := func() {
		cards := slices.Clone(seen(m, c, BagChannel, deck).Items)
		for _, card := range seen(m, c, HandChannel, player).Cards {
			cards = append(cards, int32(card))
		}
		if checks++; !slices.Equal(slices.Sorted(slices.Values(cards)), upTo(200)) {
			t.Fatalf("the client has the cards %v", cards)
		}
	}
	BagChannel.Watch(c.World(), func(world.Entity, *Bag, *Bag) { check() })
	HandChannel.Watch(c.World(), func(world.Entity, *Hand, *Hand) { check() })
	m.step = func() {
		if bag, hand := BagChannel.Get(deck), HandChannel.Get(player); len(bag.Items) > 0 && m.world.Tick()%5 == 0 {
			bag.Items, hand.Cards = bag.Items[1:], append(hand.Cards, uint8(bag.Items[0]))
		}
	}
	m.Advance(20 * time.Second)
	if checks < 20 {
		t.Errorf("only %d checks", checks)
	}
}

func TestAVisibilityRuleCannotChangeTheWorld(t *testing.T) {
	var err error
	m := newMatch(t, server.Config{Relevance: func(_ world.Peer, e world.Entity) bool { err = e.Despawn(); return true }})
	m.spawn(world.Server)
	m.join(nettest.Link{})
	expectError(t, "Despawn", err, world.ErrSealed)
}
