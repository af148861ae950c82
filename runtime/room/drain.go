package room

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/session"
)

const (
	// movesPerWorker is how many rooms move at once, for each of the server's workers. A move lasts until its players
	// have reconnected, so this also keeps their handshakes from swamping the other server.
	movesPerWorker = 2
	// drainInterval is how often a draining server looks for rooms to move.
	drainInterval = 50 * time.Millisecond
	// stragglerInterval is how often a server that has no rooms left asks whether their players have all followed.
	stragglerInterval = 250 * time.Millisecond
	// drainWarningDelay is how long a drain may wait for another server or for a player, before the log says so.
	drainWarningDelay = 3 * time.Second
	// firstMoveRetryWait is the pause after a room has failed to move. It doubles with each failure, up to
	// maxMoveRetryWait, because each attempt may pause the room.
	firstMoveRetryWait = 500 * time.Millisecond
	maxMoveRetryWait   = 30 * time.Second
)

// Drain empties the server without ending anyone's match, and returns once no room is left. The server takes no new
// rooms from then on, and sends new players to the other servers of its cluster.
//
// A room whose kind has an OnMoved moves to another server, as soon as there is one that can run it. Any other room
// takes no new players, and plays to its end. If ctx is done first, Drain returns an error, and the remaining rooms
// play on until [Server.Run] returns.
//
// A player who was away while their room moved may know no address but this server's. So Drain also waits until every
// such player has followed their room or lost their seat.
func (s *Server) Drain(ctx context.Context) error {
	s.mu.Lock()
	s.advanceTo(draining)
	fixed := map[string]int{}
	for _, r := range s.rooms.byID {
		r.publish()
		if r.kind.OnMoved == nil && r.state != ended {
			fixed[r.kind.Name]++
		}
	}
	s.mu.Unlock()
	for kind, count := range fixed {
		s.logger.Info("some rooms play to their end, because their kind has no OnMoved", "kind", kind, "rooms", count)
	}

	var moves errgroup.Group
	moves.SetLimit(movesPerWorker * s.config.Workers)
	defer func() { _ = moves.Wait() }() // No move returns an error.
	warning := time.AfterFunc(drainWarningDelay, s.warnOfStrandedRooms)
	defer warning.Stop()
	for {
		movable, remaining := s.roomsToMove()
		if remaining == 0 {
			s.logger.Info("no room is left", "moved", s.countMoved())
			s.awaitStragglers(ctx)
			return nil
		}
		for _, r := range movable {
			moves.Go(func() error {
				s.attemptMove(ctx, r)
				return nil
			})
		}
		if !cluster.Sleep(ctx, drainInterval) {
			return fmt.Errorf("drain: %d rooms remain: %w", remaining, context.Cause(ctx))
		}
	}
}

func (s *Server) countMoved() (count uint64) {
	for _, k := range s.kinds {
		count += k.counters.movedOut.Load()
	}
	return count
}

// warnOfStrandedRooms logs the rooms that could move, if only there were a server to take them.
func (s *Server) warnOfStrandedRooms() {
	s.mu.Lock()
	canMove := s.movableKinds()
	stranded := 0
	for _, r := range s.rooms.byID {
		if r.kind.OnMoved != nil && !canMove[r.kind] {
			stranded++
		}
	}
	s.mu.Unlock()
	if stranded > 0 {
		const warning = "no other server is in this one's cluster to take its rooms, so they play on here"
		s.logger.Warn(warning, "rooms", stranded)
	}
}

// awaitStragglers returns once no other server has a player who last connected to this one, or once ctx is done.
func (s *Server) awaitStragglers(ctx context.Context) {
	s.mu.Lock()
	others := slices.Collect(maps.Keys(s.members.byID))
	s.mu.Unlock()
	notice := time.AfterFunc(drainWarningDelay, func() {
		s.logger.Info("waiting for some players to follow their rooms")
	})
	defer notice.Stop()
	for _, process := range others {
		for s.hasStragglersAt(ctx, process) {
			if !cluster.Sleep(ctx, stragglerInterval) {
				return
			}
		}
	}
}

func (s *Server) hasStragglersAt(ctx context.Context, process string) bool {
	s.mu.Lock()
	canAsk := s.members.canReach(process)
	s.mu.Unlock()
	if !canAsk {
		return false
	}
	_, err := s.call(ctx, process, call{Stragglers: &s.id})
	return errors.Is(err, session.TryAgain)
}

// isLikelyToMove reports whether a draining server should keep an empty room in order to move it. The caller must hold
// the mutex.
func (r *Room) isLikelyToMove() bool {
	return r.moving.failures == 0 && r.server.canMove(r.kind)
}

// moveAttempts is what a draining server remembers about its attempts to move one room.
type moveAttempts struct {
	// isUnderWay is true while an attempt is running or is about to.
	isUnderWay bool
	// failures counts the attempts that have failed.
	failures int
	// retryAt is the earliest time for the next attempt.
	retryAt time.Time
}

// canMove reports whether a kind's rooms may move, and another server would take them. The caller must hold the mutex.
func (s *Server) canMove(k *kind) bool {
	return k.OnMoved != nil && len(s.members.hostsFor(k.Name)) > 0
}

// movableKinds returns the result of [Server.canMove] for each kind. The caller must hold the mutex.
func (s *Server) movableKinds() map[*kind]bool {
	movable := map[*kind]bool{}
	for _, k := range s.kinds {
		movable[k] = s.canMove(k)
	}
	return movable
}

// roomsToMove returns the rooms whose move should be attempted now, and counts all the rooms that remain.
func (s *Server) roomsToMove() (movable []*Room, remaining int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	canMove := s.movableKinds()
	for _, r := range s.rooms.byID {
		r.endIfEmpty() // An empty room is kept only while it is likely to move.
		isDue := !r.moving.isUnderWay && !time.Now().Before(r.moving.retryAt)
		if canMove[r.kind] && r.state == running && isDue {
			r.moving.isUnderWay = true
			movable = append(movable, r)
		}
	}
	return movable, len(s.rooms.byID) + len(s.arrivals.byProof)
}

func (s *Server) attemptMove(ctx context.Context, r *Room) {
	s.mu.Lock()
	failures := r.moving.failures
	s.mu.Unlock()

	err := (&departure{room: r, failures: failures}).run(ctx)
	hasFailed := err != nil && ctx.Err() == nil && r.ctx.Err() == nil
	if hasFailed {
		r.kind.counters.failedMoves.Add(1)
		r.logger().Warn("a room could not move, and plays on here", "error", err)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	r.moving.isUnderWay = false
	if hasFailed {
		r.moving.failures++
		r.moving.retryAt = time.Now().Add(doubled(firstMoveRetryWait, failures, maxMoveRetryWait))
	}
}

// doubled returns a duration after it has been doubled a number of times, but no more than limit.
func doubled(d time.Duration, times int, limit time.Duration) time.Duration {
	const maxTimes = 16 // Any more could overflow.
	return min(d<<min(times, maxTimes), limit)
}
