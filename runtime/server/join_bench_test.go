package server_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

// BenchmarkJoin reports two times. join-tick-ms is the longest tick from when a client connects until a second
// after the client has left. idle-tick-ms is the longest tick in a second with no client. Each time is the
// median over the runs, which leaves out the pauses of the garbage collector.
func BenchmarkJoin(b *testing.B) {
	for _, entities := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(entities), func(b *testing.B) {
			s, _ := server.New(testgame.Protocol, server.Config{Budget: 1 << 20})
			for i := range entities {
				body := testgame.Body{Pos: testgame.Vec{X: float32(i % 1000)}}
				if _, err := s.World().Spawn(world.Server, testgame.BodyChannel.With(body)); err != nil {
					b.Fatal(err)
				}
			}
			var link memory.Listener
			s.Listen(&link)
			now := time.Unix(1, 0)
			var longest time.Duration
			tick := func() {
				now = now.Add(time.Second / 60)
				start := time.Now()
				s.Tick()
				longest = max(longest, time.Since(start))
			}
			second := func() {
				for range 60 {
					tick()
				}
			}
			second()
			var idle, joining []time.Duration
			for b.Loop() {
				longest = 0
				second()
				idle = append(idle, longest)

				longest = 0
				c, _ := client.New(testgame.Protocol, client.Config{})
				c.Connect(&link)
				for c.State() == client.Connecting {
					tick()
					c.Update(now)
				}
				second()
				if err := c.Close(); err != nil {
					b.Fatal(err)
				}
				second()
				joining = append(joining, longest)
			}
			for unit, times := range map[string][]time.Duration{"idle-tick-ms": idle, "join-tick-ms": joining} {
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, unit)
			}
		})
	}
}
