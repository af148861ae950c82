package wire

import "math/bits"

// This file is the fast path of vector.go, for widths that need no escape. Each
// function is small enough to inline, and looks up what would otherwise be a
// branch, since widths and which lane is zero cannot be predicted.

// Short is the least [Reach] that is too far for the functions named after it.
const Short = 1 << (escape - 1)

// Reach returns a number with as many bits as a signed residual needs.
func Reach(residual uint32) uint32 { return residual ^ residual<<1 }

// placement says where the lanes of a vector go.
type placement struct {
	x, y, z      uint64 // one, shifted to the lane's position; 0 for a lane that is left out
	bias         uint32
	header, size uint16
}

// extraction is the inverse of a placement. Its size is 0 for the escape.
type extraction struct {
	xMask, yMask, zMask          uint32
	xBias, yBias, zBias          uint32
	xShift, yShift, zShift, size uint8
	_                            uint32 // to a power of two, for cheap indexing
}

// The tables are not written after they are built. Placements are indexed by the
// width and, for three lanes, a bit for each that is not zero. Extractions are
// indexed by the next bits of the input.
var (
	place1, extract1 = buildTables(1)
	place2, extract2 = buildTables(2)
	place3, extract3 = buildTables(3)
)

const (
	widthMask  = 1<<maxWidthBits - 1
	headerMask = 1<<(maxWidthBits+stillBits) - 1
)

func buildTables(lanes int) (place [escape << 3]placement, extract [headerMask + 1]extraction) {
	for index := range uint(len(place)) {
		width, still := index%escape, uint(0)
		header, headerSize := widthCode(width)
		if lanes == 3 && width > 0 {
			still = uint(bits.TrailingZeros(^(index/escape))+1) % 4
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
		place[index] = placement{
			x: sent(1) << x, y: sent(2) << y, z: sent(3) << z,
			bias: uint32(bias(width)), header: uint16(header), size: uint16(size),
		}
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
	p := &place1[bits.Len32(reach)]
	return uint64(p.header) + uint64(x+p.bias)*p.x, uint(p.size)
}

// Short2 is [Short1] for two residuals.
func Short2(reach, x, y uint32) (code uint64, size uint) {
	p := &place2[bits.Len32(reach)]
	return uint64(p.header) + uint64(x+p.bias)*p.x + uint64(y+p.bias)*p.y, uint(p.size)
}

// Short3 is [Short1] for three residuals.
func Short3(reach, x, y, z uint32) (code uint64, size uint) {
	// A short residual's low 16 bits are zero only if it is; minus them then has no high bit set.
	p := &place3[uint32(bits.Len32(reach))+(-(x&0xffff)&(1<<29)|-(y&0xffff)&(1<<30)|-(z&0xffff)&(1<<31))>>25]
	return uint64(p.header) + uint64(x+p.bias)*p.x + uint64(y+p.bias)*p.y + uint64(z+p.bias)*p.z, uint(p.size)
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
