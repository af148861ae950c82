package scale

import (
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/bench/player"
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

func TestPuppetsAreSentWhatRealClientsAre(t *testing.T) {
	const clients, snapshots = 5, 200
	scene := Scene{Movers: 2000, InView: 200}
	puppeted, err := Warm(scene, clients, snapshots, synthetic())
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
	got, want := puppeted.Totals(), real.Totals()
	if math.Abs(float64(got.Bytes)/float64(want.Bytes)-1) > 0.03 || math.Abs(float64(got.Records)/float64(want.Records)-1) > 0.03 {
		t.Errorf("puppets were sent %+v, and real clients %+v", got, want)
	}
	must(t, network.Settle())
	must(t, real.Err())
}

func BenchmarkReplication(b *testing.B) {
	w, err := Warm(Scene{Movers: 10_000, InView: 200, Workers: 1}, 200, 100, synthetic())
	must(b, err)
	before, took := w.Totals(), time.Duration(0)
	b.ReportAllocs()
	for b.Loop() {
		took += w.Play(1)
	}
	records := float64(w.Totals().Records - before.Records)
	b.ReportMetric(float64(took)/records, "ns/record")
	b.ReportMetric(records/float64(b.N), "records/op")
}
