package load

import (
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// lagWindow is how long a [tickCounter] looks for the least delayed snapshot.
const lagWindow = 500 * time.Millisecond

// tickCounter finds the ticks that a room has missed, from the snapshots that arrive on one connection.
//
// A snapshot's lag is its time of arrival less the time that its tick number stands for. A slow network or a late tick
// raises the lag for a moment, but a missed tick raises the lag for good. So the counter takes the least lag in each
// window, and compares that with the least lag that it has ever seen.
type tickCounter struct {
	// rate is the room's number of ticks in a second.
	rate int
	// precision is the most by which the lag can seem to rise when the server is on time.
	precision time.Duration

	// newest is the newest tick that has arrived.
	newest world.Tick
	// newestAt is when that tick arrived. It is zero until the counter has seen a tick arrive.
	newestAt time.Time
	// first is the first tick that the counter saw arrive.
	first world.Tick
	// firstAt is when that tick arrived. Its lag is zero by definition.
	firstAt time.Time

	windowBegan time.Time
	// windowLag is the least lag in the current window.
	windowLag time.Duration
	// windowTick is the tick that had that lag.
	windowTick world.Tick
	// leastLag is the least lag of all the finished windows.
	leastLag time.Duration

	// due is the number of due ticks that the counter has reported so far.
	due int64
	// missed is the number of missed ticks that the counter has reported so far.
	missed int64
}

// tickStep is what one snapshot adds to the figures.
type tickStep struct {
	// gap is the time since the previous snapshot.
	gap time.Duration
	due int64
	// missed is negative if ticks that seemed to be missed have turned out to be only late.
	missed int64
}

// observe is given the newest tick in each frame. It reports false unless that tick has just followed an earlier one.
func (c *tickCounter) observe(now time.Time, tick world.Tick) (step tickStep, isNew bool) {
	if tick <= c.newest {
		return tickStep{}, false
	}
	previousAt := c.newestAt
	c.newest, c.newestAt = tick, now
	if previousAt.IsZero() {
		c.first, c.firstAt = tick, now
		c.windowBegan, c.windowTick = now, tick
		return tickStep{}, false
	}

	lag := now.Sub(c.firstAt) - time.Duration(tick-c.first)*time.Second/time.Duration(c.rate)
	isNewWindow := now.Sub(c.windowBegan) >= lagWindow
	if isNewWindow {
		step = c.finishWindow()
		c.windowBegan = now
	}
	if isNewWindow || lag <= c.windowLag {
		c.windowLag, c.windowTick = lag, tick
	}
	step.gap = now.Sub(previousAt)
	return step, true
}

func (c *tickCounter) finishWindow() tickStep {
	c.leastLag = min(c.leastLag, c.windowLag)
	var missed int64
	if behind := c.windowLag - c.leastLag; behind > c.precision {
		missed = int64(behind.Seconds()*float64(c.rate) + 0.5)
	}
	due := int64(c.windowTick-c.first) + missed
	step := tickStep{due: due - c.due, missed: missed - c.missed}
	c.due, c.missed = due, missed
	return step
}
