package load

import "time"

// phases is the number of moments in a frame over which the bots are spread. Bots that share a phase wake together,
// which costs less than a separate wake-up for each bot.
const phases = 16

// frameClock paces one bot, and counts the frames that the bot had no time for.
type frameClock struct {
	period time.Duration
	// due is when the next frame should begin. It moves only by whole periods, so the bot keeps its phase.
	due time.Time
	// frames counts the frames that have come due since the last call of take.
	frames int64
	// late counts how many of those frames were skipped.
	late int64
}

func newFrameClock(began time.Time, period time.Duration, bot int) frameClock {
	return frameClock{period: period, due: began.Add(period * time.Duration(bot%phases) / phases)}
}

// resume passes over the frames in which the bot had no client, without counting them.
func (c *frameClock) resume(now time.Time) {
	if !now.Before(c.due) {
		c.due = c.due.Add((now.Sub(c.due)/c.period + 1) * c.period)
	}
}

// wait sleeps until the next frame is due, and returns the time.
func (c *frameClock) wait() time.Time {
	time.Sleep(time.Until(c.due))
	now := time.Now()
	skipped := max(now.Sub(c.due)/c.period, 0)
	c.due = c.due.Add((skipped + 1) * c.period)
	c.frames += int64(skipped) + 1
	c.late += int64(skipped)
	return now
}

// take returns the counts, and resets them.
func (c *frameClock) take() (frames, late int64) {
	frames, late = c.frames, c.late
	c.frames, c.late = 0, 0
	return frames, late
}
