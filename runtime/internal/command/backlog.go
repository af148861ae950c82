package command

import (
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// A server runs exactly one command of an entity on each tick, so that a client can gain no speed. When commands come
// late, the server runs their turning points first, one on each tick, and then skips to the newest command. So a late
// press is delayed, and is neither lost nor doubled.

const (
	// maxBacklogTicks is how many ticks in a row may run a late command while newer ones wait. The server then skips to
	// the newest. Otherwise a client that toggles a button on every tick would stay behind for ever.
	maxBacklogTicks = 64
	// maxDisplaced is the most commands that [Input.Restart] keeps.
	maxDisplaced = 32
)

// backlog is the state of an [Input] whose commands have not all run on their own ticks.
type backlog struct {
	// hasLate says that the ring may hold commands whose ticks have passed, and that have not run.
	hasLate bool
	// ticks counts the ticks in a row that have run a late command while newer ones waited.
	ticks int
	// displaced holds the commands that were still waiting when the client's clock jumped back, oldest first.
	displaced []tickCommand
	// restarts is the client's count of such jumps. It is set only if knowsRestarts is.
	restarts      uint8
	knowsRestarts bool
}

// PutLate stores a command whose tick has passed.
func (in *Input) PutLate(tick protocol.Tick, c message.Command) {
	in.Put(tick, c)
	in.backlog.hasLate = true
}

// takeNext returns the command to run on a tick, or nil if no new command is waiting.
func (in *Input) takeNext(now protocol.Tick, turns *TurningPoints) *tickCommand {
	b := &in.backlog
	if len(b.displaced) > 0 {
		next := &b.displaced[0]
		// Keep in.newest at its tick, so that the later commands in the ring still count as waiting.
		next.tick = in.newest.tick
		b.displaced = b.displaced[1:]
		b.hasLate = true
		return next
	}
	if !b.hasLate {
		return in.stored(now)
	}

	newest := in.newestWaiting(now)
	if newest != nil && b.ticks < maxBacklogTicks {
		if late := turns.Between(in, in.lastApplied, in.newest.tick, newest.tick); len(late) > 0 {
			b.ticks++
			return in.stored(late[0])
		}
	}
	b.hasLate = false
	b.ticks = 0
	return newest
}

// newestWaiting returns the newest command up to a tick that is newer than the last one that ran, or nil.
func (in *Input) newestWaiting(upTo protocol.Tick) *tickCommand {
	var newest *tickCommand
	for i := range in.ring {
		c := &in.ring[i]
		isWaiting := c.lanes != nil && c.tick > in.newest.tick && c.tick <= upTo
		if isWaiting && (newest == nil || c.tick > newest.tick) {
			newest = c
		}
	}
	return newest
}

// Restart takes a client's [message.Simulation.Restarts], before that client's commands are stored. If the count has
// changed, the client is about to send new commands for ticks that it has sent commands for already. Restart makes room
// for the new ones, and queues the old commands' presses to run first.
func (in *Input) Restart(restarts uint8, now protocol.Tick, turns *TurningPoints) {
	b := &in.backlog
	changed := b.knowsRestarts && b.restarts != restarts
	b.restarts = restarts
	b.knowsRestarts = true
	if !changed {
		return
	}

	if newest := in.newestWaiting(now + limits.CommandWindow); newest != nil {
		before := in.lastApplied
		if len(b.displaced) > 0 {
			before = b.displaced[len(b.displaced)-1].lanes
		}
		for _, tick := range turns.Between(in, before, in.newest.tick, newest.tick) {
			b.displace(in.stored(tick))
		}
		b.displace(newest)
	}
	in.ForgetStored()
}

func (b *backlog) displace(c *tickCommand) {
	if len(b.displaced) < maxDisplaced {
		b.displaced = append(b.displaced, tickCommand{lanes: slices.Clone(c.lanes), lag: c.lag})
	}
}
