package predict

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// maxSkew is how much faster or slower than the server a client may tick, while it corrects a small error.
	maxSkew = 0.05
	// jumpBeyond is the clock error above which the clock jumps, because ticking faster or slower would take seconds.
	jumpBeyond = 200 * time.Millisecond
	// outliersToJump is how many of the server's timing reports in a row must call for a jump ahead before the clock
	// jumps. Fewer reports suggest a single stall that is now over.
	outliersToJump = 3
	// maxCatchUp is the most time that one update simulates.
	maxCatchUp = 250 * time.Millisecond
	// worstPeriod is the length of the periods in which the worst network delay is measured. The clock allows for the
	// worst delay of the current period and of the period before.
	worstPeriod = 2 * time.Second
	// safetyTicks is how many ticks early a command should arrive, even after the worst recent delay.
	safetyTicks = 0.5
	// maxFrameDelay is the longest wait for the game's next frame that counts as a part of the delay, unless the game's
	// frames are usually longer.
	maxFrameDelay = 50 * time.Millisecond
	// hitchBeyond is how much longer than usual a frame must be to count as a hitch.
	hitchBeyond = 12 * time.Millisecond
)

// TickClock numbers a client's ticks, so that each tick's commands reach the server just before it runs that tick.
// The server reports how early the commands come, and the clock adjusts its offset to match.
//
// Its times are fractional ticks. Local time is the client's uptime, and local time plus the offset gives the tick.
type TickClock struct {
	// Tick is the last tick that has begun.
	Tick protocol.Tick
	// Synced says that the server has made its first report. Until then the client runs no game code.
	Synced bool
	// InputDelay is how many ticks the simulation runs behind Tick, which is the tick that commands are made for.
	InputDelay protocol.Tick

	// rate is the number of ticks in a second.
	rate float64
	// local is the present local time.
	local float64
	// offset is what is added to local time now.
	offset float64
	// target is the value that offset is moving towards.
	target float64
	// starts records when each recent tick fell due, indexed by tick.
	starts [256]tickStart
	// worst is the largest offset that any report has called for in the current period.
	worst float64
	// worstBefore is the largest offset that any report called for in the previous period.
	worstBefore float64
	// periodEndsAt is the local time at which the current period ends.
	periodEndsAt float64
	// outliers counts the reports in a row that have called for a jump ahead.
	outliers int
	// expectedHold is the longest that a tick's commands should wait for the client's turn to send.
	expectedHold float64
	frames       frameTimes
	hitch        hitch
}

// hitch says which ticks take input after a frame that was much longer than usual. The zero hitch changes nothing.
type hitch struct {
	// firstTimely is the oldest tick whose command can still be expected to reach the server in time.
	firstTimely protocol.Tick
	// last is the newest tick to run in that frame. It may be a tick that is not quite due.
	last protocol.Tick
}

// tickStart records when a tick began, and how long its commands then waited.
type tickStart struct {
	tick protocol.Tick
	// at is the local time at which the tick fell due.
	at float64
	// ranAt is the local time of the update that ran the tick.
	ranAt float64
	// sent says that the client has had a turn to send since ranAt.
	sent bool
	// hold is the time from ranAt to that turn.
	hold float64
}

// Start sets the clock to the server's tick. That is only a guess, which the server's first timing report corrects.
func (c *TickClock) Start(rate int, tick protocol.Tick, uptime time.Duration) {
	*c = TickClock{Tick: tick, InputDelay: c.InputDelay, rate: float64(rate)}
	c.local = c.ticks(uptime)
	c.offset = float64(tick) - c.local
	c.target = c.offset
	*c.startOf(tick) = tickStart{tick: tick, at: c.local, ranAt: c.local}
}

func (c *TickClock) ticks(d time.Duration) float64 { return d.Seconds() * c.rate }

// Duration returns how long a fractional number of ticks lasts.
func (c *TickClock) Duration(ticks float64) time.Duration {
	return time.Duration(ticks / c.rate * float64(time.Second))
}

func (c *TickClock) startOf(tick protocol.Tick) *tickStart {
	return &c.starts[tick%protocol.Tick(len(c.starts))]
}

// Advance sets the time, and returns how many ticks are due. Call [TickClock.Step] for each of those.
func (c *TickClock) Advance(uptime time.Duration) int {
	elapsed := c.ticks(uptime) - c.local
	c.local += elapsed
	c.offset += min(max(c.target-c.offset, -maxSkew*elapsed), maxSkew*elapsed)
	if elapsed > 0 {
		c.noteFrame(elapsed)
	}
	if c.due() > int64(math.Ceil(c.ticks(maxCatchUp)))+1 {
		// After a long pause nothing is gained by simulating the gap, so skip to its last ticks.
		c.Tick = max(c.Tick, c.hitch.firstTimely-min(c.hitch.firstTimely, 1))
	}
	return int(max(c.due(), 0))
}

// due returns how many ticks are due. It is negative if the last tick began early.
func (c *TickClock) due() int64 {
	return max(int64(math.Floor(c.local+c.offset)), int64(c.hitch.last)) - int64(c.Tick)
}

// noteFrame takes the length of the frame that has just ended, and sets c.hitch if that frame was a hitch.
func (c *TickClock) noteFrame(length float64) {
	usual := c.frames.usual()
	if length <= c.ticks(maxUsualFrame) {
		c.frames.add(length)
	}
	timely := max(int64(math.Round(usual)), 1)
	due := c.due()
	if due <= timely || length < usual*(1+maxSkew)+max(c.ticks(hitchBeyond), 0.75) {
		return
	}
	last := c.Tick + protocol.Tick(due)
	firstTimely := last - protocol.Tick(timely-1)
	// A tap needs one tick to press the button and one to release it, even if the second must begin early.
	c.hitch = hitch{firstTimely: firstTimely, last: max(last, firstTimely+1)}
}

// IsOverdue reports whether the tick that has just begun fell due during a hitch, so long ago that the server has
// probably run it already with the previous command.
func (c *TickClock) IsOverdue() bool { return c.Tick < c.hitch.firstTimely }

// Simulated returns the last tick that the client has stepped.
func (c *TickClock) Simulated() protocol.Tick { return c.Tick - min(c.InputDelay, c.Tick) }

// WillSoonSimulate reports whether the client has yet to step a tick that is already due, or that only the input delay
// holds back.
func (c *TickClock) WillSoonSimulate(tick protocol.Tick) bool {
	return tick > c.Simulated() && tick <= c.Tick+protocol.Tick(max(c.due(), 0))
}

// Step begins the next tick.
func (c *TickClock) Step() {
	c.Tick++
	start := c.startOf(c.Tick)
	if start.tick == c.Tick {
		// The clock has jumped back, and is running this tick a second time. A report could be about either time.
		*start = tickStart{}
		return
	}
	earliest := c.local - c.longestFrame()
	*start = tickStart{tick: c.Tick, at: max(float64(c.Tick)-c.offset, earliest), ranAt: c.local}
}

// ExpectHold makes the clock run far enough ahead for commands that wait so long before they are sent.
func (c *TickClock) ExpectHold(longest time.Duration) { c.expectedHold = c.ticks(longest) }

// NoteSent records that the commands of every tick so far have now been sent.
func (c *TickClock) NoteSent() {
	for tick := c.Tick; tick > 0; tick-- {
		start := c.startOf(tick)
		if start.tick != tick || start.sent {
			return
		}
		start.sent = true
		start.hold = c.local - start.ranAt
	}
}

// holdCorrection returns how much later a tick's commands would have come if they had waited the longest hold.
// It is negative if a stall of the game held them up, because a stall says nothing about the ticks to come.
func (c *TickClock) holdCorrection(tick protocol.Tick) float64 {
	hold := c.startOf(tick).hold
	counted := min(max(hold, c.expectedHold), c.expectedHold+c.longestFrame())
	return counted - hold
}

// longestFrame returns the longest wait for the game's next frame that counts as a part of the delay.
func (c *TickClock) longestFrame() float64 { return max(c.ticks(maxFrameDelay), c.frames.usual(), 1) }

// Alpha returns how far the present is from Tick to the next tick, from 0 to 1. It is negative if Tick began early.
func (c *TickClock) Alpha() float64 { return min(max(c.local+c.offset-float64(c.Tick), -1), 1) }

// Report is the server's measurement of how early the commands for one tick arrived.
type Report struct {
	Tick protocol.Tick
	// Lead is how many ticks early the commands came. It is negative if they were late.
	Lead int64
	// Held is how many ticks passed on the server between the commands' arrival and the sending of the report.
	Held int64
	// SentOn is the tick on which the server sent the report.
	SentOn protocol.Tick
}

// ReadReport interprets the timing in a datagram, which belongs to the snapshot taken on the given tick.
func (c *TickClock) ReadReport(snapshotTick protocol.Tick, timing message.Timing) Report {
	// The client sends only the low bits of its tick, and the server picks the nearest tick to its own with those bits.
	// After a long pause the two clocks are far apart, and the server may pick the wrong tick.
	named := snapshotTick + protocol.Tick(timing.Ahead)
	sent := protocol.Tick(message.Nearest(uint64(named), uint64(c.Tick)))
	lead := timing.Lead + int64(sent-named)
	return Report{Tick: sent, Lead: lead, Held: timing.Lead - timing.Ahead, SentOn: snapshotTick}
}

// startedAt returns the local time at which a tick fell due, if that is still known.
// Tick zero is what a client sends before its clock has started.
func (c *TickClock) startedAt(tick protocol.Tick) (at float64, known bool) {
	start := c.startOf(tick)
	return start.at, start.tick == tick && tick != 0
}

// RoundTrip returns the round-trip time that a report shows, unless the report is about a forgotten tick.
func (c *TickClock) RoundTrip(report Report) (roundTrip time.Duration, known bool) {
	dueAt, known := c.startedAt(report.Tick)
	sentAt := dueAt + c.startOf(report.Tick).hold
	return c.Duration(max(c.local-sentAt-float64(report.Held), 0)), known
}

// Observe adjusts the clock to a report. It may make Tick jump in either direction.
func (c *TickClock) Observe(report Report) {
	dueAt, known := c.startedAt(report.Tick)
	if !known {
		return
	}
	// This offset would have made the commands arrive just in time.
	needed := float64(report.Tick) - dueAt - float64(report.Lead) + c.holdCorrection(report.Tick) + safetyTicks
	if c.InputDelay > 0 {
		// On a fast link the delayed simulation would fall behind the server's snapshots, and have nothing to compare.
		needed = max(needed, float64(report.SentOn+c.InputDelay)-c.local+safetyTicks)
	}
	jump := max(c.ticks(jumpBeyond), 2)

	if c.Synced && needed-c.offset > jump {
		c.outliers++
		if c.outliers < outliersToJump {
			return
		}
	} else {
		c.outliers = 0
	}

	// If the delay has fallen by a great deal, the worst delays that are remembered no longer apply.
	if !c.Synced || needed < c.target-5*jump {
		c.startPeriod(needed, needed)
	} else if c.local >= c.periodEndsAt {
		c.startPeriod(needed, c.worst)
	}
	c.worst = max(c.worst, needed)
	c.target = max(c.worst, c.worstBefore)

	if !c.Synced || math.Abs(c.target-c.offset) > jump {
		c.Synced = true
		c.hitch = hitch{}
		c.offset = c.target
		c.Tick = protocol.Tick(max(c.local+c.offset, 0))
		c.Step()
	}
}

func (c *TickClock) startPeriod(worst, worstBefore float64) {
	c.worst = worst
	c.worstBefore = worstBefore
	c.periodEndsAt = c.local + c.ticks(worstPeriod)
}
