package nettest_test

import (
	"math"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
)

func TestALinkAppliesItsDelayLossAndDuplicates(t *testing.T) {
	m := NewMatch(t, server.Config{SnapshotRate: 60})
	c := m.Join(nettest.Link{Delay: 50 * time.Millisecond, Loss: 0.25, Duplicate: 0.5})
	m.Net.Advance(time.Minute)
	sent := m.Server.Stats().Peers[0]
	got := c.Stats()
	near := func(what string, got, want float64) {
		if math.Abs(got/want-1) > 0.1 {
			t.Errorf("%s: got %v, want about %v", what, got, want)
		}
	}
	near("delivered", float64(got.Datagrams)/float64(sent.Datagrams), 0.75)
	near("duplicated", float64(got.Late)/float64(got.Datagrams), 0.5)
	near("round trip", sent.RoundTrip.Seconds(), 0.108)
}
