package replicate

import (
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/exact"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// exactValues keeps the recent exact values of the cells that some client predicts, and the recent commands that are
// relayed. Every client's predicted state is encoded from this one copy.
type exactValues struct {
	world *core.World
	cells entity.PerCell[exactHistory]
	coder exact.Coder
	// lanes is scratch memory for the value that is being captured.
	lanes []uint32
}

// exactHistory holds each value that one cell has had in the last [limits.History] snapshots.
type exactHistory struct {
	// versions holds the values, oldest first. A body at rest adds none.
	versions []exactVersion
	// capturedAt is the last snapshot in which the cell was captured.
	capturedAt timeline.Snapshot
	// publicChangedAt is the last snapshot in which a field that everyone sees changed. It is zero if none has.
	publicChangedAt timeline.Snapshot
	// unsendable says that the value could not be encoded at capturedAt.
	unsendable bool
}

type exactVersion struct {
	// since is the first snapshot in which the value was captured.
	since timeline.Snapshot
	lanes []uint32
}

func newExactValues(w *core.World) exactValues {
	reset := func(h *exactHistory, _ *entity.Cell) { *h = exactHistory{versions: h.versions[:0]} }
	return exactValues{world: w, cells: entity.PerCell[exactHistory]{Reset: reset}}
}

// capture brings a cell's history up to the current snapshot, unless that has been done already.
func (x *exactValues) capture(c *entity.Cell) {
	h := x.cells.Of(c)
	now := x.world.Clock.Snapshot()
	if h.capturedAt == now {
		return
	}
	h.capturedAt = now
	h.unsendable = x.readLive(c) != nil
	if h.unsendable {
		return
	}
	if len(h.versions) > 0 {
		public := c.Channel.PredictedShape().PublicLanes
		last := h.newest()
		if slices.Equal(last, x.lanes) {
			return
		}
		if !slices.Equal(last[:public], x.lanes[:public]) {
			h.publicChangedAt = now
		}
	}
	h.add(x.lanes, now)
}

// readLive sets x.lanes to a cell's exact value or, if the cell stands for a command, to the command that last ran.
func (x *exactValues) readLive(c *entity.Cell) (err error) {
	if c.Channel.Command == nil {
		x.lanes, err = x.coder.Capture(c.Channel.Exact(), c.Value, x.lanes)
		return err
	}
	x.lanes = append(x.lanes[:0], make([]uint32, c.Channel.Command.Shape.Lanes)...)
	copy(x.lanes, x.world.Commands.Input(c).Current)
	return nil
}

// add appends a copy of a value. It reuses the memory of the oldest value if no baseline can need that any more.
func (h *exactHistory) add(lanes []uint32, now timeline.Snapshot) {
	if len(h.versions) > 1 && h.versions[1].since+limits.History <= now {
		oldest := h.versions[0]
		copy(h.versions, h.versions[1:])
		h.versions[len(h.versions)-1] = oldest
	} else {
		h.versions = slices.Grow(h.versions, 1)[:len(h.versions)+1]
	}
	newest := &h.versions[len(h.versions)-1]
	newest.since = now
	newest.lanes = append(newest.lanes[:0], lanes...)
}

func (h *exactHistory) newest() []uint32 { return h.versions[len(h.versions)-1].lanes }

// at returns the value at one of the last [limits.History] snapshots, in which the cell must have been captured.
func (h *exactHistory) at(snapshot timeline.Snapshot) []uint32 {
	i := len(h.versions) - 1
	for i > 0 && h.versions[i].since > snapshot {
		i--
	}
	return h.versions[i].lanes
}
