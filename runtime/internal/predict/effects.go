package predict

import (
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Effects remembers the effects, such as the sound of a shot, that a client has played ahead of the server.
// When the server's copy of one arrives, the client does not play it again.
type Effects struct {
	clock  *timeline.Clock
	played []effect
}

type effect struct {
	// method is the number of the effect's message.
	method int
	// cause is the entity that the effect is about.
	cause protocol.ID
	tick  protocol.Tick
}

// NotePlayed records an effect on the current tick, and forgets those whose copies can no longer arrive.
func (e *Effects) NotePlayed(method int, cause protocol.ID) {
	now := e.clock.Tick
	lifetime := limits.CommandWindow + e.clock.Ticks(sameMoment)
	e.played = slices.DeleteFunc(e.played, func(old effect) bool { return old.tick+lifetime < now })
	e.played = append(e.played, effect{method: method, cause: cause, tick: now})
}

// TakePlayed reports whether the server's copy of an effect, sent on the current tick, has been played already.
// Each effect that was played matches only one copy.
func (e *Effects) TakePlayed(method int, cause protocol.ID) bool {
	now := e.clock.Tick
	at := slices.IndexFunc(e.played, func(played effect) bool {
		recent := played.tick <= now && now-played.tick <= e.clock.Ticks(sameMoment)
		return played.method == method && played.cause == cause && recent
	})
	if at < 0 {
		return false
	}
	e.played = slices.Delete(e.played, at, at+1)
	return true
}

// renameCause updates the effects about an entity whose ID has changed.
func (e *Effects) renameCause(from, to protocol.ID) {
	for i := range e.played {
		if e.played[i].cause == from {
			e.played[i].cause = to
		}
	}
}
