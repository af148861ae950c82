package server_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// crowdDigest plays a match of 16 clients and 600 moving entities over rough links.
// It returns a hash of every byte that the server sent. If traffic is not nil, it meters the match into traffic.
func crowdDigest(t *testing.T, config server.Config, traffic *[]server.Traffic) string {
	config.Interest = InterestWithin90()
	m := NewMatch(t, config)
	random := rand.New(rand.NewPCG(1, 2))
	digest := sha256.New()
	if traffic != nil {
		m.Server.Meter(func(second server.Traffic) { *traffic = append(*traffic, second) })
	}
	m.Net.Intercept(func(p *nettest.Packet) bool {
		if !p.ToServer {
			digest.Write(p.Data)
		}
		return true
	})
	for range 16 {
		m.Spawn(PeerOf(m.Join(RoughLink())), BodyAt(100*random.Float32()), RunnerChannel.With(Runner{}))
	}
	for i := range 600 {
		e := m.Spawn(world.Server, BodyAt(150*random.Float32()))
		if i%3 == 0 {
			m.Must(ScoreChannel.Set(e, Score{}))
		}
	}
	m.Step = func() {
		for _, body := range BodyChannel.All(m.World) {
			body.Pos.X += random.Float32() - 0.5
		}
		m.Must(TellRPC.Broadcast(m.World, Tell{}))
	}
	m.Net.Advance(time.Second)
	m.Settle()
	m.TakeReports()
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func TestTheBytesAreTheSameOnAnyNumberOfCores(t *testing.T) {
	for _, budget := range []int{0, 15_000} {
		t.Run(fmt.Sprint(budget), func(t *testing.T) {
			t.Parallel()
			want := crowdDigest(t, server.Config{Budget: budget, Workers: 1}, nil)
			Expect(t, "on eight", crowdDigest(t, server.Config{Budget: budget, Workers: 8}, nil), want)
		})
	}
}

func TestAMeterCountsTheSameOnAnyNumberOfCoresAndChangesNoByte(t *testing.T) {
	var onOne, onEight []server.Traffic
	digest := crowdDigest(t, server.Config{Workers: 8}, &onEight)
	Expect(t, "a second was metered", len(onEight) > 0 && len(onEight[0].Fields) > 0, true)
	// The race detector runs with -short, and would be slow over more matches.
	if !testing.Short() {
		crowdDigest(t, server.Config{Workers: 1}, &onOne)
		Expect(t, "the difference on eight cores", cmp.Diff(onOne, onEight), "")
		Expect(t, "the bytes with no meter", crowdDigest(t, server.Config{Workers: 8}, nil), digest)
	}
}
