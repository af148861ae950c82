package wire

import "math/bits"

// A vector is one to three signed residuals that share a width. Its parts are:
//
//	class    2 bits: 0 for width 0, 1 for widths 1 to 4, 2 for widths 5 to 8, and 3 for the rest.
//	width    The width less the lowest width of the class, in 2 bits, or in 3 bits for class 3.
//	         The value 7 is an escape: 6 more bits follow, which hold the width less 1.
//	omitted  2 bits, only for three lanes of nonzero width: the number, from 1, of a lane that
//	         is zero and is left out, or 0 if all three are sent.
//	lanes    width bits each: the residual plus 2^(width-1), so that one subtraction restores the sign.
const (
	classBits = 2
	// escape is the lowest width that does not fit in the 3-bit width field, and so is sent in 6 extra bits.
	escape      = 16
	escapeBits  = 6
	omittedBits = 2
	// maxWidthBits is the most bits that a class and a width take without the escape.
	maxWidthBits = classBits + 3
)

// widthCode returns the part of a vector's header that encodes its width, and the size of that part in bits.
func widthCode(width uint) (code uint64, size uint) {
	switch {
	case width == 0:
		return 0, classBits
	case width <= 8:
		return uint64((width+3)/4 | (width-1)%4<<classBits), classBits + 2
	case width < escape:
		return uint64(3 | (width-9)<<classBits), maxWidthBits
	default:
		return uint64(1<<maxWidthBits - 1 | (width-1)<<maxWidthBits), maxWidthBits + escapeBits
	}
}

func (r *Reader) width() uint {
	switch class := uint(r.Take(classBits)); class {
	case 0:
		return 0
	case 1, 2:
		return 4*class - 3 + uint(r.Take(2))
	}
	if width := 9 + uint(r.Take(3)); width < escape {
		return width
	}
	return 1 + uint(r.Take(escapeBits))
}

// VectorBits returns the worst-case size of a vector of n lanes, each laneBits wide.
func VectorBits(n, laneBits int) int {
	size := maxWidthBits + escapeBits + n*laneBits
	if n == 3 {
		size += omittedBits
	}
	return size
}

// PutWide writes a vector of one to three residuals, each of which may need up to 64 bits.
func (w *Writer) PutWide(lanes ...int64) {
	var all uint64
	for _, lane := range lanes {
		all |= uint64(lane ^ lane<<1)
	}
	width := uint(bits.Len64(all))
	w.Put(widthCode(width))
	omitted := 0
	if len(lanes) == 3 && width > 0 {
		for i := len(lanes); i > 0; i-- {
			if lanes[i-1] == 0 {
				omitted = i
			}
		}
		w.Put(uint64(omitted), omittedBits)
	}
	for i, lane := range lanes {
		if i+1 != omitted {
			w.putWide(uint64(lane)+bias(width), width)
		}
	}
}

// bias returns the number that is added to a residual of the given width, so that the sum is not negative.
func bias(width uint) uint64 { return 1 << (width - 1) }

// Narrow reads a vector of n lanes that must fit 32 bits each.
func (r *Reader) Narrow(n int) (x, y, z uint32) {
	a, b, c := r.Wide(n)
	if a != int64(int32(a)) || b != int64(int32(b)) || c != int64(int32(c)) {
		r.Fail(errNumber)
	}
	return uint32(a), uint32(b), uint32(c)
}

// PutNarrow is [Writer.PutWide] for residuals held as 32 bits.
func (w *Writer) PutNarrow(lanes ...uint32) {
	var wide [3]int64
	for i, lane := range lanes {
		wide[i] = int64(int32(lane))
	}
	w.PutWide(wide[:len(lanes)]...)
}

// Wide reads a vector of n residuals, each of which may need up to 64 bits.
func (r *Reader) Wide(n int) (x, y, z int64) {
	width := r.width()
	omitted := 0
	if n == 3 && width > 0 {
		omitted = int(r.Take(omittedBits))
	}
	var lanes [3]int64
	for i := range n {
		if i+1 != omitted {
			lanes[i] = int64(r.Bits(width) - bias(width))
		}
	}
	return lanes[0], lanes[1], lanes[2]
}
