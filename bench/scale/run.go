package scale

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/runtime/server"
)

// Warm creates a world with fake clients. It waits until every client has been sent the world, and then runs the given
// number of snapshots.
func Warm(scene Scene, clients, snapshots int, motion []player.Player) (*World, error) {
	w, err := NewWorld(scene, motion)
	if err != nil {
		return nil, err
	}
	err = w.AddFakeClients(clients)
	// The server spreads joins over time, so admitting many clients takes many snapshots.
	seesNothing := func(peer server.PeerStats) bool { return peer.Visible == 0 }
	w.Play(1)
	for waited := 0; waited < clients && slices.ContainsFunc(w.Stats().Peers, seesNothing); waited++ {
		w.Play(1)
	}
	w.Play(snapshots - 1)
	if joined := len(w.Stats().Peers); joined != clients {
		err = errors.Join(err, fmt.Errorf("%d of %d clients are in the game", joined, clients))
	}
	return w, errors.Join(err, w.Err())
}

// Play runs the given number of snapshots, and returns the time that the server took. The time to move the entities is
// not included, because that is the game's work.
func (w *World) Play(snapshots int) (took time.Duration) {
	for range snapshots {
		w.Move()
		start := time.Now()
		for range TicksPerSnapshot {
			w.Tick()
		}
		took += time.Since(start)
	}
	return took
}

// Totals counts what the server has sent to all clients so far.
type Totals struct {
	// Records counts the records in datagrams. It leaves out the few records on the stream, which are for entities that
	// are new to a client.
	Records uint64
	Bytes   uint64
	// InView is the number of entities that each client currently sees, summed over the clients.
	InView int
}

// Totals returns the counts so far.
func (w *World) Totals() (t Totals) {
	for _, peer := range w.Stats().Peers {
		t.Records += peer.Records
		t.Bytes += peer.BytesSent
		t.InView += peer.Visible
	}
	return t
}
