package predict

import (
	"cmp"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Lineage names a predicted spawn among those of one tick, in the same way on the server and on the client. It does not
// use the ID of any other predicted spawn, because the server may despawn that entity before the client has heard of
// it.
type Lineage struct {
	// Origin is the first entity up the chain of causes that is not a predicted spawn itself. It is zero in the lineage
	// of an entity that is not a predicted spawn.
	Origin protocol.ID
	// Path is the cause's Path times pathRadix, plus the spawn's place among the cause's spawns of the tick. The first
	// place is 1.
	Path uint32
}

const pathRadix = 64

// brood counts what one entity has spawned during one run of a tick.
type brood struct {
	// run is the value of [Spawns.runs] that count belongs to.
	run   uint64
	count uint32
}

// BeginTick must be called each time that a tick is run, whether for the first time or in a replay.
func (s *Spawns) BeginTick() { s.runs++ }

// nextLineage returns the lineage of the next entity that cause spawns.
func (s *Spawns) nextLineage(cause *entity.Entity) Lineage {
	siblings := s.broods.Of(cause)
	if siblings.run != s.runs {
		*siblings = brood{run: s.runs}
	}
	siblings.count++
	parent := s.lineages.Get(cause)
	return Lineage{Origin: cmp.Or(parent.Origin, cause.ID), Path: max(parent.Path*pathRadix+siblings.count, 1)}
}

// LineageOf returns an entity's lineage. Several goroutines may call it at once.
func (s *Spawns) LineageOf(e *entity.Entity) Lineage { return s.lineages.Get(e) }

// SetLineage gives a client's entity the lineage that the server has for it.
func (s *Spawns) SetLineage(e *entity.Entity, lineage Lineage) {
	if lineage != s.lineages.Get(e) {
		*s.lineages.Of(e) = lineage
	}
}

// NoteCause records, on a server, that an entity has just been spawned by another.
func (s *Spawns) NoteCause(e, cause *entity.Entity) { s.setCause(e, cause, s.nextLineage(cause)) }

func (s *Spawns) setCause(e, cause *entity.Entity, lineage Lineage) {
	e.Cause = cause.ID
	e.BornAt = s.clock.Tick
	*s.lineages.Of(e) = lineage
}
