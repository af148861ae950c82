package predict

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// rollBack puts the predicted entities back to the server's state at a tick, and runs the ticks since then again.
// The difference that this makes fades in, except for an entity that has teleported since snapshot lastChecked.
func (r *Reconciler) rollBack(to protocol.Tick, lastChecked timeline.Snapshot, found comparison) {
	display := r.state.Display
	for c := range r.simulatedCells {
		display.BeginCorrection(c)
		r.keepUncorrected(c)
	}
	for c := range r.simulatedCells {
		r.restore(c, to)
	}
	r.state.Spawns.reviveIf(func(e *entity.Entity, endedAt protocol.Tick) bool {
		status := r.state.Policy.statuses.Get(e)
		livesOnServer := status.keptIn == r.round && status.listedAt == to
		return status.predicted && (endedAt > to || livesOnServer)
	})
	for _, e := range r.state.Spawns.unconfirmed {
		e.Hidden = e.BornAt > to
		r.state.Policy.statuses.Of(e).overdue = !found.hasUnknownOwn && e.HasReconciled() && !e.Ended
	}

	r.replay(to)

	// A spawn that is still hidden was not made again, so the corrected game does not have it.
	r.state.Spawns.destroyIf(func(e *entity.Entity) bool { return e.Hidden })
	for c := range r.simulatedCells {
		display.EndCorrection(c)
		if c.Entity.TeleportedAt > lastChecked {
			display.StopFading(c.Entity)
		}
		r.noteCorrection(c, to, found.cause)
	}
}

// restore gives a cell the server's value for a tick or, if the server sent none, the value that the client saved.
func (r *Reconciler) restore(c *entity.Cell, tick protocol.Tick) {
	m := r.state.Display.cells.Of(c)
	if m.check.round == r.round {
		c.Channel.Type.Copy(c.Value, m.check.authority)
	} else if saved := m.saved.at(tick); saved != nil {
		c.Channel.Type.Copy(c.Value, saved)
	}
	m.saved.save(c, tick, limits.CommandWindow)
	r.state.Policy.statuses.Of(c.Entity).predicted = true
}

// replay runs the ticks after from, up to the client's present tick.
func (r *Reconciler) replay(from protocol.Tick) {
	clock := r.state.Display.clock
	tickBefore := clock.Tick
	r.state.Replaying = true
	clock.Tick = from
	r.game.Restored()
	// The commands for older ticks have been overwritten, so a longer replay is impossible.
	if r.ticks.Tick-from < limits.CommandWindow {
		for tick := from + 1; tick <= r.ticks.Simulated() && r.game.Step(tick); tick++ {
			r.Replayed++
		}
	}
	r.state.Replaying = false
	clock.Tick = tickBefore
}
