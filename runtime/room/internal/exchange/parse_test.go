package exchange

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// bodyOf returns the one message in a stream's bytes.
func bodyOf(t *testing.T, stream []byte, limit int) []byte {
	t.Helper()
	var inbox message.Inbox
	inbox.Feed(stream)
	body, err := inbox.Next(limit)
	if body == nil || len(inbox.Unparsed()) > 0 {
		t.Fatalf("the stream is not one message: %v", err)
	}
	return body
}

func TestTheLargestPageFitsInAReply(t *testing.T) {
	// JSON writes each of these characters in six bytes.
	worst := Info{Kind: strings.Repeat("<", 64), Name: strings.Repeat("<", 64), ID: strings.Repeat("A", maxWord)}
	worst.Metadata = map[string]string{}
	for i := range maxMetadataEntries {
		worst.Metadata[string(rune('A'+i))] = strings.Repeat("<", maxMetadataBytes/maxMetadataEntries-1)
	}
	want := Reply{Page: &Page{}}
	for range MaxPage {
		want.Page.Rooms = append(want.Page.Rooms, worst)
	}
	got, err := ParseReply(bodyOf(t, Append(nil, want), MaxReply))
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("got %v, and (-want +got):\n%s", err, diff)
	}
}

func FuzzParseRequest(f *testing.F) {
	f.Add([]byte(`{"rooms":1,"op":"create","ticket":"0123456789abcdef","name":"a\u0007","metadata":{"k":"v\n"}}`))
	f.Add([]byte(`{"rooms":1,"op":"queue","ticket":"0123456789abcdef","rating":1e9,"partySize":1}`))
	f.Add([]byte(`{"rooms":2}`))
	f.Add([]byte("netgen\x02"))
	f.Fuzz(func(t *testing.T, data []byte) {
		request, err := ParseRequest(data)
		if err != nil {
			if _, isRefusal := errors.AsType[*protocol.Refusal](err); !isRefusal {
				t.Fatalf("%v is no refusal", err)
			}
			return
		}
		again, err := ParseRequest(bodyOf(t, Append(nil, request), MaxRequest))
		if diff := cmp.Diff(request, again); diff != "" || err != nil {
			t.Errorf("a second reading gave %v, and (-first +second):\n%s", err, diff)
		}
		if shown := request.Player + request.Name; shown != message.Printable(shown) {
			t.Errorf("%q is not printable", shown)
		}
	})
}

func FuzzParseReply(f *testing.F) {
	f.Add([]byte(`{"others":["a","b","c","d"],"entered":{"id":"\u001b[2J","metadata":{"\n":""}}}`))
	f.Add([]byte(MovedReason(Location{Address: "a:1", Proof: "p"})))
	f.Fuzz(func(t *testing.T, data []byte) {
		if to, ok := ParseMovedReason(string(data)); ok {
			if again, _ := ParseMovedReason(MovedReason(to)); again != to {
				t.Errorf("%+v comes back as %+v", to, again)
			}
		}
		reply, err := ParseReply(data)
		if err == nil && len(reply.Others) > MaxOthers {
			t.Errorf("there are %d other addresses", len(reply.Others))
		}
		room := reply.Entered
		if err == nil && room != nil && room.ID+room.Name != message.Printable(room.ID+room.Name) {
			t.Errorf("%+v is not printable", room)
		}
	})
}
