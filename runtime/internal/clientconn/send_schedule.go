package clientconn

import "time"

// scheduleSlack is how late the client may send without delaying its later sends. The slack is a little more than a
// frame at 60 Hz.
const scheduleSlack = 20 * time.Millisecond

// sendSchedule decides in which updates the client sends. Such an update is called a turn, and covers all of the
// client's connections. If the game sets a send rate, a leaky bucket (the generic cell rate algorithm) spaces out the
// turns, with scheduleSlack as its tolerance.
type sendSchedule struct {
	// interval is the mean time between two turns. It is zero if there is no send rate.
	interval time.Duration
	// dueAt is when the next turn is due. The turn may be taken up to scheduleSlack sooner.
	dueAt time.Time
	// unsentTicks counts the ticks that have run since the last turn.
	unsentTicks int
	// previousTicks is the number of ticks whose commands were sent together in the previous batch.
	previousTicks int
	// expectsCommands says that the last tick made commands. It is used only if there is no send rate.
	expectsCommands bool
	// expectsFrames says that unreliable frames have been sent since the last tick, so the next tick will probably send
	// some too. It is used only if there is no send rate.
	expectsFrames bool
}

// newSendSchedule returns a schedule with at most rate turns in any second. A rate of 0 sets no limit.
func newSendSchedule(rate int) sendSchedule {
	if rate == 0 {
		return sendSchedule{}
	}
	// A turn may come up to scheduleSlack early. Adding the slack to the second keeps such a turn from exceeding the
	// rate.
	return sendSchedule{interval: (time.Second+scheduleSlack)/time.Duration(rate) + 1}
}

// hasRate reports whether the game has set a send rate.
func (s *sendSchedule) hasRate() bool { return s.interval > 0 }

// rateAllows reports whether the send rate, if there is one, allows a turn now.
func (s *sendSchedule) rateAllows(now time.Time) bool {
	return !s.hasRate() || !now.Add(scheduleSlack).Before(s.dueAt)
}

// takeTurn records that the client has sent something.
func (s *sendSchedule) takeTurn(now time.Time) {
	if s.dueAt.Before(now) || !s.rateAllows(now) {
		s.dueAt = now
	}
	s.dueAt = s.dueAt.Add(s.interval)
	if s.unsentTicks > 0 {
		s.previousTicks = s.unsentTicks
		s.unsentTicks = 0
	}
}

// longestHold returns the longest that a command waits to be sent. The tick argument is the length of one tick, and
// runLength is how many ticks of commands fit in one datagram.
func (s *sendSchedule) longestHold(tick time.Duration, runLength int) time.Duration {
	if s.interval < tick*9/10 {
		return 0 // every tick has a turn, even while the tick clock runs fast
	}
	return min(s.interval, time.Duration(runLength-1)*tick)
}
