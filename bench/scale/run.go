package scale

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/bench/player"
)

// Warm returns a world with its puppets, after so many snapshots.
func Warm(scene Scene, clients, snapshots int, motion []player.Player) (*World, error) {
	w, err := NewWorld(scene, motion)
	if err != nil {
		return nil, err
	}
	err = w.AddPuppets(clients)
	w.Play(snapshots)
	if joined := len(w.Stats().Peers); joined != clients {
		err = errors.Join(err, fmt.Errorf("%d of %d clients are in the game", joined, clients))
	}
	return w, errors.Join(err, w.Err())
}

// Play runs so many snapshots, and returns the time that the server took. Moving the entities is the game's work, and is left out.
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

// Totals is what has been sent to all clients so far.
type Totals struct {
	// Records counts those in datagrams. The few on the stream, of entities that are new to a client, are left out.
	Records, Bytes uint64
	InView         int
}

// Totals returns the counts so far.
func (w *World) Totals() (t Totals) {
	for _, peer := range w.Stats().Peers {
		t.Records, t.Bytes, t.InView = t.Records+peer.Records, t.Bytes+peer.BytesSent, t.InView+peer.Visible
	}
	return t
}
