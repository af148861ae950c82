package nettest_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func (m *match) meterASecond() (traffic server.Traffic) {
	stop := m.server.Meter(func(t server.Traffic) { traffic = t })
	defer stop()
	m.Advance(time.Second)
	return traffic
}

func sum(bits map[string]uint64, prefix string) (total uint64) {
	for name, n := range bits {
		if strings.HasPrefix(name, prefix) {
			total += n
		}
	}
	return total
}

func TestBitsGoToTheFieldThatChanged(t *testing.T) {
	m := newMatch(t, server.Config{})
	m.join(nettest.Link{})
	m.join(nettest.Link{})
	e := m.spawn(world.Server, ScoreChannel.With(Score{}))
	m.step = func() { ScoreChannel.Get(e).Points++ }
	m.Advance(time.Second)
	got := m.meterASecond()
	// Each of 40 records has four bits for which fields changed, and seven for a change of 3.
	if diff := cmp.Diff(map[string]uint64{"Score.Points": 40 * 9, "Score.Mood": 40, "Score.Target": 40}, got.Fields); diff != "" {
		t.Error(diff)
	}
	expect(t, "for the channel", got.Channels["score"], 40*11)
	expect(t, "for the entity, to one client", got.Entities[e.ID()], 20*11)
	expect(t, "snapshots", got.Snapshots, 20)
}

func TestEveryKindOfTrafficIsAttributed(t *testing.T) {
	k := newTrack(t, rough())
	AskRPC.Handle(k.world, func(world.Call, Ask) (Answer, error) { return Answer{N: 1}, nil })
	TellRPC.Handle(k.client.World(), func(world.Call, Tell) {})
	FlashRPC.Handle(k.client.World(), func(world.Call, Flash) {})
	k.pad.X = 1
	k.spawn(peerOf(k.client), BagChannel.With(Bag{Items: make([]int32, 2000), Notes: "private"}), BoardChannel.With(Board{Mark: 5}))
	k.must(TellRPC.Broadcast(k.world, Tell{Text: strings.Repeat("x", 3000)}))
	k.must(FlashRPC.Broadcast(k.world, Flash{N: 1000}))
	AskRPC.Call(k.client.World(), Ask{})
	before := k.server.Stats().BytesSent
	got := k.meterASecond()
	expect(t, "bytes", got.Bytes, k.server.Stats().BytesSent-before)
	expect(t, "the RPCs", strings.Join(slices.Sorted(maps.Keys(got.RPCs)), " "), "Ask Flash Tell")
	expect(t, "what came in", strings.Join(slices.Sorted(maps.Keys(got.Received)), " "), "Ask command:testgame.Pad")
	expect(t, "reliable events", got.ReliableEvents, 2)
	expect(t, "the bag's fields", sum(got.Fields, "Bag."), got.Channels["bag"])
	expect(t, "the runner's fields", sum(got.Fields, "Runner."), got.Channels["runner"])
	if got.Fields["Tell.Text"]/8 < 3000 || got.Fields["Runner.Speed"] < 10*32 || got.Fields["Answer.N"] == 0 || got.Fields["Board.Mark"] == 0 {
		t.Errorf("fields: %v", got.Fields)
	}
	if named := (sum(got.Channels, "") + sum(got.RPCs, "")) / 8; named > got.Bytes || named < got.Bytes*9/10 {
		t.Errorf("%d of %d bytes are attributed", named, got.Bytes)
	}
}

func TestAnOverrunIsReportedByName(t *testing.T) {
	for want, targets := range map[string]server.Targets{
		"bytes a second for entity 2, against 50":           {EntityBytes: 50},
		"bytes a second for the game (most in Urgent.Noise": {GameBytes: 500},
		"20 snapshots a second, against 10":                 {Snapshots: 10},
		"60 reliable events a second (most in Tell":         {ReliableEvents: 30},
		"": {EntityBytes: 1000, GameBytes: 1000, Snapshots: 20, ReliableEvents: 60},
	} {
		m := newMatch(t, server.Config{Targets: targets})
		e := m.spawn(world.Server, UrgentChannel.With(Urgent{}))
		m.dial(nettest.Link{}, client.Config{Setup: func(w *world.World) error { TellRPC.Handle(w, func(world.Call, Tell) {}); return nil }})
		m.step = func() {
			for i := range UrgentChannel.Get(e).Noise {
				UrgentChannel.Get(e).Noise[i] += 1 << 28
			}
			m.must(TellRPC.Broadcast(m.world, Tell{}))
		}
		m.Advance(15 * time.Second)
		reports := m.reported()
		if want == "" {
			expect(t, "reports within the targets", len(reports), 0)
			continue
		}
		if len(reports) != 2 || !strings.Contains(reports[1].Error(), want) {
			t.Fatalf("got %v, want two of %q", reports, want)
		}
		expectError(t, "the report", reports[1], server.ErrOverTarget)
	}
}
