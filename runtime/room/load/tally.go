package load

import (
	"cmp"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// tally adds up what all the bots see. Any goroutine may use it.
type tally struct {
	// running counts the bots whose goroutines have not returned.
	running atomic.Int64
	// playing counts the bots that are in a room and are receiving the game.
	playing atomic.Int64

	mu sync.Mutex
	// counts holds the fields of the report that are plain counts.
	counts        Report
	joins         histogram
	roundTrips    histogram
	snapshotGaps  histogram
	moves         histogram
	reconnections histogram
	// played adds up the time that the bots' samples of traffic cover.
	played time.Duration
	// payload and wire add up the bytes of those samples.
	payload, wire Traffic
	// countedRooms holds the ID of each room whose ticks some bot is counting.
	countedRooms map[string]bool
}

func newTally() *tally {
	return &tally{
		counts:       Report{Refusals: map[protocol.Code]Outcome{}, Endings: map[protocol.Code]Outcome{}},
		countedRooms: map[string]bool{},
	}
}

// record adds a duration to one of the tally's own histograms.
func (t *tally) record(h *histogram, d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h.add(d)
}

// claimRoom reports whether the caller is now the one bot that counts a room's ticks.
func (t *tally) claimRoom(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	wasCounted := t.countedRooms[id]
	t.countedRooms[id] = true
	return !wasCounted
}

func (t *tally) releaseRoom(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.countedRooms, id)
}

func (t *tally) addTicks(step tickStep) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.snapshotGaps.add(step.gap)
	t.counts.Ticks += step.due
	t.counts.MissedTicks += step.missed
}

func (t *tally) addFrames(frames, late int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts.Frames += frames
	t.counts.LateFrames += late
}

// addTraffic adds the difference between two readings of one connection.
func (t *tally) addTraffic(before, after *client.Stats, elapsed time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if after.RoundTrip > 0 {
		t.roundTrips.add(after.RoundTrip)
	}
	growth := func(from, to uint64) float64 { return float64(to - min(from, to)) }
	t.played += elapsed
	t.payload.Up += growth(before.BytesSent, after.BytesSent)
	t.payload.Down += growth(before.BytesReceived, after.BytesReceived)
	t.wire.Up += growth(before.Wire.BytesSent, after.Wire.BytesSent)
	t.wire.Down += growth(before.Wire.BytesReceived, after.Wire.BytesReceived)
}

func (t *tally) noteError(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts.Errors = t.counts.Errors.with(err)
}

// noteEnd counts the end of a visit. The reason is nil if the run ended first.
func (t *tally) noteEnd(reason error, hasPlayed, isPlaying bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	code, _ := errors.AsType[protocol.Code](reason)
	code = cmp.Or(code, protocol.Invalid) // Only a request that room.Join rejects has no code.
	switch {
	case reason == nil && isPlaying:
		t.counts.Playing++
	case reason == nil:
		t.counts.Waiting++
	case errors.Is(reason, fault.ErrPanic):
		t.counts.Panics = t.counts.Panics.with(reason)
	case hasPlayed:
		t.counts.Endings[code] = t.counts.Endings[code].with(reason)
	default:
		t.counts.Refusals[code] = t.counts.Refusals[code].with(reason)
	}
}

// report returns the figures so far.
func (t *tally) report(bots int, elapsed time.Duration) Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.counts
	r.Bots = bots
	r.Seconds = elapsed.Seconds()
	r.Stuck = int(t.running.Load())
	r.Joins = t.joins.times()
	r.RoundTrips = t.roundTrips.times()
	r.SnapshotGaps = t.snapshotGaps.times()
	r.Moves = t.moves.times()
	r.Reconnections = t.reconnections.times()
	r.Refusals = maps.Clone(r.Refusals)
	r.Endings = maps.Clone(r.Endings)
	if seconds := t.played.Seconds(); seconds > 0 {
		r.Payload = Traffic{Up: t.payload.Up / seconds, Down: t.payload.Down / seconds}
		r.Wire = Traffic{Up: t.wire.Up / seconds, Down: t.wire.Down / seconds}
	}
	return r
}
