package world_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestSeveralEditsToAListInOneTickArriveAsOneChange(t *testing.T) {
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server, BagChannel.With(Bag{Items: []int32{1, 2, 3}}))
	clients := []*client.Client{m.Join(RoughLink()), m.Join(RoughLink())}
	want := []int32{0, 1, 2, 4}
	BagChannel.Watch(clients[0].World(), func(_ world.Entity, _, cur *Bag) {
		if !slices.Equal(cur.Items, want) {
			t.Errorf("saw the list %v", cur.Items)
		}
	})
	bag := BagChannel.Get(e)
	bag.Items = slices.Insert(append(bag.Items[:2], 4), 0, 0)
	m.Net.Advance(3 * time.Second)
	for _, c := range append(clients, m.Join(RoughLink())) {
		if got := ValueOn(m, c, BagChannel, e).Items; !slices.Equal(got, want) {
			t.Errorf("peer %d has %v", PeerOf(c), got)
		}
	}
}

func TestBadValuesAreReportedAndTheLastGoodOneStays(t *testing.T) {
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server,
		BodyChannel.With(Body{}),
		BagChannel.With(Bag{Items: []int32{1}}),
		BadgeChannel.With(Badge{Number: 5}),
	)
	c := m.Join(nettest.Link{})
	BodyChannel.Get(e).Pos.Y = 5000
	*BagChannel.Get(e) = Bag{Items: make([]int32, 2001), Coins: 1}
	BadgeChannel.Get(e).Number = 6
	m.Net.Advance(5 * time.Second)

	Expect(t, "Y", ValueOn(m, c, BodyChannel, e).Pos.Y, 1000)
	Expect(t, "the server's own Y", BodyChannel.Get(e).Pos.Y, 5000)
	Expect(t, "bag", fmt.Sprint(ValueOn(m, c, BagChannel, e)), "{[1] 0 }")
	Expect(t, "badge", ValueOn(m, c, BadgeChannel, e).Number+BadgeChannel.Get(e).Number, 10)
	errs := m.TakeReports()
	if len(errs) != 3 {
		t.Fatalf("want each of three faults reported once, got: %v", errs)
	}
	ExpectError(t, "the badge", errs[0], protocol.ReadOnly)
	ExpectError(t, "the bag", errs[1], wire.ErrTooLong)
	if !strings.Contains(errs[2].Error(), "channel body of entity 2: Pos.Y: out of range") {
		t.Errorf("the body is reported as: %v", errs[2])
	}
	BagChannel.Get(e).Items = nil
	m.Settle()
	m.TakeReports()
}

func TestIntervalSpacesChanges(t *testing.T) {
	m := NewMatch(t, server.Config{})
	e := m.Spawn(world.Server, ClockChannel.With(Clock{}))
	m.Step = func() { ClockChannel.Get(e).Tick++ }
	c := m.Join(nettest.Link{})
	changes := 0
	ClockChannel.Watch(c.World(), func(_ world.Entity, old, cur *Clock) {
		changes++
		Expect(t, "ticks between changes", cur.Tick-old.Tick, 30)
	})
	m.Net.Advance(5*time.Second + SnapshotInterval)
	Expect(t, "changes", changes, 10)
}

// serverWith returns a server whose protocol holds one hand-made channel or RPC.
func serverWith(t *testing.T, member world.Member) *server.Server {
	t.Helper()
	identity := protocol.Package{Name: "handmade", Hashes: []uint64{1}}
	s, err := server.New(world.NewProtocol(identity, member), server.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAMarshallerMaySetItsOwnChannel(t *testing.T) {
	// The wrapped Pack stands for a MarshalBinary method that calls back into the world.
	layout := *edges.ParcelCodec.(*wire.Layout[edges.Parcel])
	pack := layout.Pack
	var afterPack func()
	layout.Pack = func(p *wire.Packer, s *wire.State, v *edges.Parcel) {
		pack(p, s, v)
		if run := afterPack; run != nil {
			afterPack = nil
			run()
		}
	}
	parcels := world.NewChannel("parcel", protocol.Policy{Reliable: true}, &layout)
	w := serverWith(t, parcels).World()
	e, err := w.Spawn(world.Server)
	ExpectError(t, "Spawn", err, nil)

	afterPack = func() {
		ExpectError(t, "the inner Set", parcels.Set(w.Root(), edges.Parcel{Content: edges.Fragile{N: 2}}), nil)
	}
	ExpectError(t, "the outer Set", parcels.Set(e, edges.Parcel{Content: edges.Fragile{N: 1}}), nil)
	Expect(t, "the inner value", parcels.Get(w.Root()).Content.N, 2)
	Expect(t, "the outer value", parcels.Get(e).Content.N, 1)
}
