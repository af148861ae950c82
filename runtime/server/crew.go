package server

import (
	"sync"
	"sync/atomic"
)

// recordsPerWorker is the least work that pays for waking another core.
const recordsPerWorker = 256

// crew encodes clients side by side. An encoder reads the world and writes only to its
// client and to itself, so the bytes do not depend on how the clients are shared out.
type crew struct {
	encoders []*encoder
	// helpers has a function for each encoder but the first, made once so that starting one allocates nothing.
	helpers []func()
	peers   []*peer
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
func (c *crew) encode() {
	records := 0
	for _, p := range c.peers {
		records += p.pending.Len() + p.ordered.Len()
	}
	c.next.Store(0)
	for _, help := range c.helpers[:max(min(len(c.encoders), len(c.peers), records/recordsPerWorker)-1, 0)] {
		c.done.Add(1)
		go help()
	}
	c.work(c.encoders[0])
	c.done.Wait()
}

func (c *crew) work(e *encoder) {
	for i := c.next.Add(1); i <= int64(len(c.peers)); i = c.next.Add(1) {
		e.prepare(c.peers[i-1])
	}
}
