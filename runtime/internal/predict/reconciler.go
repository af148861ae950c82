package predict

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/command"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// missesToSuspend is how many snapshots in a row an entity that the player does not own may be mispredicted.
	// After that the client assumes that something it cannot know of is moving the entity, and interpolates it, unless
	// [Policy.Keep] says otherwise.
	missesToSuspend = 3
	// suspendFor is how long a client waits to predict an entity again, after missesToSuspend wrong predictions.
	suspendFor = 2 * time.Second

	// spawnGrace is how long a predicted spawn is kept after the server has passed its tick without making a matching
	// entity. It allows for a command that reached the server late.
	spawnGrace = 100 * time.Millisecond
	// spawnLimit is the longest that an unconfirmed spawn is kept in any case.
	spawnLimit = time.Second

	// HandOffGrace is the least time for which a client keeps an entity that one zone has handed off, so that the next
	// zone has time to send the entity.
	HandOffGrace = 500 * time.Millisecond
)

// Game runs the game's code for a [Reconciler].
type Game interface {
	// Restored tells the game that the predicted values have gone back to the world's current tick.
	Restored()
	// Step runs one tick again. It returns false, and runs nothing, if a callback has connected the client anew.
	Step(tick protocol.Tick) bool
}

// Server is what a [Reconciler] keeps about one server.
type Server struct {
	// Has reports whether an entity comes from this server. It is nil unless the client has several servers.
	Has func(id protocol.ID) bool

	// checkedAt is the last snapshot whose state was compared with the prediction.
	checkedAt timeline.Snapshot
}

// Reconciler keeps a client's prediction in line with the server. It compares each exact state from the server with
// what the client predicted for that tick. If they differ, it rolls back to the server's state and replays the
// ticks since.
type Reconciler struct {
	// Rollbacks counts the snapshots that showed a prediction to be wrong.
	Rollbacks uint64
	// Replayed counts the ticks that were run again.
	Replayed uint64
	// Corrections sums up the corrections, by the field that caused them. It is nil until the first correction.
	Corrections map[string]protocol.Corrections
	// Largest is the largest correction since the caller last cleared it.
	Largest message.Correction

	state    *State
	commands *command.Buffers
	ticks    *TickClock
	game     Game

	// predicted lists the entities that the client steps, apart from its unconfirmed spawns.
	predicted []entity.Ref
	// listed holds the entities in the server's latest predicted state. It becomes the next value of predicted.
	listed []entity.Ref
	// round is the number of the latest comparison of a server's state with the prediction.
	round uint64
	// unreported lists the corrections of the current rollback.
	unreported []Correction
	// confirmedAt is the tick of the latest predicted spawn that the server has confirmed.
	confirmedAt protocol.Tick
	// unknownOwnAt is the tick of the latest state that named an entity of the player's which had not arrived yet,
	// or that followed a lost state which may have named one.
	unknownOwnAt protocol.Tick
}

// NewReconciler returns a reconciler for a new connection, which predicts nothing yet.
func NewReconciler(state *State, commands *command.Buffers, ticks *TickClock, game Game) *Reconciler {
	return &Reconciler{state: state, commands: commands, ticks: ticks, game: game}
}

// Confirm goes on predicting a spawn that [State.Adopt] has matched with the server's.
func (r *Reconciler) Confirm(e *entity.Entity) {
	r.confirmedAt = max(r.confirmedAt, e.BornAt)
	r.predicted = append(r.predicted, e.Ref())
}

// Reconcile acts on a server's newest predicted state, if that is new. It returns an error if the state is malformed.
func (r *Reconciler) Reconcile(server *Server, state *ExactState) error {
	tick := r.state.Display.clock.TickOf(state.At)
	lastChecked := server.checkedAt
	// A rollback to before a confirmed spawn would make that spawn a second time.
	if state.At <= lastChecked || tick < r.confirmedAt || r.ticks.WillSoonSimulate(tick) {
		return nil
	}
	if r.disagreesOnAParent(state) {
		return nil
	}
	server.checkedAt = state.At
	found, err := r.compare(state, tick)
	if err != nil {
		return err
	}

	if found.hasUnknownOwn || state.At > lastChecked+1 {
		r.unknownOwnAt = tick
	}
	r.destroyRejectedSpawns(server, tick, found.hasUnknownOwn)
	r.dropUnlisted(server, tick)
	r.reviveUnconfirmed(tick)
	if found.wrong {
		r.Rollbacks++
	}
	if found.wrong || found.hasNews {
		r.rollBack(tick, lastChecked, found)
		r.reportCorrections()
	}
	return nil
}

// disagreesOnAParent reports whether a state has overtaken a change of parent on the stream, or been overtaken by one.
// Its values may then be in the coordinates of another parent than the one that the game would draw them on.
func (r *Reconciler) disagreesOnAParent(state *ExactState) bool {
	return slices.ContainsFunc(state.Entities, func(listed ExactEntity) bool {
		e := r.state.Display.store.Find(listed.ID)
		return e != nil && !e.Leaving && e.SentParent != listed.Parent
	})
}

// reviveUnconfirmed brings back each entity whose despawn the client predicted long before a tick, and that the server
// has stopped listing but has not despawned. The server may have given such an entity to another player.
func (r *Reconciler) reviveUnconfirmed(tick protocol.Tick) {
	limit := r.state.Display.clock.Ticks(spawnLimit)
	r.state.Spawns.reviveIf(func(e *entity.Entity, endedAt protocol.Tick) bool {
		isTransferred := e.Owner != r.state.Display.roster.Local
		return isTransferred || !r.state.Policy.Predicted(e) && endedAt+limit < tick
	})
}

// destroyRejectedSpawns removes the predicted spawns that the server has had time to make, and has not made. Set
// hasUnknownOwn if the server's predicted state names an entity of the player's that has not arrived yet.
func (r *Reconciler) destroyRejectedSpawns(server *Server, tick protocol.Tick, hasUnknownOwn bool) {
	clock := r.state.Display.clock
	limit := clock.Ticks(spawnLimit)
	grace := clock.Ticks(spawnGrace)
	if hasUnknownOwn {
		grace = limit // the unknown entity may be one of these spawns, still on its way on the stream
	}
	r.state.Spawns.destroyIf(func(e *entity.Entity) bool {
		// Only the server that has the spawn's cause can make the spawn.
		couldMake := server.Has == nil || server.Has(e.Cause)
		// A spawn that has ended is in no later state, though the server's copy may still be on its way.
		mayYetArrive := e.Ended && e.BornAt <= r.unknownOwnAt
		return couldMake && !mayYetArrive && e.BornAt+grace < tick || e.BornAt+limit < tick
	})
}

// dropUnlisted stops predicting the entities that are no longer in the server's predicted state.
func (r *Reconciler) dropUnlisted(server *Server, tick protocol.Tick) {
	for _, ref := range r.predicted {
		e := ref.Live()
		if e == nil || r.state.Policy.statuses.Get(e).keptIn == r.round {
			continue
		}
		if r.mayBeListedElsewhere(server, e, tick) {
			r.state.Policy.statuses.Of(e).keptIn = r.round
			r.listed = append(r.listed, ref)
		} else {
			r.stopPredicting(e)
		}
	}
	r.predicted, r.listed = r.listed, r.predicted
}

// mayBeListedElsewhere reports whether an entity that is missing from one zone's predicted state may be in another
// zone's.
func (r *Reconciler) mayBeListedElsewhere(server *Server, e *entity.Entity, tick protocol.Tick) bool {
	clock := r.state.Display.clock
	status := r.state.Policy.statuses.Get(e)
	if server.Has == nil || e.Owner != status.listedOwner || clock.Uptime < status.suspendedUntil {
		return false
	}
	return !server.Has(e.ID) || tick < status.listedAt+clock.Ticks(HandOffGrace)
}

// stopPredicting gives an entity the values that were last received, and fades it over to its interpolated place.
func (r *Reconciler) stopPredicting(e *entity.Entity) {
	display := r.state.Display
	for c := range e.Reconciled {
		display.BeginCorrection(c)
	}
	status := r.state.Policy.statuses.Of(e)
	status.predicted = false
	status.relayed = false
	for c := range e.Reconciled {
		c.Load(e.FieldsFor(display.roster.Local))
	}
	for c := range e.Reconciled {
		display.EndCorrection(c)
	}
}

// simulatedCells visits the cells that the client steps.
func (r *Reconciler) simulatedCells(yield func(*entity.Cell) bool) {
	visit := func(e *entity.Entity) bool {
		for c := range e.Reconciled {
			if !yield(c) {
				return false
			}
		}
		return true
	}
	for _, ref := range r.predicted {
		if e := ref.Live(); e != nil && !visit(e) {
			return
		}
	}
	for _, e := range r.state.Spawns.unconfirmed {
		if !visit(e) {
			return
		}
	}
}

// SaveTick keeps each predicted value as it is after a tick, to compare with the server's later.
func (r *Reconciler) SaveTick(tick protocol.Tick) {
	for c := range r.simulatedCells {
		r.state.Display.cells.Of(c).saved.save(c, tick, limits.CommandWindow)
	}
}
