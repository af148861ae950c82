// Package steady turns the times that a game passes to Update into times that never go back.
// A wall clock can be set back, and a loop that waited for it to catch up would freeze.
package steady

import "time"

// Clock follows a caller's clock, and counts a step backwards as no time passing. The zero value is ready to use.
type Clock struct {
	// last is the caller's time at the previous call of Read.
	last time.Time
	// setBack is the sum of all the steps that the caller's clock has taken backwards.
	setBack time.Duration
}

// Read returns the steady time for the caller's time. The two are equal until the caller's clock first goes back.
func (c *Clock) Read(now time.Time) time.Time {
	if now.Before(c.last) {
		c.setBack += c.last.Sub(now)
	}
	c.last = now
	return now.Add(c.setBack)
}

// ToCaller returns what the caller's clock will show at a steady time.
func (c *Clock) ToCaller(steady time.Time) time.Time { return steady.Add(-c.setBack) }
