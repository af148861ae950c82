package server_test

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/nettest"
)

// allocatedBytes returns how many bytes the process has allocated since it started.
func allocatedBytes() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

// damage truncates a packet, flips one of its bits, or replaces it with random bytes.
func damage(r *rand.Rand, data []byte) []byte {
	switch r.IntN(3) {
	case 0:
		return data[:r.IntN(len(data))]
	case 1:
		data[r.IntN(len(data))] ^= 1 << r.IntN(8)
		return data
	}
	data = make([]byte, r.IntN(1300))
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

func TestDamagedBytesAreCountedOrEndTheConnection(t *testing.T) {
	for name, path := range map[string]nettest.Packet{
		"datagrams down": {},
		"datagrams up":   {ToServer: true},
		"stream down":    {Stream: true},
		"stream up":      {Stream: true, ToServer: true},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(40) {
				m := NewBusyMatch(t, seed)
				r := rand.New(rand.NewPCG(seed, 0))
				bystander := m.Join(nettest.Link{})
				m.Net.Intercept(func(p *nettest.Packet) bool {
					onPath := p.Client != bystander && p.Stream == path.Stream && p.ToServer == path.ToServer
					if !onPath || len(p.Data) == 0 {
						return true
					}
					// This client sends very little on the stream, so all of that is damaged.
					if (p.Stream && p.ToServer) || r.IntN(3) == 0 {
						p.Data = damage(r, p.Data)
					}
					return true
				})
				before := allocatedBytes()
				victim := m.Dial(nettest.Link{Delay: 10 * time.Millisecond}, client.Config{})
				m.Net.Advance(12 * time.Second)
				if grew := allocatedBytes() - before; grew > 8<<20 {
					t.Errorf("seed %d: allocated %d bytes", seed, grew)
				}
				malformed := victim.Stats().Malformed + m.Server.Stats().Malformed
				if malformed == 0 && victim.State() != client.Disconnected {
					t.Errorf("seed %d: nothing was noticed", seed)
				}
				m.Must(victim.Close())
				m.TakeReports()
				m.Settle()
				Expect(t, "the bystander", bystander.State(), client.Connected)
			}
		})
	}
}
