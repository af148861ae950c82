package predict

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
)

// fadedOut is the share of a correction that is too small to draw.
const fadedOut = 1e-3

// correction hides a jump in a drawn value. At the jump, it adds an offset that cancels the jump exactly. The offset
// then decays to zero.
type correction struct {
	// wrong is what was drawn just before the jump. It is nil until the first correction.
	wrong erased.Value
	// right is what would have been drawn just after the jump.
	right erased.Value
	// startedAt is the [Frame.Time] of the jump.
	startedAt time.Duration
	// begun says that wrong has been set and right has not.
	begun bool
	// fading says that the correction is being drawn.
	fading bool
}

// isUnderWay reports whether the value was being drawn when a correction began that has not faded yet.
func (c *correction) isUnderWay() bool { return c.begun || c.fading }

func (c *correction) stop() {
	c.begun = false
	c.fading = false
}

// applyCorrection adds what is left of a cell's correction to the value that is being drawn.
func (d *Display) applyCorrection(c *entity.Cell, m *motion) {
	fix := &m.correction
	if !fix.fading {
		return
	}
	elapsed := max(d.Frame.Time-fix.startedAt, 0)
	left := math.Exp(-float64(elapsed) / float64(d.smoothing[c.Table.Number].timeConstant()))
	fix.fading = left > fadedOut
	if fix.fading {
		c.Channel.Type.Shift(m.shown, fix.right, fix.wrong, left)
	}
}

// BeginCorrection notes how a cell is being drawn, just before a change that should appear gradually. Call
// [Display.EndCorrection] after the change. If the calls are nested, the outer Begin and the inner End count.
func (d *Display) BeginCorrection(c *entity.Cell) {
	m := d.cells.Of(c)
	if m.correction.begun && m.correction.startedAt == d.Frame.Time {
		return
	}
	if shown := d.View(c); shown != nil {
		d.beginFrom(c, m, shown)
	} else {
		m.correction.stop()
	}
}

func (d *Display) beginFrom(c *entity.Cell, m *motion, shown erased.Value) {
	fix := &m.correction
	if fix.wrong == nil {
		fix.wrong = c.Channel.Type.New()
		fix.right = c.Channel.Type.New()
	}
	c.Channel.Type.Copy(fix.wrong, shown)
	fix.startedAt = d.Frame.Time
	fix.begun = true
	fix.fading = false
}

// EndCorrection starts to fade in whatever has changed since [Display.BeginCorrection].
func (d *Display) EndCorrection(c *entity.Cell) {
	m := d.cells.Of(c)
	if !m.correction.begun {
		return
	}
	if shown := d.View(c); shown != nil {
		d.endAt(c, m, shown)
	}
	m.correction.begun = false
}

func (d *Display) endAt(c *entity.Cell, m *motion, shown erased.Value) {
	fix := &m.correction
	c.Channel.Type.Copy(fix.right, shown)
	snap := d.smoothing[c.Table.Number].Snap
	fix.fading = snap == 0 || d.distance(c, fix.wrong, fix.right) <= snap
	fix.startedAt = d.Frame.Time
	fix.begun = false
}

// StopFading drops what is left of the corrections to an entity.
func (d *Display) StopFading(e *entity.Entity) {
	for c := range e.Smoothed {
		if m := d.cells.Lookup(c); m != nil {
			m.correction.stop()
		}
	}
}
