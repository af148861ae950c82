package server_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// hoardMatch is a match with one large Hoard, and one player who has it.
type hoardMatch struct {
	*Match
	random *rand.Rand
	player *client.Client
	chest  world.Entity
}

func newHoardMatch(t *testing.T, config server.Config) *hoardMatch {
	m := &hoardMatch{Match: NewEdgeMatch(t, config), random: rand.New(rand.NewPCG(1, 1))}
	m.chest = m.Spawn(world.Server, edges.HoardChannel.With(RandomHoard(m.random, 500)))
	m.player = m.Join(nettest.Link{Delay: 20 * time.Millisecond})
	m.Settle()
	return m
}

func (m *hoardMatch) hoard() *edges.Hoard { return edges.HoardChannel.Get(m.chest) }

// cost returns the bytes that a change adds to what the player receives.
func (m *hoardMatch) cost(change func()) int {
	measure := func() int {
		before := m.player.Stats().BytesReceived
		m.Net.Advance(3 * time.Second)
		return int(m.player.Stats().BytesReceived - before)
	}
	idle := measure()
	change()
	bytes := measure() - idle
	m.Settle()
	return bytes
}

func TestEachEditToACollectionCostsLittle(t *testing.T) {
	m := newHoardMatch(t, server.Config{})
	for i := range 150 {
		if bytes := m.cost(func() { EditHoard(m.random, m.hoard()) }); bytes > 56 {
			t.Fatalf("edit %d took %d bytes", i, bytes)
		}
	}
}

func TestRandomEditsArriveWholeAndInOrderUnderLoss(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 2))
		m := NewEdgeMatch(t, server.Config{Budget: []int{0, 1500}[seed%2]})
		var players []*client.Client
		for _, version := range []int{2, 2, 1} {
			players = append(players, m.DialWithWire(version, RoughLink(), client.Config{}))
			m.Await(players[len(players)-1], client.Connected)
		}
		chest := m.Spawn(PeerOf(players[0]), edges.HoardChannel.With(RandomHoard(random, 1<<random.IntN(8))))

		// held has the last tick on which the server had each value, as its owner and as others see it.
		held := map[string]world.Tick{}
		note := func() {
			v := *edges.HoardChannel.Get(chest)
			held[fmt.Sprint(v)] = m.World.Tick()
			v.Buried = nil
			held[fmt.Sprint(v)] = m.World.Tick()
		}
		note()
		m.Step = func() {
			for range random.IntN(3) {
				EditHoard(random, edges.HoardChannel.Get(chest))
			}
			note()
		}
		for _, p := range players {
			var previous string
			edges.HoardChannel.Watch(p.World(), func(e world.Entity, old, cur *edges.Hoard) {
				if _, wasHeld := held[fmt.Sprint(*cur)]; !wasHeld || cur.Buried != nil && e.Owner() != PeerOf(p) {
					t.Fatalf("seed %d: peer %d got a value that the server never had for it", seed, PeerOf(p))
				}
				if old != nil && fmt.Sprint(*old) != previous {
					t.Fatalf("seed %d: the old value is not the previous one", seed)
				}
				previous = fmt.Sprint(*cur)
			})
		}
		m.Net.Advance(3 * time.Second)
		m.Step = func() {}
		m.Settle()
	}
}

func TestAClientThatFallsBehindIsStillSentEdits(t *testing.T) {
	m := newHoardMatch(t, server.Config{Budget: 2000})
	// The story takes two seconds to send, and meanwhile the items change in every snapshot.
	bytes := m.cost(func() {
		for range 3500 {
			m.hoard().Story += string(rune('0' + m.random.IntN(70)))
		}
		until := m.World.Tick() + 60
		m.Step = func() {
			if m.World.Tick() < until {
				m.hoard().Items[7].ID++
			}
		}
	})
	if bytes > 3700 {
		t.Errorf("it took %d bytes", bytes)
	}
}

func TestSendingAnEntityAgainDoesNotSendItsCollectionsAgain(t *testing.T) {
	m := newHoardMatch(t, server.Config{})
	other := m.Join(nettest.Link{})
	for name, change := range map[string]func(){
		"a teleport":     m.chest.Teleport,
		"a new channel":  func() { m.Must(ScoreChannel.Set(m.chest, Score{})) },
		"another's gain": func() { m.Must(m.chest.SetOwner(PeerOf(other))) },
	} {
		bytes := m.cost(func() {
			change()
			m.hoard().Items[3].Count++
		})
		if bytes > 48 {
			t.Errorf("%s took %d bytes", name, bytes)
		}
	}
}

func TestAChannelThatIsReplacedOrShownAgainArrivesWhole(t *testing.T) {
	m := newHoardMatch(t, server.Config{})
	isShown := true
	m.Must(edges.ScrollChannel.ShowIf(m.World, func(world.Peer, world.Entity) bool { return isShown }))
	m.Must(edges.ScrollChannel.Set(m.chest, edges.Scroll{Text: "a first text, which is long enough to be edited"}))
	for _, change := range []func(){
		func() { isShown = false },
		func() { edges.ScrollChannel.Get(m.chest).Text += " while it is hidden" },
		func() { isShown = true },
		func() {
			m.Must(edges.HoardChannel.Remove(m.chest))
			m.Must(edges.HoardChannel.Set(m.chest, RandomHoard(m.random, 20)))
		},
		func() { m.Must(m.chest.SetOwner(PeerOf(m.player))) },
		func() { m.Must(m.chest.SetOwner(world.Server)) },
	} {
		change()
		m.Settle() // this compares the two worlds
	}
}

func TestEditsToHiddenCollectionsCostOtherPlayersNothing(t *testing.T) {
	m := newHoardMatch(t, server.Config{})
	edges.HoardChannel.Watch(m.player.World(), func(world.Entity, *edges.Hoard, *edges.Hoard) {
		t.Error("it was told")
	})
	if bytes := m.cost(func() { m.hoard().Buried = slices.Insert(m.hoard().Buried, 9, 1, 1<<30, 2<<20) }); bytes > 0 {
		t.Errorf("it took %d bytes", bytes)
	}
}

func TestEditsLeaveAloneWhatTheClientsGameHasKept(t *testing.T) {
	m := newHoardMatch(t, server.Config{})
	kept := edges.HoardChannel.Get(CopyOn(m.player, m.chest)).Items
	want := slices.Clone(kept)
	m.cost(func() { m.hoard().Items[1].Count++ })
	if d := cmp.Diff(want, kept); d != "" {
		t.Errorf("the edit changed a slice that the game had kept:\n%s", d)
	}

	// Nor does the game's scribbling change what the next edit applies to.
	clear(edges.HoardChannel.Get(CopyOn(m.player, m.chest)).Items)
	m.hoard().Items[2].Count++
	m.Settle()
}

func TestAFaultInAnIdleCollectionIsFoundAgain(t *testing.T) {
	m := newHoardMatch(t, server.Config{})
	m.hoard().Items[4].Name = strings.Repeat("x", 25)
	m.Net.Advance(time.Second)
	first := m.Server.Stats().Unsendable
	m.hoard().Gold++
	m.Net.Advance(time.Second)
	Expect(t, "the gold", ValueOn(m.Match, m.player, edges.HoardChannel, m.chest).Gold, 0)
	Expect(t, "it goes on counting", m.Server.Stats().Unsendable > first, true)
	Expect(t, "it was reported", len(m.TakeReports()) > 0, true)
	m.hoard().Items[4].Name = "short"
	m.Settle()
}

func TestIdleCollectionsAllocateNothing(t *testing.T) {
	m := NewEdgeMatch(t, server.Config{})
	chest := m.Spawn(world.Server, edges.HoardChannel.With(RandomHoard(rand.New(rand.NewPCG(1, 1)), 500)))
	snapshot := func() {
		edges.HoardChannel.Get(chest).Gold++
		for range 3 {
			m.Server.Tick()
		}
	}
	snapshot()
	snapshot()
	Expect(t, "allocations", testing.AllocsPerRun(20, snapshot), 0)
}

func TestOneClientsWriteReachesAnotherAsAnEdit(t *testing.T) {
	m := newHoardMatch(t, server.Config{})
	m.Must(edges.ScrollChannel.ShowIf(m.World, func(world.Peer, world.Entity) bool { return true }))
	m.Must(edges.ScrollChannel.Set(m.chest, edges.Scroll{Text: m.hoard().Story}))
	writer := m.Join(nettest.Link{})
	m.Settle()
	bytes := m.cost(func() {
		scroll := edges.ScrollChannel.Get(CopyOn(writer, m.chest))
		scroll.Text = scroll.Text[:200] + "inserted" + scroll.Text[200:]
	})
	if bytes > 36 {
		t.Errorf("it took %d bytes", bytes)
	}
}
