package predict

import (
	"cmp"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/exact"
)

// defaultSmoothingTime is the default [Smoothing.Time].
const defaultSmoothingTime = 240 * time.Millisecond

// Smoothing says how the jumps in one channel's values are drawn. Type world.Smoothing documents the fields.
type Smoothing struct {
	Time     time.Duration
	Snap     float64
	Distance func(a, b erased.Value) float64
}

// timeConstant returns how long a correction takes to shrink by a factor of e. In three of those it shrinks to a
// twentieth.
func (s *Smoothing) timeConstant() time.Duration {
	return max(cmp.Or(s.Time, defaultSmoothingTime)/3, 1)
}

// SetSmoothing sets the smoothing of a table's channel.
func (d *Display) SetSmoothing(table *entity.Table, s Smoothing) { d.smoothing[table.Number] = s }

// distance returns how far apart two values of a cell's channel are.
func (d *Display) distance(c *entity.Cell, a, b erased.Value) (distance float64) {
	if measure := d.smoothing[c.Table.Number].Distance; measure != nil {
		d.faults.Protect("Smoothing.Distance", func() { distance = measure(a, b) })
		return distance
	}
	form := c.Channel.Exact()
	return form.Distance(d.pair.capture(form, a, b))
}

// exactPair is scratch memory for comparing two values number by number.
type exactPair struct {
	coder exact.Coder
	a, b  []uint32
}

// capture returns the exact lanes of two values. They are valid until the next call.
func (p *exactPair) capture(form *exact.Form, a, b erased.Value) (lanesOfA, lanesOfB []uint32) {
	// A field that cannot be encoded is captured as zero, and the other fields can still be compared.
	p.a, _ = p.coder.Capture(form, a, p.a)
	p.b, _ = p.coder.Capture(form, b, p.b)
	return p.a, p.b
}
