package lean

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// minPollGap is the least time between two reads of a batch socket. The first connection that a server polls in a
	// tick reads the packets of all the others, which then have no need to make a system call.
	minPollGap = time.Millisecond
	// maxPollGap is about the longest time between two reads. If the game has not polled for this long, a goroutine
	// does, so that a slow or stalled tick does not look like a blocked path to the clients.
	maxPollGap = 100 * time.Millisecond
	// honestPacketGap is the time between the packets of a client that sends at the highest likely rate.
	honestPacketGap = 4 * time.Millisecond
	// maxFloodTime is how long a poll may last if more packets are waiting than honest clients would have sent.
	maxFloodTime = 5 * time.Millisecond
)

// poller is the state of a port's reading of its batch socket.
type poller struct {
	// nextAt is the earliest time at which the socket is read again.
	nextAt atomic.Int64
	// stop ends the goroutine that polls when the game does not.
	stop context.CancelFunc

	// mu lets one goroutine at a time read the socket, and guards lastAt.
	mu sync.Mutex
	// lastAt is when the last poll ended.
	lastAt time.Duration
}

// poll handles the packets that are waiting in the batch socket, unless that was done a moment ago. It returns the
// present time.
func (p *Port) poll() time.Duration {
	state := &p.poller
	now := p.now()
	if p.batchSocket == nil || int64(now) < state.nextAt.Load() {
		return now
	}
	state.mu.Lock()
	defer state.mu.Unlock()
	began := p.now()
	if int64(began) < state.nextAt.Load() {
		return began // Another goroutine has polled in the meantime.
	}

	honestPerClient := 1 + int(min(began-state.lastAt, 2*maxPollGap)/honestPacketGap)
	p.readWaiting(honestPerClient*p.pathCount(), began+maxFloodTime)
	state.lastAt = p.now()

	// Resting for twice as long as the poll took leaves the game most of its time, even in a flood.
	rest := min(max(2*(state.lastAt-began), minPollGap), 2*maxFloodTime)
	state.nextAt.Store(int64(state.lastAt + rest))
	return state.lastAt
}

// readWaiting handles packets until none is left, or until it has both read atLeast packets and passed the deadline.
func (p *Port) readWaiting(atLeast int, deadline time.Duration) {
	for {
		packets, more := p.batchSocket.read(p.opened)
		now := p.now()
		for _, in := range packets {
			p.receive(in, now)
		}
		atLeast -= len(packets)
		if !more || atLeast <= 0 && now >= deadline {
			return
		}
	}
}

// pollWhileNeglected polls whenever the game has not done so for a while, until ctx is done.
func (p *Port) pollWhileNeglected(ctx context.Context) {
	ticks := time.Tick(maxPollGap)
	for {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if p.now()-time.Duration(p.poller.nextAt.Load()) > maxPollGap/2 {
			p.poll()
		}
	}
}
