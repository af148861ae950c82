package predict

import (
	"cmp"
	"math"
	"strings"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/exact"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file tells a game's developer why a client rolled back, and how far that moved each value.

// Correction says how far a rollback moved one cell. Type world.Correction documents the fields.
type Correction struct {
	Entity            entity.Ref
	Channel           string
	Size              float64
	Tick              protocol.Tick
	Cause             entity.Ref
	Field             string
	Predicted, Actual float64
}

// cause is one reason for a rollback. In its difference, A is the predicted value and B is the server's.
type cause struct {
	entity     entity.Ref
	difference exact.Difference
}

func (c cause) isSet() bool { return c.difference.Path != "" }

// raiseTo replaces c with another cause, if that is more severe.
func (c *cause) raiseTo(other cause) {
	if other.isSet() && (!c.isSet() || other.difference.Severity > c.difference.Severity) {
		*c = other
	}
}

// wrongField returns the cause for a cell whose predicted value differs from the server's.
func (d *Display) wrongField(c *entity.Cell, predicted, actual erased.Value) cause {
	form := c.Channel.Exact()
	difference := form.LargestDifference(d.pair.capture(form, predicted, actual))
	// A quaternion can be wrong as a whole although each of its components is close enough.
	difference.Path = cmp.Or(difference.Path, form.Name)
	return cause{entity: c.Entity.Ref(), difference: difference}
}

// The causes that are not a wrong field have a severity of zero, so that any wrong field explains a rollback better.
// A wrong despawn is the exception.

func changedCommand(c *entity.Cell) cause {
	name := c.Channel.Name[strings.LastIndexByte(c.Channel.Name, '.')+1:]
	return cause{entity: c.Entity.Ref(), difference: exact.Difference{Path: name}}
}

func newlyPredicted(e *entity.Entity) cause {
	return cause{entity: e.Ref(), difference: exact.Difference{Path: "(newly predicted)"}}
}

func skippedTick(e *entity.Entity) cause {
	return cause{entity: e.Ref(), difference: exact.Difference{Path: "(skipped ticks)"}}
}

func wrongDespawn(e *entity.Entity) cause {
	return cause{entity: e.Ref(), difference: exact.Difference{Path: "(despawn)", Severity: math.Inf(1)}}
}

// keepUncorrected copies a cell's live value just before a rollback, unless the cell has not been predicted until now.
func (r *Reconciler) keepUncorrected(c *entity.Cell) {
	if !r.state.Policy.Predicted(c.Entity) {
		return
	}
	check := &r.state.Display.cells.Of(c).check
	if check.uncorrected == nil {
		check.uncorrected = c.Channel.Type.New()
	}
	c.Channel.Type.Copy(check.uncorrected, c.Value)
	check.uncorrectedIn = r.round
}

// noteCorrection lists a cell in r.unreported if it was mispredicted, or if the rollback to a tick has moved it. A cell
// that was itself right is put down to the cause of the whole rollback.
func (r *Reconciler) noteCorrection(c *entity.Cell, tick protocol.Tick, why cause) {
	display := r.state.Display
	check := &display.cells.Of(c).check
	if check.uncorrectedIn != r.round {
		return
	}
	switch {
	case why == wrongDespawn(c.Entity):
	case check.round == r.round && check.cause.isSet():
		why = check.cause
	case !c.Channel.Type.Apart(check.uncorrected, c.Value):
		return
	}
	r.unreported = append(r.unreported, Correction{
		Entity:    c.Entity.Ref(),
		Channel:   c.Channel.Name,
		Size:      display.distance(c, check.uncorrected, c.Value),
		Tick:      tick,
		Cause:     why.entity,
		Field:     why.difference.Path,
		Predicted: why.difference.A,
		Actual:    why.difference.B,
	})
}

// reportCorrections adds the corrections of a rollback to the counts, and tells the game's watchers.
func (r *Reconciler) reportCorrections() {
	for _, c := range r.unreported {
		r.count(c)
		for _, watch := range r.state.OnCorrection {
			r.state.Display.faults.Protect("WatchCorrections", func() { watch(c) })
		}
	}
	r.unreported = r.unreported[:0]
}

func (r *Reconciler) count(c Correction) {
	if !(c.Size >= 0 && c.Size <= math.MaxFloat32) {
		c.Size = 0 // one value that is not a number would spoil the sums for good
	}
	if r.Corrections == nil {
		r.Corrections = map[string]protocol.Corrections{}
	}
	sum := r.Corrections[c.Field]
	r.Corrections[c.Field] = protocol.Corrections{
		Count:   sum.Count + 1,
		Total:   sum.Total + c.Size,
		Largest: max(sum.Largest, c.Size),
		Last:    c.Size,
	}
	if r.Largest.Field == "" || c.Size > float64(r.Largest.Size) {
		r.Largest = message.Correction{Field: c.Field, Size: float32(c.Size)}
	}
}
