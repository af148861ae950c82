package fault

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/wire"
)

// OutOfRange returns the error for a field whose value is outside the range in its tags.
// The outcome is added to the end of the message.
func OutOfRange(shape *wire.Shape, path, outcome string) error {
	allowed := layout.Generated(shape.Fields).RangeOf(path)
	return &wire.FieldError{Field: path, Err: fmt.Errorf("%w%s%s", wire.ErrRange, allowed, outcome)}
}

// Clamps counts and reports the out-of-range fields that a packer has clamped. The subject is the name of the channel
// or RPC that was packed, and describe adds that context to each error.
func (r *Reporter) Clamps(p *wire.Packer, shape *wire.Shape, subject string, describe func(error) error) {
	for _, path := range p.Clamped() {
		r.Counts.Clamped++
		if r.Due(subject, path) {
			r.Defer(describe(OutOfRange(shape, path, ", and was sent clamped")))
		}
	}
}
