package wire

import "math/bits"

// This file is the fast path of vector.go, for widths that need no escape. Each
// function is small enough to inline, and looks up what would otherwise be a
// branch, since which lane is zero cannot be predicted.

// Short is the least residual that is too long for the functions named after it.
const Short = 1 << (escape - 1)

const headerBits = widthBits + stillBits

// placement says where the lanes of a three-lane vector go.
type placement struct {
	y, z         uint64 // one, shifted to the lane's position
	header, size uint64
}

// extraction is the inverse of a placement.
type extraction struct {
	xMask, yMask, zMask uint16
	yShift, zShift      uint8
	size                uint64
}

// placements is indexed by the width and three bits for the lanes that are not
// zero, and extractions by the header. Neither is written after it is built.
var placements, extractions = buildTables()

func buildTables() (place [1 << widthBits << 3]placement, extract [1 << headerBits]extraction) {
	for header := range uint(len(extract)) {
		width, still := header&escape, header>>widthBits
		if width == escape {
			continue
		}
		widths, start := [4]uint{0, width, width, width}, uint(headerBits)
		if widths[still] = 0; width == 0 {
			start = widthBits
		}
		y, z := start+widths[1], start+widths[1]+widths[2]
		extract[header] = extraction{
			xMask: 1<<widths[1] - 1, yMask: 1<<widths[2] - 1, zMask: 1<<widths[3] - 1,
			yShift: uint8(y), zShift: uint8(z), size: uint64(z + widths[3]),
		}
	}
	for index := range uint(escape << 3) {
		header := index >> 3
		if firstZero := uint(bits.TrailingZeros(^index)); firstZero < 3 && header != 0 {
			header |= (firstZero + 1) << widthBits
		}
		e := extract[header]
		place[index] = placement{y: 1 << e.yShift, z: 1 << e.zShift, header: uint64(header), size: e.size}
	}
	return place, extract
}

// Short1 returns the bits of a vector of one short residual, for [Writer.Put].
func Short1(x uint32) (code uint64, size uint) {
	width := uint(bits.Len32(x))
	return uint64(width) | uint64(x)<<widthBits, widthBits + width
}

// Short2 is [Short1] for two residuals.
func Short2(x, y uint32) (code uint64, size uint) {
	width := uint(bits.Len32(x | y))
	return uint64(width) | (uint64(x)|uint64(y)<<width)<<widthBits, widthBits + 2*width
}

// Short3 is [Short1] for three residuals.
func Short3(x, y, z uint32) (code uint64, size uint) {
	p := &placements[(uint32(bits.Len32(x|y|z))<<3+-x>>31+-y>>31*2+-z>>31*4)&127]
	return p.header + uint64(x)<<headerBits + uint64(y)*p.y + uint64(z)*p.z, uint(p.size)
}

// Short1 reads a vector of one residual, given the result of [Reader.Peek]. If
// it is not short, nothing is read.
func (r *Reader) Short1(next uint64) (x uint32, short bool) {
	width := uint(next & escape)
	if width == escape {
		return 0, false
	}
	r.pos += widthBits + width
	return uint32(next>>widthBits) & (1<<width - 1), true
}

// Short2 is [Reader.Short1] for two residuals.
func (r *Reader) Short2(next uint64) (x, y uint32, short bool) {
	width := uint(next & escape)
	if width == escape {
		return 0, 0, false
	}
	r.pos += widthBits + 2*width
	mask := uint32(1)<<width - 1
	return uint32(next>>widthBits) & mask, uint32(next>>widthBits>>width) & mask, true
}

// Short3 is [Reader.Short1] for three residuals.
func (r *Reader) Short3(next uint64) (x, y, z uint32, short bool) {
	e := &extractions[next&(1<<headerBits-1)]
	r.pos += uint(e.size)
	return uint32(next>>headerBits) & uint32(e.xMask), uint32(next>>(e.yShift&63)) & uint32(e.yMask),
		uint32(next>>(e.zShift&63)) & uint32(e.zMask), e.size != 0
}
