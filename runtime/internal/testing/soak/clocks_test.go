package soak

import (
	"slices"
	"time"
)

// randomJump returns how far a clock is to jump, or 0 if the match has no clock jumps. A jump may be up to an hour,
// which is more than half of the range of the 16-bit tick in a command: 9 to 27 minutes, depending on the tick rate.
func (r *run) randomJump() time.Duration {
	jumps := slices.Concat(
		ifFeature(r, forwardClockJumps, 3*time.Second, r.upTo(time.Hour), r.upTo(time.Hour)),
		ifFeature(r, backwardClockJumps, -r.upTo(time.Second), -r.upTo(time.Hour)),
	)
	if len(jumps) == 0 {
		return 0
	}
	return pick(r, jumps...)
}

// jumpServerClock updates the server once with a wrong time. The network's next update has the right time again,
// which the server sees as a jump the other way. One of the two jumps is always backward.
func (r *run) jumpServerClock() {
	if r.has(backwardClockJumps) {
		r.server.Update(r.net.Now().Add(r.randomJump()))
	}
}

// jumpPlayerClock moves a player's clock for the rest of the random part of the match.
func (r *run) jumpPlayerClock(p *player) {
	p.clockOffset += r.randomJump()
	r.setPaused(p, p.paused)
}

// updateWithOwnClock updates a player whose clock has jumped. The network cannot, because it has only one clock.
func (r *run) updateWithOwnClock(p *player) {
	if p.clockOffset != 0 && !p.paused {
		p.Update(r.net.Now().Add(p.clockOffset))
	}
}

// setPaused stops or resumes a player's updates. If the player's clock has jumped,
// the network leaves the player alone in either case, and [run.updateWithOwnClock] does the updates.
func (r *run) setPaused(p *player, paused bool) {
	p.paused = paused
	r.net.Pause(p.Client, paused || p.clockOffset != 0)
}
