package rooms

import (
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
)

// shortestInterval is the least time over which shares are measured. Searching and paging send requests in quick
// succession, and a share that was measured between two of those would cover too few ticks.
const shortestInterval = 900 * time.Millisecond

// busyShares says how much of the latest interval was spent in ticks. It is never modified once it has been made.
type busyShares struct {
	// workers is the share of all the workers' time.
	workers float64
	// rooms holds each room's share of one worker's time, by the room's ID.
	rooms map[string]float64
}

// busyMeter turns a server's running totals of busy time into recent shares. A total alone would rank an old and quiet
// room above a new room that is overloading its worker. Any goroutine may use a busyMeter.
type busyMeter struct {
	mu sync.Mutex
	// sampledAt is when the totals were last recorded. It is zero before the first read.
	sampledAt time.Time
	// workersTotal is the workers' busy time at sampledAt.
	workersTotal time.Duration
	// roomTotals holds each room's busy time at sampledAt, by the room's ID.
	roomTotals map[string]time.Duration
	// shares is nil until a whole interval has been measured.
	shares *busyShares
}

// read returns a server's state and its latest shares, which are nil until a whole interval has been measured.
func (m *busyMeter) read(server source) (room.Stats, []room.Status, *busyShares) {
	// The server is read under the mutex, so that two requests cannot record their totals out of order.
	m.mu.Lock()
	defer m.mu.Unlock()
	stats, rooms := server.Stats(), server.Rooms()
	now := time.Now()
	if now.Sub(m.sampledAt) < shortestInterval {
		return stats, rooms, m.shares
	}

	if !m.sampledAt.IsZero() {
		m.shares = m.measure(stats, rooms, now.Sub(m.sampledAt))
	}
	m.sampledAt = now
	m.workersTotal = stats.Busy
	m.roomTotals = make(map[string]time.Duration, len(rooms))
	for _, status := range rooms {
		m.roomTotals[status.Info.ID] = status.Busy
	}
	return stats, rooms, m.shares
}

// measure compares the totals with those that were recorded an interval ago.
func (m *busyMeter) measure(stats room.Stats, rooms []room.Status, interval time.Duration) *busyShares {
	shareOf := func(busy time.Duration) float64 { return busy.Seconds() / interval.Seconds() }
	shares := &busyShares{
		workers: shareOf(stats.Busy-m.workersTotal) / float64(stats.Workers),
		rooms:   make(map[string]float64, len(rooms)),
	}
	for _, status := range rooms {
		shares.rooms[status.Info.ID] = shareOf(status.Busy - m.roomTotals[status.Info.ID])
	}
	return shares
}
