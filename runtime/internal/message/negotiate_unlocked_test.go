package message

import (
	"errors"
	"testing"

	"github.com/netgen-go/netgen/runtime/protocol"
)

func TestAClientFromBeforeTheFirstLockCountsAsTheFirstMinorVersion(t *testing.T) {
	server := []protocol.Package{{Name: "game", Major: 1, Hashes: []uint64{10, 11}}}
	negotiate := func(hash uint64, oldestMinor int) ([]int, error) {
		oldest := map[string]protocol.Version{"game": {Major: 1, Minor: oldestMinor}}
		return Negotiate(server, oldest, []Offer{{Name: "game", Hash: hash}})
	}
	if minors, err := negotiate(10, 0); err != nil || minors[0] != 0 {
		t.Errorf("the layout that was locked gave %v and %v", minors, err)
	}
	if _, err := negotiate(12, 0); !errors.Is(err, protocol.LayoutMismatch) {
		t.Errorf("another layout gave %v", err)
	}
	if _, err := negotiate(10, 1); err == nil {
		t.Error("a version that the server no longer serves was let in")
	}
}
