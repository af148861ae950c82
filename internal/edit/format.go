// Package edit sends a blob as the edits that make it from an earlier blob, which the receiver has. A blob is the
// encoded form of a string, a slice, a map or another field of variable size.
//
// The edits work on bits, and know nothing of Go types. Elements lie end to end in a blob, and a map's entries are
// sorted. So inserting, removing, moving or changing an element, at any depth, leaves long stretches of the earlier
// blob intact, and an edit only has to say where they go. docs/wire.md specifies the format.
package edit

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/wire"
)

// The edits of a blob are its change in size, and then a list of steps. Each step is some literal bits followed by one
// of the actions below.
type action uint8

const (
	// copyBase copies bits from the earlier blob.
	copyBase action = iota
	// repeat continues a run, in which each bit is the same as the bit one period before it.
	repeat
	// end says that the blob is complete.
	end
)

// untilEnd is the length of an action that completes the blob. No step follows such an action.
const untilEnd = 0

// step is what follows some literal bits.
type step struct {
	action action
	// shiftChange is used by copyBase. A copy's shift is its position in the earlier blob minus its position in the new
	// one. shiftChange is that shift minus the previous copy's.
	shiftChange int64
	// period is used by repeat, and is in bits.
	period uint64
	// length is the number of bits that the action adds, or untilEnd.
	length int64
}

func (s step) isLast() bool { return s.action == end || s.length == untilEnd }

func (s step) write(w *wire.Writer) {
	w.Bool(s.action != copyBase)
	if s.action != copyBase {
		w.Bool(s.action == end)
	}
	switch s.action {
	case copyBase:
		w.Int(s.shiftChange)
	case repeat:
		w.Count(s.period - 1)
	case end:
		return
	}
	w.Int(s.length)
}

func readStep(r *wire.Reader) (s step) {
	switch {
	case !r.Bool():
		s = step{action: copyBase, shiftChange: r.Int()}
	case !r.Bool():
		s = step{action: repeat, period: r.Count() + 1}
	default:
		return step{action: end}
	}
	s.length = r.Int()
	return s
}

var (
	errOutside = fmt.Errorf("%w: an edit reaches outside its value", wire.ErrMalformed)
	errShort   = fmt.Errorf("%w: the edits leave a value unfinished", wire.ErrMalformed)
	errSize    = fmt.Errorf("%w: edits would make a value larger than it may be", wire.ErrMalformed)
)

// apply reads edits, and returns the blob that they make from base. It fails r before it allocates anything if the blob
// would have more than maxBytes bytes. The result shares no memory with base.
func apply(r *wire.Reader, base []byte, maxBytes int) []byte {
	growth := r.Int()
	if growth < -int64(len(base)) || growth > int64(maxBytes-len(base)) {
		r.Fail(errSize)
	}
	if r.Err() != nil {
		return nil
	}

	out := newBuilder(len(base) + int(growth))
	// shift cannot overflow unnoticed, because each copy checks it and the first bad copy ends the loop.
	var shift int64
	for r.Err() == nil {
		out.addLiteral(r, r.Below(min(out.room(), max(r.Remaining(), 0))+1))
		s := readStep(r)
		length := s.length
		if s.action != end && length == untilEnd {
			length = int64(out.room())
		}
		shift += s.shiftChange
		from := int64(out.length) + shift
		switch {
		case length < 0 || length > int64(out.room()):
			r.Fail(errOutside)
		case s.action == copyBase && from >= 0 && from <= 8*int64(len(base))-length:
			out.addCopy(base, int(from), int(length))
		case s.action == repeat && s.period <= uint64(out.length):
			out.addRepeat(int(s.period), int(length))
		case s.action != end:
			r.Fail(errOutside)
		}
		if s.isLast() {
			break
		}
	}
	if out.room() > 0 {
		r.Fail(errShort)
	}
	return out.bytes()
}

// skip reads past edits.
func skip(r *wire.Reader) {
	r.Int()
	for r.Err() == nil {
		for left := r.Below(max(r.Remaining(), 0) + 1); left > 0; left -= wordBits {
			r.Take(uint(min(left, wordBits)))
		}
		if readStep(r).isLast() {
			return
		}
	}
}
