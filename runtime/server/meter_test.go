package server_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// meterASecond plays for one second, and returns the traffic that the server's meter reports for it.
func meterASecond(m *Match) (traffic server.Traffic) {
	stop := m.Server.Meter(func(t server.Traffic) { traffic = t })
	defer stop()
	m.Net.Advance(time.Second)
	return traffic
}

// sumBits adds up the counts whose names start with the prefix.
func sumBits(bits map[string]uint64, prefix string) (total uint64) {
	for name, n := range bits {
		if strings.HasPrefix(name, prefix) {
			total += n
		}
	}
	return total
}

func TestBitsGoToTheFieldThatChanged(t *testing.T) {
	m := NewMatch(t, server.Config{})
	m.Join(nettest.Link{})
	m.Join(nettest.Link{})
	e := m.Spawn(world.Server, ScoreChannel.With(Score{}))
	m.Step = func() { ScoreChannel.Get(e).Points++ }
	m.Net.Advance(time.Second)
	got := meterASecond(m)
	// Two clients get 20 records each. A record spends four bits on saying which fields changed,
	// and seven bits on the change of Points by 3.
	want := map[string]uint64{"Score.Points": 40 * 9, "Score.Mood": 40, "Score.Target": 40}
	if diff := cmp.Diff(want, got.Fields); diff != "" {
		t.Error(diff)
	}
	Expect(t, "for the channel", got.Channels["score"], 40*11)
	Expect(t, "for the entity, to one client", got.Entities[e.ID()], 20*11)
	Expect(t, "snapshots", got.Snapshots, 20)
}

func TestEveryKindOfTrafficIsAttributed(t *testing.T) {
	track := NewTrack(t, RoughLink())
	AskRPC.Handle(track.World, func(world.Call, Ask) (Answer, error) { return Answer{N: 1}, nil })
	TellRPC.Handle(track.Client.World(), func(world.Call, Tell) {})
	FlashRPC.Handle(track.Client.World(), func(world.Call, Flash) {})
	track.Pad.X = 1
	track.Spawn(PeerOf(track.Client),
		BagChannel.With(Bag{Items: make([]int32, 2000), Notes: "private"}),
		BoardChannel.With(Board{Mark: 5}),
	)
	track.Must(TellRPC.Broadcast(track.World, Tell{Text: strings.Repeat("x", 3000)}))
	track.Must(FlashRPC.Broadcast(track.World, Flash{N: 1000}))
	AskRPC.Call(track.Client.World(), Ask{})
	before := track.Server.Stats().BytesSent
	got := meterASecond(track.Match)
	Expect(t, "bytes", got.Bytes, track.Server.Stats().BytesSent-before)
	Expect(t, "the RPCs", strings.Join(slices.Sorted(maps.Keys(got.RPCs)), " "), "Ask Flash Tell")
	Expect(t, "what came in", strings.Join(slices.Sorted(maps.Keys(got.Received)), " "), "Ask command:testgame.Pad")
	Expect(t, "reliable events", got.ReliableEvents, 2)
	Expect(t, "the bag's fields", sumBits(got.Fields, "Bag."), got.Channels["bag"])
	Expect(t, "the runner's fields", sumBits(got.Fields, "Runner."), got.Channels["runner"])
	for field, least := range map[string]uint64{
		"Tell.Text":  3000 * 8,
		"Runner.X":   20 * 20,
		"Answer.N":   1,
		"Board.Mark": 1,
	} {
		if got.Fields[field] < least {
			t.Errorf("%s has fewer than %d bits in %v", field, least, got.Fields)
		}
	}
	if named := (sumBits(got.Channels, "") + sumBits(got.RPCs, "")) / 8; named > got.Bytes || named < got.Bytes*9/10 {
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
		m := NewMatch(t, server.Config{Targets: targets})
		e := m.Spawn(world.Server, UrgentChannel.With(Urgent{}))
		m.Dial(nettest.Link{}, client.Config{Setup: func(w *world.World) error {
			TellRPC.Handle(w, func(world.Call, Tell) {})
			return nil
		}})
		m.Step = func() {
			for i := range UrgentChannel.Get(e).Noise {
				UrgentChannel.Get(e).Noise[i] += 1 << 28
			}
			m.Must(TellRPC.Broadcast(m.World, Tell{}))
		}
		m.Net.Advance(15 * time.Second)
		reports := m.TakeReports()
		if want == "" {
			Expect(t, "reports within the targets", len(reports), 0)
			continue
		}
		if len(reports) != 2 || !strings.Contains(reports[1].Error(), want) {
			t.Fatalf("got %v, want two of %q", reports, want)
		}
		ExpectError(t, "the report", reports[1], server.ErrOverTarget)
	}
}
