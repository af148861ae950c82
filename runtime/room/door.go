package room

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/addresslimit"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/exchange"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Listeners and connections never block, so the door polls them. The pause doubles each time that it finds nothing.
const (
	shortestPoll = time.Millisecond
	longestPoll  = 32 * time.Millisecond
)

// maxSilentPerSource is the most connections from one address that may be waiting to send a request. It keeps one
// address from taking all of [limits.MaxPendingHandshakes].
const maxSilentPerSource = 128

// door accepts connections, and gives each one a [visit].
type door struct {
	server *Server
	// wasOpened is true once [Server.Run] has been called.
	wasOpened atomic.Bool
	// isOpen is true while the door accepts connections.
	isOpen atomic.Bool
	// waiting counts the requests that are being answered.
	waiting atomic.Int64

	mu sync.Mutex
	// silent counts, by source address, the connections from which a request is awaited.
	silent map[string]int
	// silentTotal is the sum of those counts.
	silentTotal int
}

// run accepts connections until ctx is done, and returns once every visit has ended.
func (d *door) run(ctx context.Context, listeners []transport.Listener) {
	var visits sync.WaitGroup
	defer visits.Wait()
	d.isOpen.Store(true)
	defer d.isOpen.Store(false)

	pause := shortestPoll
	for cluster.Sleep(ctx, pause) {
		pause = min(2*pause, longestPoll)
		for _, listener := range listeners {
			for range limits.MaxPendingHandshakes {
				conn := listener.Accept()
				if conn == nil {
					break
				}
				pause = shortestPoll
				v := &visit{server: d.server, stream: exchange.Stream{Conn: conn}, address: conn.RemoteAddr()}
				visits.Go(func() { v.serve(ctx) })
			}
		}
	}
}

// beginSilence counts a connection from which a request is awaited, until end is called. It returns a refusal if there
// are too many such connections.
func (d *door) beginSilence(address string) (end func(), err error) {
	source := addresslimit.SourceOf(address)
	d.mu.Lock()
	defer d.mu.Unlock()
	sourceIsFull := d.silent[source] >= maxSilentPerSource && !isWithin(address, d.server.guard.exempt)
	if sourceIsFull || d.silentTotal >= limits.MaxPendingHandshakes {
		return nil, refuse(session.TryAgain, "too many clients are joining at once; try again")
	}
	d.silent[source]++
	d.silentTotal++

	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.silentTotal--
		d.silent[source]--
		if d.silent[source] == 0 {
			delete(d.silent, source)
		}
	}, nil
}
