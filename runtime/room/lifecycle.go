package room

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// overrunReportInterval is the least time between two log lines about one room's overruns.
const overrunReportInterval = 10 * time.Second

// errHung marks the failure of a room whose code did not return in time.
var errHung = errors.New("the room has hung")

// endKind says how a room ended, which decides what becomes of its players' data.
type endKind uint8

const (
	// endedInOrder lets each player leave as usual, so their data is saved.
	endedInOrder endKind = iota + 1
	// endedByFailure keeps only the saves that the game asked for, because the data may be half changed.
	endedByFailure
	// endedByMove leaves the players and their data to the other server. OnLeave does not run.
	endedByMove
)

// start runs the game's Setup, and then starts the room's ticks. The caller must have the room's turn.
func (r *Room) start() {
	err := r.runGuarded(func() error { return r.host.open(nil) })
	if err != nil {
		r.failToStart(err)
	}
	if errors.Is(err, errHung) {
		return // The goroutine that hung still has the turn.
	}

	r.server.mu.Lock()
	if r.state == starting {
		r.beginTicking()
	}
	r.server.mu.Unlock()
	r.endTurn()
}

// failToStart ends a room whose Setup has failed. If Setup returned a refusal, the players are told that refusal.
func (r *Room) failToStart(cause error) {
	refusal := refusalIn(cause)
	if refusal == nil || errors.Is(cause, protocol.Internal) {
		r.fail(cause)
		return
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.end(refusal, endedByFailure)
}

// beginTicking makes a room run whose session has been opened. The caller must hold the mutex.
func (r *Room) beginTicking() {
	r.world = r.host.session.World()
	r.task = r.server.pool.Add(runner{r}, r.host.tickRate)
	r.setState(running)
	r.endIfEmpty()
}

// runGuarded runs the game's code on a goroutine of its own. It returns a panic as an error, and gives up with errHung
// once [Limits.Hang] has passed.
func (r *Room) runGuarded(work func() error) error {
	done := make(chan error, 1)
	go func() { done <- fault.Safely(work) }()
	hang := r.server.config.Limits.Hang
	select {
	case err := <-done:
		return err
	case <-time.After(hang):
		return fmt.Errorf("%w for %v", errHung, hang)
	}
}

// takeTurn waits until no other goroutine is running the room's session. It reports false if ctx is done first.
func (r *Room) takeTurn(ctx context.Context) bool {
	select {
	case r.turn <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (r *Room) endTurn() { <-r.turn }

// runner implements [pool.Runner]. It is a type of its own, to keep these methods out of the public API.
type runner struct{ room *Room }

// Tick runs the room's session, unless the room is being moved or closed.
func (t runner) Tick(due time.Time) {
	r := t.room
	select {
	case r.turn <- struct{}{}:
	default:
		return
	}
	if r.ctx.Err() == nil {
		if err := fault.Safely(func() error { return r.host.update(due) }); err != nil {
			r.fail(err)
		}
	}
	r.endTurn()
}

// Overran reports a slow tick.
func (t runner) Overran() {
	r := t.room
	count := r.overruns.Add(1)
	r.kind.counters.overruns.Add(1)

	r.server.mu.Lock()
	isDue := time.Since(r.reportedAt) >= overrunReportInterval
	if isDue {
		r.reportedAt = time.Now()
	}
	r.server.mu.Unlock()
	if isDue {
		limit := r.server.config.Limits.Overrun
		r.logger().Warn("a room's tick overran, so its worker was replaced", "limit", limit, "overruns", count)
	}
}

// Hung ends a room whose tick has not returned.
func (t runner) Hung() {
	t.room.fail(fmt.Errorf("%w in a tick for %v", errHung, t.room.server.config.Limits.Hang))
}

// fail ends the room because its code has panicked or hung. Any goroutine may call it.
func (r *Room) fail(cause error) {
	r.logger().Error("a room has failed", "error", cause)
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if r.endedAs != endedByFailure {
		r.kind.counters.failed.Add(1)
	}
	reason := refuse(Failed, "the room has stopped because of a fault in the game")
	if r.state != ended {
		r.end(reason, endedByFailure)
	} else if r.endedAs == endedInOrder {
		r.endedAs = endedByFailure
		r.dropAllSeats(reason)
	}
}

// endIfEmpty ends a running room that has no seats, at once or after [Kind.KeepEmpty]. The caller must hold the mutex.
func (r *Room) endIfEmpty() {
	s := r.server
	switch {
	case len(r.seats) > 0 || r.state != running:
	case r.kind.KeepEmpty == 0 || s.stage != serving && !r.isLikelyToMove():
		r.end(refuseAsEnded(), endedInOrder)
	case r.emptyTimer == nil:
		var timer *time.Timer
		timer = time.AfterFunc(r.kind.KeepEmpty, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if r.emptyTimer == timer {
				r.end(refuseAsEnded(), endedInOrder)
			}
		})
		r.emptyTimer = timer
	}
}

func (r *Room) stopEmptyTimer() {
	if r.emptyTimer != nil {
		r.emptyTimer.Stop()
		r.emptyTimer = nil
	}
}

// end ends the room, unless it has ended already. The room's session closes in the background. The caller must hold the
// mutex.
func (r *Room) end(reason *protocol.Refusal, how endKind) {
	if r.state == ended {
		return
	}
	s := r.server
	r.setState(ended)
	r.endedAs = how
	r.world = nil
	r.stopEmptyTimer()
	if r.task != nil {
		s.pool.Remove(r.task)
	}
	if s.rooms.byID[r.id] == r {
		s.rooms.ended.Add(r.id, ending{reason: reason, moves: r.listing.Moves})
	}
	if how != endedByMove {
		r.sendQuickPlayersOn()
	}
	if how == endedByFailure {
		// The session may never be able to tell the players itself.
		r.dropAllSeats(reason)
	}
	r.publish()
	r.cancel()
	go r.close(reason)
}

// close closes the session of a room that has ended, which tells the players why.
func (r *Room) close(reason *protocol.Refusal) {
	s := r.server
	ctx, cancel := context.WithTimeout(s.ctx, s.config.Limits.Hang)
	defer cancel()
	s.mu.Lock()
	hadFailed := r.endedAs == endedByFailure
	s.mu.Unlock()
	if hadFailed {
		// A room that has hung never gives up its turn, and must not delay the server's stopping.
		r.releaseHold()
	} else {
		defer r.releaseHold()
	}

	err := errHung
	if r.takeTurn(ctx) {
		err = r.runGuarded(func() error { return r.host.close(reason) })
	}
	if err != nil && !hadFailed {
		r.fail(fmt.Errorf("close: %w", err))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r.dropAllSeats(reason)
}

// releaseHold removes one reason for the server to keep the room, and removes the room with the last one.
func (r *Room) releaseHold() {
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	r.holds--
	if r.holds > 0 || s.rooms.byID[r.id] != r {
		return
	}
	delete(s.rooms.byID, r.id)
	s.directory.Remove(r.id, s.id)
	if s.config.Cluster != nil {
		s.members.publisher.Set(roomKey(s.id, r.id), nil)
	}
}
