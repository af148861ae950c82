package backlog

import (
	"context"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/transport"
)

type conn struct{ transport.Conn }

func TestEachWayOfLeavingFreesAPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Backlog
		places := make([]*Place, limits.MaxPendingHandshakes)
		for i := range places {
			places[i], _ = b.Reserve()
		}
		if _, err := b.Reserve(); !errors.Is(err, ErrFull) {
			t.Fatalf("one too many: %v", err)
		}
		accepted := places[0]
		abandoned := places[1]
		unaccepted := places[2]
		silent := places[3]
		first := &conn{}
		accepted.Offer(first)
		unaccepted.Offer(&conn{})
		unaccepted.Abandon()
		abandoned.Abandon()
		if b.Accept() != first || b.Len() != len(places)-2 {
			t.Fatalf("the oldest was not accepted, or %d places are taken", b.Len())
		}
		time.Sleep(limits.HandshakeTimeout + 1)
		silent.Offer(&conn{})
		if b.Accept() != nil || b.Len() != 0 {
			t.Errorf("a connection outlived its time; %d places are taken", b.Len())
		}
		for place, want := range map[*Place]error{
			accepted:   nil,
			abandoned:  net.ErrClosed,
			unaccepted: ErrTimedOut,
			silent:     ErrTimedOut,
		} {
			if got := context.Cause(place.Context()); !errors.Is(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}
