package nettest_test

import (
	"testing"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
)

func TestUseWireVersionAcceptsOnlyVersionsThatExist(t *testing.T) {
	c, err := client.New(testgame.Protocol, client.Config{})
	if err != nil {
		t.Fatal(err)
	}
	for _, version := range []int{-1, 0, 1, protocol.WireVersion, protocol.WireVersion + 1, 257} {
		exists := version >= 1 && version <= protocol.WireVersion
		if err := nettest.UseWireVersion(c, version); (err == nil) != exists {
			t.Errorf("version %d gave %v", version, err)
		}
	}
}
