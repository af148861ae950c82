package predict

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// A client cannot destroy an entity that the server has, because the server may disagree. So a predicted despawn only
// marks the entity as Ended. The entity is destroyed when the server's despawn arrives, and comes back if the server's
// exact state shows that it lived on.

// End predicts that one of the player's own entities is despawned on the current tick.
func (s *Spawns) End(e *entity.Entity) {
	e.Ended = true
	s.policy.statuses.Of(e).endedAt = s.clock.Tick
	if ref := e.Ref(); !slices.Contains(s.ended, ref) {
		s.ended = append(s.ended, ref)
	}
}

// endedBy reports whether the client has predicted that an entity is gone after a tick.
func (s *Spawns) endedBy(e *entity.Entity, tick protocol.Tick) bool {
	return e.Ended && s.policy.statuses.Get(e).endedAt <= tick
}

// reviveIf takes back the predicted despawns that match, and forgets those that the server has confirmed.
func (s *Spawns) reviveIf(match func(e *entity.Entity, endedAt protocol.Tick) bool) {
	s.ended = slices.DeleteFunc(s.ended, func(ref entity.Ref) bool {
		e := ref.Live()
		if e != nil && e.Ended && match(e, s.policy.statuses.Get(e).endedAt) {
			e.Ended = false
		}
		return e == nil || !e.Ended
	})
}
