package server

import (
	"sync"
	"sync/atomic"
)

const (
	// recordsPerWorker is the least work that pays for waking another core.
	recordsPerWorker = 1024
	// batchesPerWorker is few, so that neighbours share an encoder's records, and not one, since cores start unevenly.
	batchesPerWorker = 4
)

// crew encodes clients side by side. An encoder reads the world and writes only to its
// client and to itself, so the bytes do not depend on how the clients are shared out.
type crew struct {
	encoders []*encoder
	// helpers has a function for each encoder but the first, made once so that starting one allocates nothing.
	helpers []func()
	peers   []*peer
	batch   int
	next    atomic.Int64
	done    sync.WaitGroup
}

func (c *crew) hire(s *Server) {
	for i := range s.config.Workers {
		e := &encoder{server: s}
		if c.encoders = append(c.encoders, e); i > 0 {
			c.helpers = append(c.helpers, func() {
				defer c.done.Done()
				c.work(e)
			})
		}
	}
}

// encode prepares the snapshot of each of c.peers. No goroutine outlives it.
func (c *crew) encode(alone bool) {
	records := 0
	for _, p := range c.peers {
		records += p.pending.Len() + p.ordered.Len()
	}
	workers := max(min(len(c.encoders), len(c.peers), records/recordsPerWorker), 1)
	if alone {
		workers = 1
	}
	c.next.Store(0)
	c.batch = max(len(c.peers)/(workers*batchesPerWorker), 1)
	for _, help := range c.helpers[:workers-1] {
		c.done.Add(1)
		go help()
	}
	c.work(c.encoders[0])
	c.done.Wait()
}

func (c *crew) work(e *encoder) {
	for {
		first := int(c.next.Add(int64(c.batch))) - c.batch
		if first >= len(c.peers) {
			return
		}
		for _, p := range c.peers[first:min(first+c.batch, len(c.peers))] {
			e.prepare(p)
		}
	}
}
