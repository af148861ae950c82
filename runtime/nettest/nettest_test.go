package nettest_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestASeedReplaysExactly(t *testing.T) {
	t.Setenv(nettest.SeedVariable, "")
	run := func(seed uint64) string {
		m, sum := busyMatch(t, seed), sha256.New()
		m.Intercept(func(p *nettest.Packet) bool {
			fmt.Fprintln(sum, m.Now(), p.ToServer, p.Stream, p.Data)
			return true
		})
		m.join(rough())
		m.join(rough())
		m.Advance(5 * time.Second)
		return fmt.Sprintf("%x", sum.Sum(nil))
	}
	if first := run(7); first != run(7) || first == run(8) {
		t.Error("the seed does not decide the run")
	}
}

func TestLinksDoWhatTheySay(t *testing.T) {
	m := newMatch(t, server.Config{SnapshotRate: 60})
	c := m.join(nettest.Link{Delay: 50 * ms, Loss: 0.25, Duplicate: 0.5})
	m.Advance(time.Minute)
	sent, got := m.server.Stats().Peers[0], c.Stats()
	near := func(what string, got, want float64) {
		if math.Abs(got/want-1) > 0.1 {
			t.Errorf("%s: got %v, want about %v", what, got, want)
		}
	}
	near("delivered", float64(got.Datagrams)/float64(sent.Datagrams), 0.75)
	near("duplicated", float64(got.Late)/float64(got.Datagrams), 0.5)
	near("round trip", sent.RoundTrip.Seconds(), 0.108)
}

func TestSettleReportsADifference(t *testing.T) {
	t.Setenv(nettest.SeedVariable, "42")
	m := newMatch(t, server.Config{})
	e := m.spawn(world.Server, ScoreChannel.With(Score{Points: 1}))
	c := m.join(nettest.Link{})
	ScoreChannel.Get(on(c, e)).Points = 2
	err := m.Settle()
	expectError(t, "Settle", err, nettest.ErrDiverged)
	for _, want := range []string{"seed 42", "entity 2 has score {Points:2", "on the server {Points:1"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q is not in: %v", want, err)
		}
	}
}

// failing is a test that has failed.
type failing struct {
	testing.TB
	cleanup func()
	log     string
}

func (f *failing) Cleanup(cleanup func())          { f.cleanup = cleanup }
func (f *failing) Failed() bool                    { return true }
func (f *failing) Logf(format string, args ...any) { f.log = fmt.Sprintf(format, args...) }

func TestTheSeedIsPrintedOnFailure(t *testing.T) {
	t.Setenv(nettest.SeedVariable, "")
	f := &failing{TB: t}
	nettest.ForTest(f, newMatch(t, server.Config{}).server, 9)
	f.cleanup()
	expect(t, "log", f.log, "to replay this network: NETGEN_SEED=9")
}
