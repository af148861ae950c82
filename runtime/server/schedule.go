package server

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/steady"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// maxCatchUp is the most time that one Update simulates. The rest of a longer stall is skipped.
const maxCatchUp = 250 * time.Millisecond

// schedule says when ticks are due. Tick n is due exactly n ticks after the start, so errors cannot add up.
type schedule struct {
	steady steady.Clock
	// start is the time of the first update.
	start time.Time
	// now is the time of the latest update.
	now time.Time
	// taken counts the ticks that have been run or skipped since start.
	taken int64
}

// advance sets the time. If more than maxCatchUp is due, it skips ticks, and returns how many it skipped.
func (s *schedule) advance(now time.Time, clock *timeline.Clock) (skipped uint64) {
	s.now = s.steady.Read(now)
	if s.start.IsZero() {
		s.start = s.now
	}
	behind := s.now.Sub(s.due(clock))
	if behind <= maxCatchUp {
		return 0
	}
	skipped = uint64(clock.Ticks(behind-maxCatchUp)) - 1 // less one, so that a tick is still due afterwards
	s.taken += int64(skipped)
	return skipped
}

// due returns when the next tick is due.
func (s *schedule) due(clock *timeline.Clock) time.Time {
	rate := int64(clock.TickRate)
	seconds := time.Duration(s.taken/rate) * time.Second
	return s.start.Add(seconds + clock.Duration(protocol.Tick(s.taken%rate)))
}

// takeDueTick reports whether a tick is due, and if so counts it as run.
func (s *schedule) takeDueTick(clock *timeline.Clock) bool {
	if s.now.Before(s.due(clock)) {
		return false
	}
	s.taken++
	return true
}

// alpha returns how far the present is from the last tick to the next, from 0 to 1.
func (s *schedule) alpha(clock *timeline.Clock) float64 {
	return 1 - s.due(clock).Sub(s.now).Seconds()*float64(clock.TickRate)
}

// next returns when the next tick is due, by the caller's clock.
func (s *schedule) next(clock *timeline.Clock) time.Time { return s.steady.ToCaller(s.due(clock)) }
