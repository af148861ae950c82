package wire

import "math/bits"

// A vector is one to three zigzagged residuals that share a width:
//
//	width  4 bits; 15 escapes to 6 more bits that hold width-1
//	still  2 bits, for three lanes of nonzero width: 0, or the number of a lane that is zero and left out
//	lanes  width bits each
const (
	widthBits  = 4
	escape     = 1<<widthBits - 1
	escapeBits = 6
	stillBits  = 2
)

// VectorBits returns the worst-case size of a vector of n lanes, each laneBits wide.
func VectorBits(n, laneBits int) int {
	size := widthBits + escapeBits + n*laneBits
	if n == 3 {
		size += stillBits
	}
	return size
}

// PutWide writes a vector of any width.
func (w *Writer) PutWide(lanes ...uint64) {
	var all uint64
	for _, lane := range lanes {
		all |= lane
	}
	width := uint(bits.Len64(all))
	if width < escape {
		w.Put(uint64(width), widthBits)
	} else {
		w.Put(escape|uint64(width-1)<<widthBits, widthBits+escapeBits)
	}
	still := 0
	if len(lanes) == 3 && width > 0 {
		for i := len(lanes); i > 0; i-- {
			if lanes[i-1] == 0 {
				still = i
			}
		}
		w.Put(uint64(still), stillBits)
	}
	for i, lane := range lanes {
		if i+1 != still {
			w.putWide(lane, width)
		}
	}
}

// Narrow reads a vector of n lanes that must fit 32 bits each.
func (r *Reader) Narrow(n int) (x, y, z uint32) {
	a, b, c := r.Wide(n)
	if (a|b|c)>>32 != 0 {
		r.Fail(errNumber)
	}
	return uint32(a), uint32(b), uint32(c)
}

// Wide reads a vector of n lanes of any width.
func (r *Reader) Wide(n int) (x, y, z uint64) {
	width := uint(r.Take(widthBits))
	if width == escape {
		width = uint(r.Take(escapeBits)) + 1
	}
	still := 0
	if n == 3 && width > 0 {
		still = int(r.Take(stillBits))
	}
	var lanes [3]uint64
	for i := range n {
		if i+1 != still {
			lanes[i] = r.Bits(width)
		}
	}
	return lanes[0], lanes[1], lanes[2]
}
