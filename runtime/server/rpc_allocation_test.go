package server_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

// perBatch is the number of RPCs that a client sends in one frame.
const perBatch = 200

// rpcBatch connects a client to a server and returns a function that plays one frame. In that frame, the client
// sends perBatch RPCs of a fixed layout, and the server handles them.
func rpcBatch(tb testing.TB) func() {
	s, _ := server.New(testgame.Protocol, server.Config{})
	c, _ := client.New(testgame.Protocol, client.Config{})
	var link memory.Listener
	s.Listen(&link)
	c.Connect(&link)
	now := time.Unix(1, 0)
	handled := 0
	frame := func() {
		now = now.Add(time.Second / 60)
		c.Update(now)
		s.Tick()
	}
	testgame.MoveRPC.Handle(s.World(), func(_ world.Call, m testgame.Move) { handled += int(m.To.X) })
	for range 2000 {
		frame()
	}
	return func() {
		for range perBatch {
			if err := testgame.MoveRPC.Send(c.World(), testgame.Move{To: testgame.Vec{X: 1, Y: 2}}); err != nil {
				tb.Fatal(err)
			}
		}
		frame()
		if handled != perBatch {
			tb.Fatalf("%d of %d were handled", handled, perBatch)
		}
		handled = 0
	}
}

func TestAFixedLayoutRPCDoesNotAllocate(t *testing.T) {
	if allocs := testing.AllocsPerRun(100, rpcBatch(t)); allocs != 0 {
		t.Errorf("%v allocations for %d", allocs, perBatch)
	}
}

func BenchmarkRPC(b *testing.B) {
	batch := rpcBatch(b)
	b.ReportAllocs()
	for b.Loop() {
		batch()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*perBatch), "ns/rpc")
}
