package nettest_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
)

func TestASeedReplaysExactly(t *testing.T) {
	t.Setenv(nettest.SeedVariable, "")
	run := func(seed uint64) string {
		m := NewBusyMatch(t, seed)
		sum := sha256.New()
		m.Net.Intercept(func(p *nettest.Packet) bool {
			fmt.Fprintln(sum, m.Net.Now(), p.ToServer, p.Stream, p.Data)
			return true
		})
		m.Join(RoughLink())
		m.Join(RoughLink())
		m.Net.Advance(5 * time.Second)
		return fmt.Sprintf("%x", sum.Sum(nil))
	}
	first := run(7)
	if first != run(7) || first == run(8) {
		t.Error("the seed does not decide the run")
	}
}

// failedTest is a [nettest.TB] that reports a failure and records what [nettest.ForTest] does about it.
type failedTest struct {
	testing.TB
	// cleanup is the function that was last given to Cleanup.
	cleanup func()
	// log is the last line that was logged.
	log string
}

func (f *failedTest) Cleanup(cleanup func())          { f.cleanup = cleanup }
func (f *failedTest) Failed() bool                    { return true }
func (f *failedTest) Logf(format string, args ...any) { f.log = fmt.Sprintf(format, args...) }

func TestTheSeedIsPrintedOnFailure(t *testing.T) {
	t.Setenv(nettest.SeedVariable, "")
	f := &failedTest{TB: t}
	nettest.ForTest(f, NewMatch(t, server.Config{}).Server, 9)
	f.cleanup()
	Expect(t, "log", f.log, "to replay this network: NETGEN_SEED=9")
}
