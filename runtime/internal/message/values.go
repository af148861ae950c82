package message

import (
	"cmp"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/wire"
)

// ValueCoder writes and reads the values of channels, as deltas from a baseline.
// It holds the baseline that generated code is given, so that coding a value does not allocate.
//
// A value travels in one of two ways. A value on its own has one baseline. A record holds all the datagram channels of
// one entity, and is a delta from the entity's states at up to two earlier snapshots.
type ValueCoder struct {
	baseline wire.Baseline
	// flagged says that each channel of the current record starts with a bit that says whether it has changed.
	flagged bool
	// now is the snapshot of the current record, and from names its baselines.
	now  timeline.Snapshot
	from Baselines
}

// Write writes a value on its own.
func (c *ValueCoder) Write(w *wire.Writer, shape *wire.Shape, state, base *wire.State, fields wire.View) {
	c.baseline = base.Alone()
	w.Reserve(shape.MaxBits)
	shape.Encode(w, state, &c.baseline, fields)
}

// Read reads a value on its own. In state, it changes only the lanes of the given fields.
func (c *ValueCoder) Read(r *wire.Reader, shape *wire.Shape, state, base *wire.State, fields wire.View) {
	c.baseline = base.Alone()
	shape.Decode(r, state, &c.baseline, fields)
}

// Baselines names the snapshots that a record is a delta from. Zero means no baseline, and each field is set only if
// the one before it is.
type Baselines struct {
	Newer timeline.Snapshot
	Older timeline.Snapshot
	// Far is the newest baseline that is at least [limits.FarSpan] snapshots older than Newer. Only smooth fields use
	// it, and only in a datagram. If it is zero, they use Older in its place.
	Far timeline.Snapshot
}

// Recent returns the baselines without any that is too old to use at snapshot now.
func (b Baselines) Recent(now timeline.Snapshot) Baselines {
	if now-b.Newer >= limits.History {
		b.Newer = 0
	}
	if now-b.Older >= limits.History {
		b.Older = 0
	}
	return b
}

// BeginRecord prepares to write or read a record of snapshot now.
// Set several if the receiver sees more than one datagram channel of the entity.
func (c *ValueCoder) BeginRecord(now timeline.Snapshot, from Baselines, several bool) {
	c.now = now
	c.from = from
	c.flagged = several && from.Newer != 0
	c.baseline.Slope = 0
	if from.Older != 0 {
		c.baseline.Slope = wire.SlopeOf(uint64(from.Older), uint64(from.Newer), uint64(now))
	}
}

// WriteChanged starts the next channel of a record, and reports whether its delta must follow.
func (c *ValueCoder) WriteChanged(w *wire.Writer, changed bool) bool {
	if !c.flagged {
		return true
	}
	w.Bool(changed)
	return changed
}

// ReadChanged starts the next channel of a record, and reports whether its delta follows.
func (c *ValueCoder) ReadChanged(r *wire.Reader) bool { return !c.flagged || r.Bool() }

// SetBaselines gives the next channel's lanes at the record's baselines. With one baseline, pass the same lanes
// twice. With none, pass zero lanes twice.
func (c *ValueCoder) SetBaselines(newer, older []uint32) {
	c.baseline.New = newer
	c.baseline.Old = older
}

// SetFarBaseline follows [ValueCoder.SetBaselines] for a channel with smooth fields. It gives the channel's lanes at
// the record's far baseline, or nil if the record has none.
func (c *ValueCoder) SetFarBaseline(lanes []uint32) {
	c.baseline.Far = lanes
	c.baseline.FarSlope = 0
	if far := cmp.Or(c.from.Far, c.from.Older); far != 0 {
		c.baseline.FarSlope = wire.FarSlopeOf(uint64(far), uint64(c.from.Newer), uint64(c.now))
	}
}

// Baseline returns what the current channel of a record is a delta from.
func (c *ValueCoder) Baseline() *wire.Baseline { return &c.baseline }

// WriteDelta writes one channel of a record.
func (c *ValueCoder) WriteDelta(w *wire.Writer, shape *wire.Shape, state *wire.State, fields wire.View) {
	w.Reserve(shape.MaxBits)
	shape.Encode(w, state, &c.baseline, fields)
}

// ReadDelta reads one channel of a record.
func (c *ValueCoder) ReadDelta(r *wire.Reader, shape *wire.Shape, state *wire.State, fields wire.View) {
	shape.Decode(r, state, &c.baseline, fields)
}
