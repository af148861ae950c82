package multiconn

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/predict"
)

// newcomerFor is how long [newcomers] smooths an entity after the entity has changed servers.
const newcomerFor = 2 * predict.HandOffGrace

// newcomers smooths the entities that have recently changed servers. For a round trip after the change, an entity's
// updates come on the reliable stream, where one lost packet holds them all up. The entity would jump when they
// arrived. So each change to such an entity appears gradually, as the correction of a wrong prediction does.
type newcomers struct {
	world *core.World
	list  []newcomer
}

type newcomer struct {
	entity entity.Ref
	// since is when the entity changed servers.
	since time.Time
}

// add starts to smooth an entity that is about to change servers. Call it between beginCorrections and endCorrections.
func (n *newcomers) add(e *entity.Entity, now time.Time) {
	ref := e.Ref()
	if !slices.ContainsFunc(n.list, func(listed newcomer) bool { return listed.entity == ref }) {
		n.list = append(n.list, newcomer{entity: ref, since: now})
		n.eachCell(ref, n.world.Prediction.Display.BeginCorrection)
	}
}

// beginCorrections notes how each entity is being drawn, before an update receives anything.
func (n *newcomers) beginCorrections(now time.Time) {
	n.list = slices.DeleteFunc(n.list, func(listed newcomer) bool { return now.Sub(listed.since) > newcomerFor })
	for _, listed := range n.list {
		n.eachCell(listed.entity, n.world.Prediction.Display.BeginCorrection)
	}
}

// endCorrections starts to fade in what an update has received. It runs after the update has received everything.
func (n *newcomers) endCorrections() {
	for _, listed := range n.list {
		n.eachCell(listed.entity, n.world.Prediction.Display.EndCorrection)
	}
}

// eachCell visits the smoothed cells of an entity, unless the entity is gone or predicted.
func (n *newcomers) eachCell(ref entity.Ref, visit func(*entity.Cell)) {
	e := ref.Live()
	if e == nil || n.world.Prediction.Policy.Predicted(e) {
		return
	}
	for c := range e.Smoothed {
		visit(c)
	}
}
