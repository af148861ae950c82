package zone

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	v0 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v0"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// goldenJournal returns the entries of the first zone's journal in golden/zones.
func goldenJournal(f *testing.F) [][]byte {
	var entries [][]byte
	files, _ := filepath.Glob("../../golden/zones/0-*")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		entries = append(entries, data)
	}
	return entries
}

// FuzzJournal checks that a journal of two entries is imported either whole or not at all.
func FuzzJournal(f *testing.F) {
	golden := goldenJournal(f)
	for _, entry := range golden[1:] {
		f.Add(golden[0], entry)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		stored, err := replayJournal([]broker.Entry{{Value: first}, {Value: second}})
		if err != nil {
			return
		}
		r, game := newDetachedRegion(t, v0.Protocol)
		if _, err := r.transfer.importAll(stored.contents()...); err != nil {
			for e := range r.core.Entities() {
				if e.ID() != hooks.RootID {
					t.Fatalf("entity %d was left behind by %v", e.ID(), err)
				}
			}
		}
		game.Tick()
	})
}

// FuzzWhatIsSaid checks that no message makes a decoder panic, and that a redirect survives a round trip.
func FuzzWhatIsSaid(f *testing.F) {
	f.Add(encode(record.MessageCodec, record.Message{Parcel: &record.Parcel{}, Eyes: []record.Eye{{}}}))
	f.Add(encode(record.DirectionsCodec, record.Directions{Places: []record.Place{{Address: "a"}}}))
	f.Add(encode(record.AnswerCodec, record.Answer{Grant: &record.Grant{}}))
	f.Add([]byte(`1 2 "a:1" "ticket"`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = record.Decode(record.MessageCodec, data)
		_, _ = record.Decode(record.DirectionsCodec, data)
		_, _ = record.Decode(record.AnswerCodec, data)
		_, _ = record.Decode(record.ApplicationCodec, data)
		_, _ = record.Decode(record.RumourCodec, data)
		_, _ = record.Decode(record.LeaseCodec, data)
		_, _ = record.Decode(record.WorldCodec, data)
		_, _ = message.ParseRouted(message.Frame{Payload: data})
		place, ticket, err := parseRedirect(string(data))
		if err != nil {
			return
		}
		placeAgain, ticketAgain, err := parseRedirect(redirect(place, ticket).Reason)
		if err != nil || placeAgain != place || ticketAgain != ticket {
			t.Errorf("%+v, %q was read again as %+v, %q, %v", place, ticket, placeAgain, ticketAgain, err)
		}
	})
}
