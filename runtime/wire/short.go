package wire

import (
	"math/bits"
)

// This file is the fast path of vector.go, for widths that need no escape. Each
// function is small enough to inline, and looks up what would otherwise be a
// branch, since widths and which lane is zero cannot be predicted.

// Short is the least [Reach] that is too far for the functions named after it.
const Short = 1 << (escape - 1)

// Reach returns a number with as many bits as a signed residual needs.
func Reach(residual uint32) uint32 { return residual ^ residual<<1 }

// placement says where the lanes of a vector go.
type placement struct {
	x, y, z uint64 // one, shifted to the lane's position; 0 for a lane that is left out
	// zero is the bits for zero residuals, which are the header and each lane's bias.
	zero uint64
	size uint
}

// extraction is the inverse of a placement. Its size is 0 for the escape.
type extraction struct {
	xMask, yMask, zMask          uint32
	xBias, yBias, zBias          uint32
	xShift, yShift, zShift, size uint8
	_                            uint32 // to a power of two, for cheap indexing
}

// The tables are not written after they are built. Placements are indexed by the
// width and, for three lanes, a bit for each that is zero. Extractions are
// indexed by the next bits of the input.
var (
	place1, extract1 = buildTables(1)
	place2, extract2 = buildTables(2)
	place3, extract3 = buildTables(3)
	// widths is by reach. Counting bits is slower on processors that the default amd64 build must allow for.
	widths = buildWidths()
)

func buildWidths() (widths [Short]uint8) {
	for reach := range uint(Short) {
		widths[reach] = uint8(bits.Len(reach))
	}
	return widths
}

const (
	widthMask  = 1<<maxWidthBits - 1
	headerMask = 1<<(maxWidthBits+stillBits) - 1
)

func buildTables(lanes int) (place [escape << 3]placement, extract [headerMask + 1]extraction) {
	for index := range uint(len(place)) {
		width, still := index%escape, uint(0)
		if lanes == 3 {
			width = index >> 3
		}
		header, headerSize := widthCode(width)
		if lanes == 3 && width > 0 {
			still = uint(bits.TrailingZeros(index|8)+1) % 4
			header, headerSize = header|uint64(still)<<headerSize, headerSize+stillBits
		}
		var widths [4]uint
		for lane := 1; lane <= lanes; lane++ {
			widths[lane] = width
		}
		widths[still] = 0
		x, y, z := headerSize, headerSize+widths[1], headerSize+widths[1]+widths[2]
		size := z + widths[3]
		sent := func(lane int) uint64 { return uint64(min(widths[lane], 1)) }
		p := &place[index]
		p.x, p.y, p.z = sent(1)<<x, sent(2)<<y, sent(3)<<z
		p.zero, p.size = header+bias(width)*(p.x+p.y+p.z), size
		for next := header; next <= headerMask; next += 1 << headerSize {
			extract[next] = extraction{
				xMask: 1<<widths[1] - 1, yMask: 1<<widths[2] - 1, zMask: 1<<widths[3] - 1,
				xBias: uint32(bias(widths[1])), yBias: uint32(bias(widths[2])), zBias: uint32(bias(widths[3])),
				xShift: uint8(x), yShift: uint8(y), zShift: uint8(z), size: uint8(size),
			}
		}
	}
	return place, extract
}

// Short1 returns the bits of a vector of one short residual, for [Writer.Put].
// reach is the [Reach] of every lane, or-ed together.
func Short1(reach, x uint32) (code uint64, size uint) {
	p := &place1[widths[reach]]
	return p.zero + uint64(int32(x))*p.x, p.size
}

// Short2 is [Short1] for two residuals.
func Short2(reach, x, y uint32) (code uint64, size uint) {
	p := &place2[widths[reach]]
	return p.zero + uint64(int32(x))*p.x + uint64(int32(y))*p.y, p.size
}

// Short3 is [Short1] for three residuals.
func Short3(reach, x, y, z uint32) (code uint64, size uint) {
	// Only zero, less one, has the top bit set.
	p := &place3[uint64(widths[reach])<<3+(uint64(x)-1)>>63+(uint64(y)-1)>>63*2+(uint64(z)-1)>>63*4]
	return p.zero + uint64(int32(x))*p.x + uint64(int32(y))*p.y + uint64(int32(z))*p.z, p.size
}

// Short1 reads a vector of one residual, given the result of [Reader.Peek]. If
// it is not short, nothing is read.
func (r *Reader) Short1(next uint64) (x uint32, short bool) {
	e := &extract1[next&widthMask]
	r.pos += uint(e.size)
	return uint32(next>>(e.xShift&63))&e.xMask - e.xBias, e.size != 0
}

// Short2 is [Reader.Short1] for two residuals.
func (r *Reader) Short2(next uint64) (x, y uint32, short bool) {
	e := &extract2[next&widthMask]
	r.pos += uint(e.size)
	return uint32(next>>(e.xShift&63))&e.xMask - e.xBias, uint32(next>>(e.yShift&63))&e.yMask - e.yBias, e.size != 0
}

// Short3 is [Reader.Short1] for three residuals.
func (r *Reader) Short3(next uint64) (x, y, z uint32, short bool) {
	e := &extract3[next&headerMask]
	r.pos += uint(e.size)
	return uint32(next>>(e.xShift&63))&e.xMask - e.xBias, uint32(next>>(e.yShift&63))&e.yMask - e.yBias,
		uint32(next>>(e.zShift&63))&e.zMask - e.zBias, e.size != 0
}
