package predict

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// comparison is what comparing a server's predicted state with the client's prediction found.
type comparison struct {
	// wrong says that some entity was mispredicted.
	wrong bool
	// hasNews says that the later ticks must be run again even if no entity was mispredicted. That is so if the state
	// has an entity which the client was not predicting yet, or a relayed command that has changed.
	hasNews bool
	// hasUnknownOwn says that the state lists an entity of the player's which has not arrived yet.
	hasUnknownOwn bool
	// cause is the most severe of the reasons for a rollback.
	cause cause
}

// check is what a [Reconciler] keeps about one cell.
type check struct {
	// round is the last comparison whose state had the cell: see [Reconciler.round].
	round uint64
	// authority is the server's exact value in that comparison. It is nil until the first one.
	authority erased.Value
	// cause is where the cell's prediction was wrong in that comparison. It is the zero cause if it was right.
	cause cause
	// uncorrected is the live value just before the last rollback. It is nil until the first one.
	uncorrected erased.Value
	// uncorrectedIn is the comparison that led to that rollback.
	uncorrectedIn uint64
}

// compare compares a server's predicted state, which is for the given tick, with what the client predicted for that
// tick. It fills r.listed with the entities to go on predicting.
func (r *Reconciler) compare(state *ExactState, tick protocol.Tick) (found comparison, err error) {
	r.round++
	r.listed = r.listed[:0]
	for i := range state.Entities {
		listed := &state.Entities[i]
		e := r.state.Display.store.Find(listed.ID)
		if e == nil {
			found.hasUnknownOwn = found.hasUnknownOwn || listed.Own
			continue
		}
		e.TeleportedAt = max(e.TeleportedAt, listed.TeleportedAt)
		if !r.mayPredict(e, listed.Own, tick) {
			continue
		}
		result, err := r.compareEntity(e, state, listed, tick)
		if err != nil {
			return found, err
		}
		if r.keep(e, listed.Own, result, tick) {
			found.wrong = found.wrong || result.wrong
			found.hasNews = found.hasNews || result.hasNews
			found.cause.raiseTo(result.cause)
		}
	}
	return found, nil
}

// mayPredict reports whether to use the exact state that the server sent for an entity. The parameter own says that the
// player owned the entity when the server sent that state.
func (r *Reconciler) mayPredict(e *entity.Entity, own bool, tick protocol.Tick) bool {
	display := r.state.Display
	status := r.state.Policy.statuses.Get(e)
	switch {
	case own != (e.Owner == display.roster.Local):
		return false // the datagram and the stream disagree for the moment about a transfer
	case entity.IsLocalID(e.ID) || status.keptIn == r.round:
		return false // no honest server names such an entity, or names one twice
	case tick < status.listedAt:
		return false // another zone has sent a later state
	default:
		return own || !r.state.Policy.OwnOnly && display.clock.Uptime >= status.suspendedUntil
	}
}

// compareEntity takes in the exact values and the relayed commands of one entity.
func (r *Reconciler) compareEntity(
	e *entity.Entity, state *ExactState, listed *ExactEntity, tick protocol.Tick,
) (found comparison, err error) {
	status := r.state.Policy.statuses.Of(e)
	wasPredicted := status.predicted
	relayed := false
	for _, value := range state.ValuesOf(listed) {
		c := e.Cell(value.Table.Channel)
		switch {
		case c == nil:
		case c.Channel.Reconciled():
			if err := r.compareValue(c, state.LanesOf(value), listed.Fields(), tick); err != nil {
				return found, err
			}
			mistake := r.state.Display.cells.Of(c).check.cause
			found.wrong = found.wrong || wasPredicted && mistake.isSet()
			found.cause.raiseTo(mistake)
		case !listed.Own:
			relayed = true
			if r.commands.Input(c).Relay(state.LanesOf(value)) {
				found.hasNews = true
				found.cause.raiseTo(changedCommand(c))
			}
		}
	}
	status.relayed = relayed

	if r.state.Spawns.endedBy(e, tick) {
		found.wrong = true
		found.cause = wrongDespawn(e)
	}
	if !wasPredicted {
		found.hasNews = true
		found.cause = newlyPredicted(e)
	}
	return found, nil
}

// compareValue sets a cell's [check] from the server's exact value for a tick.
func (r *Reconciler) compareValue(c *entity.Cell, lanes []uint32, fields wire.View, tick protocol.Tick) error {
	display := r.state.Display
	valueType := c.Channel.Type
	m := display.cells.Of(c)
	if m.check.authority == nil {
		m.check.authority = valueType.New()
	}
	predicted := m.saved.at(tick)
	wasSkipped := predicted == nil
	if wasSkipped {
		predicted = c.Value
	}
	// Start from the value that was predicted for the tick, so that a rollback also restores that tick's local fields.
	valueType.Copy(m.check.authority, predicted)
	if err := display.pair.coder.Restore(c.Channel.Exact(), m.check.authority, lanes, fields); err != nil {
		return err
	}

	m.check.round = r.round
	m.check.cause = cause{}
	if wasSkipped {
		m.check.cause = skippedTick(c.Entity)
	} else if valueType.Apart(m.check.authority, predicted) {
		m.check.cause = display.wrongField(c, predicted, m.check.authority)
	}
	return nil
}

// keep notes the result of comparing an entity. Unless the client now gives up on predicting the entity, keep adds the
// entity to r.listed and returns true.
func (r *Reconciler) keep(e *entity.Entity, own bool, result comparison, tick protocol.Tick) bool {
	status := r.state.Policy.statuses.Of(e)
	status.listedAt = tick
	status.listedOwner = e.Owner
	status.misses++
	if !result.wrong {
		status.misses = 0
	}
	if !own && status.misses >= missesToSuspend && !r.keepsPredicting(e) {
		status.suspendedUntil = r.state.Display.clock.Uptime + suspendFor
		return false
	}
	status.keptIn = r.round
	r.listed = append(r.listed, e.Ref())
	return true
}

// keepsPredicting reports whether to go on predicting an entity that is often wrong. By default that is so only for a
// relayed entity, which is bound to be wrong whenever its player steers.
func (r *Reconciler) keepsPredicting(e *entity.Entity) bool {
	policy := r.state.Policy
	keep := policy.Relayed(e)
	if policy.Keep != nil {
		r.state.Display.faults.Protect("KeepPredicting", func() { keep = policy.Keep(e.Ref()) })
	}
	return keep
}
