package message

import (
	"math"

	"github.com/netgen-go/netgen/runtime/wire"
)

// maxFieldPath is the most bytes of the name of a field in a [Correction].
const maxFieldPath = 128

// Correction is the largest correction that a client has had since its last [RollbackCount] frame. From version 2 it is
// that frame's payload. The server only shows it to the game's developer.
type Correction struct {
	// Field names the field that caused the correction.
	Field string
	// Size is finite, and is not negative.
	Size float32
}

// Write writes the correction as a whole payload.
func (c Correction) Write(w *wire.Writer) {
	w.Bits(uint64(math.Float32bits(c.Size)), 32)
	w.Text(Cut(c.Field, maxFieldPath))
}

// ParseCorrection reads what [Correction.Write] wrote.
func ParseCorrection(payload []byte) (Correction, error) {
	r := wire.ReaderOn(payload)
	c := Correction{Size: math.Float32frombits(uint32(r.Take(32)))}
	c.Field = Printable(r.Text(maxFieldPath, "field"))
	if !(c.Size >= 0 && c.Size <= math.MaxFloat32) {
		r.Fail(wire.ErrRange)
	}
	if err := r.Finish(); err != nil {
		return Correction{}, Malformed("a report of rollbacks: %v", err)
	}
	return c, nil
}
