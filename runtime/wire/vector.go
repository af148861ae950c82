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

// PutVector1 writes one residual.
func (w *Writer) PutVector1(x uint32) {
	width := uint(bits.Len32(x))
	if width >= escape {
		w.PutWide(uint64(x))
		return
	}
	w.Put(uint64(width)|uint64(x)<<widthBits, widthBits+width)
}

// PutVector2 writes two residuals.
func (w *Writer) PutVector2(x, y uint32) {
	width := uint(bits.Len32(x | y))
	if width >= escape {
		w.PutWide(uint64(x), uint64(y))
		return
	}
	w.Put(uint64(width)|(uint64(x)|uint64(y)<<width)<<widthBits, widthBits+2*width)
}

// PutVector3 writes three residuals.
func (w *Writer) PutVector3(x, y, z uint32) {
	width := uint(bits.Len32(x | y | z))
	if width >= escape {
		w.PutWide(uint64(x), uint64(y), uint64(z))
		return
	}
	// Conditional moves, not branches: which lane is zero cannot be predicted.
	still, xWidth, yWidth, size := uint(0), width, width, widthBits+stillBits+3*width
	if z == 0 {
		still = 3
	}
	if y == 0 {
		still, yWidth = 2, 0
	}
	if x == 0 {
		still, xWidth, yWidth = 1, 0, width
	}
	if still != 0 {
		size -= width
	}
	if width == 0 {
		still, size = 0, widthBits
	}
	lanes := uint64(x) | (uint64(y)|uint64(z)<<(yWidth&63))<<(xWidth&63)
	w.Put(uint64(width|still<<widthBits)|lanes<<(widthBits+stillBits), size)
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

// Vector1 reads one residual.
func (r *Reader) Vector1() uint32 {
	word := r.peek()
	width := uint(word & escape)
	if width == escape {
		x, _, _ := r.narrow(1)
		return x
	}
	r.pos += widthBits + width
	return uint32(word>>widthBits) & (1<<width - 1)
}

// Vector2 reads two residuals.
func (r *Reader) Vector2() (x, y uint32) {
	word := r.peek()
	width := uint(word & escape)
	if width == escape {
		x, y, _ = r.narrow(2)
		return x, y
	}
	r.pos += widthBits + 2*width
	mask := uint32(1)<<width - 1
	word >>= widthBits
	return uint32(word) & mask, uint32(word>>width) & mask
}

// Vector3 reads three residuals.
func (r *Reader) Vector3() (x, y, z uint32) {
	word := r.peek()
	width := uint(word & escape)
	if width == escape {
		return r.narrow(3)
	}
	still := word >> widthBits & (1<<stillBits - 1)
	size := widthBits + stillBits + 3*width
	if still != 0 {
		size -= width
	}
	if width == 0 {
		size = widthBits
	}
	r.pos += size
	mask := uint32(1)<<width - 1
	word >>= widthBits + stillBits
	x, y, z = uint32(word)&mask, uint32(word>>width)&mask, uint32(word>>(2*width))&mask
	if still == 1 {
		x, y, z = 0, x, y
	}
	if still == 2 {
		y, z = 0, y
	}
	if still == 3 {
		z = 0
	}
	return x, y, z
}

func (r *Reader) narrow(n int) (x, y, z uint32) {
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
