package server_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// cardsSeen collects every Card that a client is ever told of.
func cardsSeen(w *world.World) map[int32]bool {
	cards := map[int32]bool{}
	edges.SeatChannel.Watch(w, func(_ world.Entity, _, cur *edges.Seat) {
		if cur != nil {
			cards[cur.Card] = true
		}
	})
	return cards
}

func TestANewOwnerGetsTheLiveValueOfAChannelWithAnInterval(t *testing.T) {
	m := NewEdgeMatch(t, server.Config{})
	ann := m.Join(SteadyLink())
	bob := m.Join(SteadyLink())
	cards := cardsSeen(bob.World())
	e := m.Spawn(PeerOf(ann),
		edges.SeatChannel.With(edges.Seat{Card: 51}),
		edges.DiaryChannel.With(edges.Diary{Entry: "Ann's"}),
	)
	m.Net.Advance(2 * SnapshotInterval)
	edges.SeatChannel.Get(e).Card = 7
	edges.DiaryChannel.Get(e).Entry = "Bob's"
	m.Must(e.SetOwner(PeerOf(bob)))
	m.Must(m.Net.Until(time.Second, func() bool { return CopyOn(bob, e).Owner() == PeerOf(bob) }))
	Expect(t, "the diary", ValueOn(m, bob, edges.DiaryChannel, e).Entry, "Bob's")
	Expect(t, "the card", ValueOn(m, bob, edges.SeatChannel, e).Card, 7)

	m.Settle()
	Expect(t, "Ann's card was seen", cards[51], false)
	Expect(t, "what Ann keeps", ValueOn(m, ann, edges.SeatChannel, e).Card, 0)
}

func TestANewViewerGetsTheCurrentValueAndOthersKeepTheirInterval(t *testing.T) {
	var shown bool
	var veteran *client.Client
	rule := func(viewer world.Peer, _ world.Entity) bool { return shown || viewer == PeerOf(veteran) }
	always := func(world.Peer, world.Entity) bool { return true }
	for name, rules := range map[string]struct {
		entity  func(world.Peer, world.Entity) bool
		channel func(world.Peer, world.Entity) bool
	}{
		"Relevance": {entity: rule, channel: always},
		"ShowIf":    {channel: rule},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewEdgeMatch(t, server.Config{Relevance: rules.entity})
			m.Must(edges.DossierChannel.ShowIf(m.World, rules.channel))
			veteran = m.Join(nettest.Link{})
			newcomer := m.Join(nettest.Link{})
			e := m.Spawn(world.Server, edges.DossierChannel.With(edges.Dossier{}), BodyChannel.With(Body{}))
			changes, sightings := 0, 0
			edges.DossierChannel.Watch(veteran.World(), func(_ world.Entity, _, _ *edges.Dossier) { changes++ })
			edges.DossierChannel.Watch(newcomer.World(), func(_ world.Entity, _, cur *edges.Dossier) {
				if cur != nil && cur.Code < 0 {
					t.Errorf("the newcomer got %d, which the server held only while it was hidden", cur.Code)
				}
				sightings++
			})
			m.Step = func() {
				tick := int32(m.World.Tick())
				shown = tick/9%2 == 0
				BodyChannel.Get(e).Yaw++
				edges.DossierChannel.Get(e).Code = tick
				if !shown {
					edges.DossierChannel.Get(e).Code = -tick
				}
			}
			m.Net.Advance(10 * time.Second)
			if changes > 41 || sightings < 60 {
				t.Errorf("in 40 intervals one client heard of %d changes, and the other of %d", changes, sightings)
			}
			m.Settle()
		})
	}
}

func TestALastGoodValueStaysHiddenFromANewViewer(t *testing.T) {
	shown := false
	m := NewMatch(t, server.Config{})
	m.Must(HandChannel.ShowIf(m.World, func(world.Peer, world.Entity) bool { return shown }))
	c := m.Join(SteadyLink())
	e := m.Spawn(world.Server,
		BagChannel.With(Bag{Coins: 3, Notes: "secret"}),
		HandChannel.With(Hand{Cards: []uint8{9}}),
	)
	m.Settle()
	*BagChannel.Get(e) = Bag{Items: make([]int32, 2001)}
	HandChannel.Get(e).Cards = make([]uint8, 1025)
	shown = true
	m.Must(e.SetOwner(PeerOf(c)))
	m.Settle()
	Expect(t, "the public field", ValueOn(m, c, BagChannel, e).Coins, 3)
	Expect(t, "the owner's field", ValueOn(m, c, BagChannel, e).Notes, "")
	Expect(t, "the filtered cards", len(ValueOn(m, c, HandChannel, e).Cards), 0)
	Expect(t, "faults reported", len(m.TakeReports()), 2)

	// These values equal the last good ones, so the server sees no change. The new owner must still be sent them.
	*BagChannel.Get(e) = Bag{Coins: 3, Notes: "secret"}
	*HandChannel.Get(e) = Hand{Cards: []uint8{9}}
	m.Settle()
	Expect(t, "once it can travel", ValueOn(m, c, BagChannel, e).Notes, "secret")
}

func TestAPredictionLosesItsOwnerFieldsWithTheEntity(t *testing.T) {
	m := NewEdgeMatch(t, server.Config{})
	c := m.Dial(SteadyLink(), client.Config{Step: func(*world.World) {}})
	m.Await(c, client.Connected)
	e := m.Spawn(PeerOf(c), edges.RacerChannel.With(edges.Racer{X: 1.25, Fuel: 40}))
	m.Must(e.PredictForAll(true))
	m.Net.Advance(time.Second)
	Expect(t, "predicted", CopyOn(c, e).Predicted(), true)
	m.Must(e.SetOwner(world.Server))
	m.Must(m.Net.Until(time.Second, func() bool { return CopyOn(c, e).Owner() == world.Server }))
	for range 30 {
		Expect(t, "the value", ValueOn(m, c, edges.RacerChannel, e), edges.Racer{X: 1.25})
		Expect(t, "what is drawn", *edges.RacerChannel.View(CopyOn(c, e)), edges.Racer{X: 1.25})
		m.Net.Advance(SnapshotInterval)
	}
}

func TestAViewerKeepsTheLastGoodValueThatItHad(t *testing.T) {
	m := NewMatch(t, server.Config{})
	m.Must(HandChannel.ShowIf(m.World, func(world.Peer, world.Entity) bool { return true }))
	e := m.Spawn(world.Server, HandChannel.With(Hand{Cards: []uint8{1, 2}}))
	c := m.Join(SteadyLink())
	HandChannel.Get(e).Cards = make([]uint8, 1025)
	m.Must(BadgeChannel.Set(e, Badge{}))
	m.Settle()
	Expect(t, "cards after another channel is added", len(ValueOn(m, c, HandChannel, e).Cards), 2)
	m.TakeReports()
}
