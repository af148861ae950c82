package recording_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// recordHoard records five seconds in which a Hoard is edited on every tick, beside a Comet. It checks that the
// recording prints, and that it plays back to the same values. It returns the recording's size.
func recordHoard(t *testing.T, start edges.Hoard, edit func(*edges.Hoard)) int {
	m := harness.NewEdgeMatch(t, server.Config{})
	e := m.Spawn(world.Server, edges.HoardChannel.With(start), edges.CometChannel.With(edges.Comet{}))
	c := m.Dial(nettest.Link{Delay: 20 * ms, Loss: 0.1}, client.Config{})
	var file bytes.Buffer
	recorder, err := recording.Start(c.World(), &file)
	must(t, err)
	m.Step = func() {
		edit(edges.HoardChannel.Get(e))
		*edges.CometChannel.Get(e) = harness.CometAt(1, float64(m.World.Tick())/60)
	}
	m.Net.Advance(5 * time.Second)
	m.Step = func() {}
	m.Settle()
	must(t, recorder.Close())

	recorded := open(t, file.Bytes())
	must(t, recorded.WriteJSON(io.Discard))
	play, err := recorded.Play(harness.ProtocolWithEdges(), client.Config{OnError: func(err error) { t.Error(err) }})
	must(t, err)
	for err == nil {
		err = play.Advance(snapshotInterval)
	}
	harness.ExpectError(t, "the end", err, io.EOF)
	played := harness.CopyOn(play.Client(), e)
	same(t, "the hoard", edges.HoardChannel.Get(played), edges.HoardChannel.Get(harness.CopyOn(c, e)))
	same(t, "the comet", edges.CometChannel.Get(played), edges.CometChannel.Get(harness.CopyOn(c, e)))
	return file.Len()
}

func TestARecordingStoresEditsAndNotWholeCollections(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	still := recordHoard(t, harness.RandomHoard(random, 500), func(*edges.Hoard) {})
	edited := recordHoard(t, harness.RandomHoard(random, 500), func(h *edges.Hoard) { harness.EditHoard(random, h) })
	if perEdit := (edited - still) / (5 * 60); perEdit > 40 {
		t.Errorf("each edit took %d bytes of the file", perEdit)
	}
}

func TestAFileThatIsAllRunsStaysWithinTheReadersLimits(t *testing.T) {
	recordHoard(t, edges.Hoard{Tiles: make([]uint8, 65536)}, func(h *edges.Hoard) { h.Tiles[0]++ })
}

func TestAPlaybackFollowsAWritableChannelWhoseCollectionWasNotSent(t *testing.T) {
	cases := map[string]struct {
		cards          []uint8
		isOwnedAtSpawn bool
	}{
		"it was hidden":   {cards: []uint8{7}},
		"it was too long": {cards: make([]uint8, 5), isOwnedAtSpawn: true},
	}
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			m := harness.NewEdgeMatch(t, server.Config{})
			c := m.Join(nettest.Link{})
			var file bytes.Buffer
			recorder, err := recording.Start(c.World(), &file)
			must(t, err)
			e := m.Spawn(world.Server, edges.StakeChannel.With(edges.Stake{}))
			edges.StakeChannel.Get(e).Cards = test.cards
			if !test.isOwnedAtSpawn {
				m.Net.Advance(time.Second)
			}
			must(t, e.SetOwner(harness.PeerOf(c)))
			m.Net.Advance(time.Second)
			same(t, "the server's cards, which the client has not written", edges.StakeChannel.Get(e).Cards, test.cards)
			if test.isOwnedAtSpawn {
				harness.ExpectError(t, "the report", errors.Join(m.TakeReports()...), wire.ErrTooLong)
			}
			want := edges.Stake{Cards: []uint8{1, 2}, Bet: 5}
			*edges.StakeChannel.Get(e) = want
			m.Settle()
			must(t, recorder.Close())

			play, err := open(t, file.Bytes()).Play(harness.ProtocolWithEdges(), client.Config{})
			for err == nil {
				err = play.Advance(snapshotInterval)
			}
			harness.ExpectError(t, "the end", err, io.EOF)
			same(t, "the stake", *edges.StakeChannel.Get(harness.CopyOn(play.Client(), e)), want)
		})
	}
}
