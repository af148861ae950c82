package exact

import (
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Coder converts between a struct's values and their exact lanes. It holds only scratch memory, and its zero value is
// ready to use.
type Coder struct {
	w      wire.Writer
	r      wire.Reader
	packer wire.Packer
}

// Capture returns the exact lanes of a value, in the memory of lanes. It returns an error if the value cannot be
// encoded, as when an enum has no valid constant.
func (c *Coder) Capture(f *Form, v erased.Value, lanes []uint32) ([]uint32, error) {
	c.w.Reset()
	c.packer.Reset()
	f.valueType.WriteExact(&c.packer, &c.w, v, wire.Whole)
	c.r = wire.ReaderOn(c.w.Bytes())
	lanes = append(lanes[:0], make([]uint32, f.Shape.Lanes)...)
	f.ReadWhole(&c.r, lanes, wire.Whole)
	return lanes, c.packer.Err()
}

// Restore sets the given fields of v from exact lanes. It returns an error if a number is not valid for its field.
func (c *Coder) Restore(f *Form, v erased.Value, lanes []uint32, fields wire.View) error {
	c.w.Reset()
	for i := range f.numbers {
		n := &f.numbers[i]
		switch {
		case !n.inView(fields):
		case n.sent.PackedAsCount():
			c.w.Int(int64(n.get(lanes)))
		default:
			c.w.Bits(n.wrap(n.get(lanes)-uint64(n.sent.Lo)), n.width)
		}
	}
	c.r = wire.ReaderOn(c.w.Bytes())
	f.valueType.ReadExact(&c.r, v, fields)
	return c.r.Finish()
}

// ReadWhole reads what the struct's generated WriteExact wrote into exact lanes.
func (f *Form) ReadWhole(r *wire.Reader, lanes []uint32, fields wire.View) {
	for i := range f.numbers {
		n := &f.numbers[i]
		switch {
		case !n.inView(fields):
		case n.sent.PackedAsCount():
			n.set(lanes, uint64(r.Int()))
		default:
			n.set(lanes, n.wrap(r.Bits(n.width)+uint64(n.sent.Lo)))
		}
	}
}
