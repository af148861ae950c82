package entity

import (
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/wire"
)

// packedBlobs remembers what a cell's strings and collections were when they were last packed. Comparing with that is
// much quicker than packing, so a blob that has not changed is not packed again.
type packedBlobs struct {
	// copy is a private copy of the fields that the blobs were packed from.
	copy  erased.Value
	blobs [][]byte
	// isValid is false if blobs must not be reused, because the last packing found a fault that must be found again.
	isValid bool
}

// skipIdleBlobs puts in next each blob that has not changed since the cell was last packed, and tells the packer to
// leave those blobs alone.
func (c *Cell) skipIdleBlobs(packer *wire.Packer, next *wire.State) {
	valueType := c.Channel.Type
	if c.packed == nil {
		c.packed = &packedBlobs{copy: valueType.New()}
	}
	tracker := &c.Table.tracker
	tracker.Reset()
	valueType.Track(tracker, c.packed.copy, c.Value)

	// This stays false if one of the game's conversions panics while the cell is packed.
	wasValid := c.packed.isValid
	c.packed.isValid = false
	if !wasValid {
		return
	}
	for i, changed := range tracker.Blobs() {
		if !changed {
			next.Blobs[i] = c.packed.blobs[i]
		}
	}
	packer.PackOnly(tracker.Blobs())
}

// keepBlobs remembers the blobs that have just been packed.
func (c *Cell) keepBlobs(packer *wire.Packer, next *wire.State) {
	c.packed.blobs = append(c.packed.blobs[:0], next.Blobs...)
	c.packed.isValid = packer.Err() == nil && len(packer.Clamped()) == 0
}
