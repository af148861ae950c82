package soak

import (
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/world"
)

// watchedValues is a copy of the Urgent channel that is built only from the calls of a watcher.
type watchedValues map[world.Entity]Urgent

// watch adds a watcher to a world, and returns the values that the watcher keeps up to date. The old value in each
// call must be the new value of the previous call. The server must not call twice in a snapshot for one entity.
func (r *run) watch(w *world.World) watchedValues {
	values := watchedValues{}
	lastCallAt := map[world.Entity]world.Tick{}
	UrgentChannel.Watch(w, func(e world.Entity, old, cur *Urgent) {
		last, had := values[e]
		followsLastCall := (!had && old == nil) || (had && old != nil && *old == last)
		calledTwice := w.IsServer() && lastCallAt[e] == w.Tick()
		if r.has(watcherChecks) && (!followsLastCall || calledTwice) {
			r.failf("a watcher on machine %d knew %v of %v (%v), and was told %v to %v; twice in a snapshot: %v",
				w.Local(), last, e, had, old, cur, calledTwice)
		}
		lastCallAt[e] = w.Tick()
		if cur == nil {
			delete(values, e)
		} else {
			values[e] = *cur
		}
		r.mayPanic()
	})
	return values
}

// replaceWatchedChannel removes the Urgent channel from an entity and adds it again in the same tick.
// The new value is 0 or 1, so it sometimes equals the old value.
func (r *run) replaceWatchedChannel(e world.Entity) {
	r.check(UrgentChannel.Remove(e))
	r.check(UrgentChannel.Set(e, Urgent{Noise: [4]uint32{r.random.Uint32N(2)}}))
}

// checkWatched checks that a watcher has been told the current value of each entity in a world.
func (r *run) checkWatched(w *world.World, values watchedValues) {
	for e, current := range UrgentChannel.All(w) {
		if values[e] != *current {
			r.failf("a watcher on machine %d knows %v of %v, which has %v", w.Local(), values[e], e, *current)
		}
	}
}
