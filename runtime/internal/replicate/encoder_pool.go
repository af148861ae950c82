package replicate

import (
	"sync"
	"sync/atomic"
)

const (
	// recordsPerWorker is the least number of records that pays for waking another core.
	recordsPerWorker = 1024
	// batchesPerWorker is how many batches of clients each worker gets on average. With few batches, players who are
	// near each other share a batch and its encoded records. With only one, a core that started late would hold up the
	// snapshot.
	batchesPerWorker = 2
)

// encoderPool encodes the snapshots of many clients on several goroutines.
type encoderPool struct {
	// encoders holds one encoder for each worker. The first runs on the server's own goroutine.
	encoders []*encoder
	// workers holds one function for each encoder after the first, to run as a goroutine. The functions are made in
	// advance, so that starting a goroutine allocates nothing.
	workers []func()

	// clients lists the clients of the current snapshot.
	clients []*Client
	// batchSize is how many clients a worker takes at a time.
	batchSize int
	// taken counts the clients that workers have taken.
	taken   atomic.Int64
	running sync.WaitGroup
}

// start makes the pool's encoders. It starts no goroutine.
func (p *encoderPool) start(workers int, newEncoder func() *encoder) {
	for range workers {
		p.encoders = append(p.encoders, newEncoder())
	}
	for _, e := range p.encoders[1:] {
		p.workers = append(p.workers, func() {
			defer p.running.Done()
			p.work(e)
		})
	}
}

// encodeAll prepares the outgoing snapshot of each client. No goroutine outlives the call.
func (p *encoderPool) encodeAll(clients []*Client) {
	records := 0
	for _, c := range clients {
		records += c.slots.pending.Len() + c.slots.ordered.Len()
	}
	workers := max(min(len(p.encoders), len(clients), records/recordsPerWorker), 1)
	p.clients = clients
	p.batchSize = len(clients)
	if workers > 1 {
		p.batchSize = max(len(clients)/(workers*batchesPerWorker), 1)
	}
	p.taken.Store(0)

	for _, worker := range p.workers[:workers-1] {
		p.running.Add(1)
		go worker()
	}
	p.work(p.encoders[0])
	p.running.Wait()
}

// work encodes batches of clients until none is left.
func (p *encoderPool) work(e *encoder) {
	for {
		end := int(p.taken.Add(int64(p.batchSize)))
		start := end - p.batchSize
		if start >= len(p.clients) {
			return
		}
		e.encode(p.clients[start:min(end, len(p.clients))])
	}
}
