package predict

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Spawns holds the entities that a client has spawned ahead of the server. Such an entity has a local ID until the
// server's copy arrives. The two are matched by their lineages and their ticks. A server uses it only to keep lineages.
type Spawns struct {
	store  *entity.Store
	clock  *timeline.Clock
	policy *Policy
	// unconfirmed lists the predicted spawns that the server has not confirmed, oldest first.
	unconfirmed []*entity.Entity
	// placeholders lists the entities that [Spawns.Placeholder] has made in the current tick.
	placeholders []*entity.Entity
	// ended lists the entities whose despawn the client has predicted.
	ended    []entity.Ref
	lineages entity.PerEntity[Lineage]
	broods   entity.PerEntity[brood]
	// runs counts the times that a tick has been run.
	runs uint64
	// made counts the local IDs that have been given out.
	made protocol.ID
}

// Spawn makes the entity that cause spawns on this tick. A replay gets the entity that it made the first time.
func (s *Spawns) Spawn(cause *entity.Entity, replaying bool) *entity.Entity {
	lineage := s.nextLineage(cause)
	var e *entity.Entity
	if replaying {
		e = s.findRepeatable(lineage)
	}
	if e == nil {
		e = s.store.Create(s.nextLocalID(), cause.Owner)
		s.policy.statuses.Of(e).predicted = true
		s.unconfirmed = append(s.unconfirmed, e)
	}
	s.setCause(e, cause, lineage)
	e.Hidden = false
	e.Ended = false
	s.policy.statuses.Of(e).overdue = false
	return e
}

func (s *Spawns) nextLocalID() protocol.ID {
	s.made++
	return entity.FirstLocalID + s.made
}

// Placeholder makes an entity in place of one that a relayed entity spawns. The real one comes from the server. The
// placeholder lets the game's Step go on to set the entity up, but nothing else sees it, and it goes when the tick
// ends.
func (s *Spawns) Placeholder(cause *entity.Entity) *entity.Entity {
	e := s.store.CreateUnwatched(s.nextLocalID(), cause.Owner)
	e.Hidden = true
	s.policy.statuses.Of(e).relayed = true
	s.placeholders = append(s.placeholders, e)
	return e
}

// EndTick removes the tick's placeholders.
func (s *Spawns) EndTick() {
	for _, e := range s.placeholders {
		if !e.Dead {
			e.Destroy()
		}
	}
	s.placeholders = s.placeholders[:0]
}

// findRepeatable returns the oldest unconfirmed spawn that has the given lineage and that a replay may reuse, or nil.
// A replay may reuse a spawn that it has hidden, or one that is overdue.
func (s *Spawns) findRepeatable(lineage Lineage) *entity.Entity {
	for _, e := range s.unconfirmed {
		if !e.Dead && s.lineages.Get(e) == lineage && (e.Hidden || s.policy.statuses.Get(e).overdue) {
			return e
		}
	}
	return nil
}

// mayBe reports whether a predicted spawn has the cause that the server names. Wire version 1 names no path.
func (s *Spawns) mayBe(e *entity.Entity, o message.Opening) bool {
	if o.Path == 0 {
		return e.Cause == o.Cause
	}
	return s.lineages.Get(e) == Lineage{Origin: o.Cause, Path: o.Path}
}

// takeMatch removes and returns the spawn with the opening's cause whose tick is nearest to bornAt. It returns nil if
// no such spawn is within sameMoment of bornAt.
func (s *Spawns) takeMatch(o message.Opening, bornAt protocol.Tick) *entity.Entity {
	best := -1
	bestDistance := s.clock.Ticks(sameMoment) + 1
	for i, e := range s.unconfirmed {
		distance := max(e.BornAt, bornAt) - min(e.BornAt, bornAt)
		if !e.Dead && s.mayBe(e, o) && distance < bestDistance {
			best = i
			bestDistance = distance
		}
	}
	if best < 0 {
		return nil
	}
	e := s.unconfirmed[best]
	s.unconfirmed = slices.Delete(s.unconfirmed, best, best+1)
	return e
}

// renameCause updates the Cause of each predicted spawn, after the entity that caused it has changed its ID.
func (s *Spawns) renameCause(from, to protocol.ID) {
	for _, e := range s.unconfirmed {
		if e.Cause == from {
			e.Cause = to
		}
	}
}

// destroyIf destroys the unconfirmed spawns that match, and forgets those that have died in any other way.
func (s *Spawns) destroyIf(match func(*entity.Entity) bool) {
	s.unconfirmed = slices.DeleteFunc(s.unconfirmed, func(e *entity.Entity) bool {
		if !e.Dead && match(e) {
			e.Destroy()
		}
		return e.Dead
	})
}

// DestroyAfter destroys the unconfirmed spawns from ticks after the given one. Call it when the client's clock has
// jumped back. Those spawns would otherwise stay until the server reached their ticks.
func (s *Spawns) DestroyAfter(tick protocol.Tick) {
	s.destroyIf(func(e *entity.Entity) bool { return e.BornAt > tick })
}

// Reset forgets every spawn. The caller must have destroyed the entities.
func (s *Spawns) Reset() {
	s.unconfirmed = nil
	s.placeholders = nil
	s.ended = nil
}
