package exact

import (
	"iter"
	"math/bits"

	"github.com/netgen-go/netgen/runtime/wire"
)

// A delta lists the numbers that have changed. Each change follows a count of the unchanged numbers before it. If the
// last number is unchanged, one more count skips to the end. The counts leave out the numbers that the receiver does
// not have.

// maxChangeBits is more than the count and the change of any one number can take.
const maxChangeBits = 2 * wire.MaxReserve

// encode is the Encode function of a form's shape.
func (f *Form) encode(w *wire.Writer, cur *wire.State, base *wire.Baseline, fields wire.View) {
	var skipped uint64
	for i := range f.numbers {
		n := &f.numbers[i]
		if !n.inView(fields) {
			continue
		}
		from, to := n.get(base.New), n.get(cur.Lanes)
		if from == to {
			skipped++
			continue
		}
		w.Count(skipped)
		skipped = 0
		n.writeChange(w, from, to)
	}
	if skipped > 0 {
		w.Count(skipped)
	}
}

// decode is the Decode function of a form's shape.
func (f *Form) decode(r *wire.Reader, out *wire.State, base *wire.Baseline, fields wire.View) {
	copy(out.Lanes, base.New)
	for n := range f.changedNumbers(r, fields) {
		n.set(out.Lanes, n.readChange(r, n.get(out.Lanes)))
	}
}

// Skim reads past a delta. It tells count how many bits belong to each field. The count that ends the delta belongs to
// the last field that changed, or to the first field if none did.
func (f *Form) Skim(r *wire.Reader, fields wire.View, count func(path string, bits int)) {
	if len(f.numbers) == 0 {
		return
	}
	last := &f.numbers[0]
	before := r.Remaining()
	for last = range f.changedNumbers(r, fields) {
		last.readChange(r, 0)
		count(last.path, before-r.Remaining())
		before = r.Remaining()
	}
	if rest := before - r.Remaining(); rest > 0 {
		count(last.path, rest)
	}
}

// changedNumbers reads the counts of a delta, and visits each number that has changed. The loop must read the change.
func (f *Form) changedNumbers(r *wire.Reader, fields wire.View) iter.Seq[*number] {
	return func(yield func(*number) bool) {
		// skip is how many more numbers the last count skips. It is -1 if a count comes next.
		skip := -1
		for i := range f.numbers {
			n := &f.numbers[i]
			if !n.inView(fields) {
				continue
			}
			if skip < 0 {
				skip = r.Below(len(f.numbers) + 1)
			}
			if r.Err() != nil || skip == 0 && !yield(n) {
				return
			}
			skip--
		}
		if skip > 0 {
			r.Fail(wire.ErrRange)
		}
	}
}

// lengthBits returns the size of the field that says how many of a float's low bits have changed.
func (n *number) lengthBits() uint { return uint(bits.Len(n.width - 1)) }

func (n *number) writeChange(w *wire.Writer, from, to uint64) {
	switch {
	case n.isFloat():
		// A float that moves a little keeps its sign, its exponent and its first digits. So only the bits below the
		// highest bit that differs are sent.
		difference := from ^ to
		highest := uint(bits.Len64(difference) - 1)
		w.Bits(uint64(highest), n.lengthBits())
		w.Bits(difference&^(1<<highest), highest)
	case n.sent.PackedAsCount():
		w.Int(int64(to - from))
	case n.width > 1:
		w.Bits(to, n.width)
	}
}

// readChange returns the bits that the number has after a change.
func (n *number) readChange(r *wire.Reader, from uint64) uint64 {
	switch {
	case n.isFloat():
		highest := uint(r.Take(n.lengthBits()))
		return from ^ (1<<highest | r.Bits(highest))
	case n.sent.PackedAsCount():
		return from + uint64(r.Int())
	case n.width > 1:
		return r.Bits(n.width)
	default:
		return n.wrap(from + 1) // a number of one bit can change in only one way
	}
}
