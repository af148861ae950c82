package roster

import (
	"slices"
	"testing"

	"github.com/netgen-go/netgen/runtime/protocol"
)

func TestAChangeLeavesTheOldSliceAsItWas(t *testing.T) {
	r := New(true)
	for _, player := range []protocol.Peer{3, 1, 2, 1} {
		r.Add(player)
	}
	before := r.Peers
	r.Remove(2)
	r.Remove(9)
	if !slices.Equal(before, []protocol.Peer{1, 2, 3}) || !slices.Equal(r.Peers, []protocol.Peer{1, 3}) {
		t.Errorf("the players were %v, and are %v", before, r.Peers)
	}
}

func TestAClientDoesNotControlWhatTheServerOwns(t *testing.T) {
	server, unjoined := New(true), New(false)
	if !server.Controls(0) || server.Controls(1) || unjoined.Controls(0) {
		t.Errorf("got %v, %v and %v", server.Controls(0), server.Controls(1), unjoined.Controls(0))
	}
}
