package scale

import (
	"flag"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/nettest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func synthetic() []player.Player { return player.Synthetic(8, 6000).Players() }

func TestFakeClientsAreSentWhatRealClientsAre(t *testing.T) {
	const clients, snapshots = 5, 200
	scene := Scene{Movers: 2000, InView: 200}
	faked, err := Warm(scene, clients, snapshots, synthetic())
	must(t, err)

	real, err := NewWorld(scene, synthetic())
	must(t, err)
	network := nettest.ForTest(t, real.Server, 1)
	for range clients {
		c, err := client.New(Protocol, client.Config{})
		must(t, err)
		network.Join(c, nettest.Link{Delay: 49 * time.Millisecond, Loss: loss})
	}
	for range snapshots {
		real.Move()
		network.Advance(50 * time.Millisecond)
	}
	got := faked.Totals()
	want := real.Totals()
	differs := func(a, b uint64) bool { return math.Abs(float64(a)/float64(b)-1) > 0.03 }
	if differs(got.Bytes, want.Bytes) || differs(got.Records, want.Records) {
		t.Errorf("fake clients were sent %+v, and real clients %+v", got, want)
	}
	must(t, network.Settle())
	must(t, real.Err())
}

var traceFile = flag.String("trace", "", "a movement trace for BenchmarkReplication, in place of synthetic motion")

func benchmarkMotion(b *testing.B) []player.Player {
	if *traceFile == "" {
		return synthetic()
	}
	movement, err := trace.Open(*traceFile)
	must(b, err)
	workload, err := player.NewWorkload(movement)
	must(b, err)
	return workload.Players()
}

// BenchmarkReplication runs one snapshot in each iteration. Other load on the machine disturbs the time of the quickest
// tenth of the snapshots much less than it disturbs the mean, so compare two builds by the metric p10-ms.
func BenchmarkReplication(b *testing.B) {
	cases := []struct {
		name        string
		clients     int
		mixedDelays bool
		detail      bool
	}{
		{name: "Mixed", clients: 200, mixedDelays: true},
		{name: "MixedDetail", clients: 200, mixedDelays: true, detail: true},
		{name: "Equal", clients: 200},
		{name: "EqualDetail", clients: 200, detail: true},
		{name: "NoClients"},
	}
	motion := benchmarkMotion(b)
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			scene := Scene{Movers: 10_000, InView: 200, Workers: 1, MixedDelays: c.mixedDelays, Detail: c.detail}
			w, err := Warm(scene, c.clients, 60, motion)
			must(b, err)
			before := w.Totals()
			var times []time.Duration
			b.ReportAllocs()
			for b.Loop() {
				times = append(times, w.Play(1))
			}
			after := w.Totals()
			slices.Sort(times)
			b.ReportMetric(1000*times[len(times)/10].Seconds(), "p10-ms")
			b.ReportMetric(float64(after.Records-before.Records)/float64(b.N), "records/op")
			b.ReportMetric(float64(after.Bytes-before.Bytes)/float64(b.N), "sent-B/op")
		})
	}
}
