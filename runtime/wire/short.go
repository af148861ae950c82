package wire

import (
	"math/bits"
)

// This file is the fast path of vector.go, for short residuals, which are those that fit in 15 bits. Each
// function is small enough to inline. The functions use tables in place of branches, because a processor cannot
// predict a vector's width or which of its lanes is zero.

// Short is the limit for the fast path. [Short1], [Short2] and [Short3] need a [Reach] that is below Short.
const Short = 1 << (escape - 1)

// Reach measures the size of a signed residual. The bit length of the result is the number of bits that the
// residual needs, including its sign.
func Reach(residual uint32) uint32 { return residual ^ residual<<1 }

// placement says how to build the bits of a vector that has a given width and a given omitted lane.
type placement struct {
	// x, y and z are multipliers that shift each residual to its position. An omitted lane has 0.
	x, y, z uint64
	// zero is the encoding that the vector would have if every residual were zero: the header, and each lane's bias.
	zero uint64
	// size is the number of bits in the vector.
	size uint
}

// extraction says how to take the residuals out of a vector that has a given header.
type extraction struct {
	// xMask, yMask and zMask select the bits of each lane, once it has been shifted down.
	xMask, yMask, zMask uint32
	// xBias, yBias and zBias are subtracted from each lane to give its signed residual.
	xBias, yBias, zBias uint32
	// xShift, yShift and zShift are the position of each lane's first bit.
	xShift, yShift, zShift uint8
	// size is the number of bits in the vector, or 0 if the vector is not short.
	size uint8
	// The padding makes the struct's size a power of two, which makes indexing cheaper.
	_ uint32
}

// These tables are never written after they are built. A placement table is indexed by the vector's width. For
// three lanes, the index is the width followed by three bits that say which lanes are zero. An extraction table
// is indexed by the next bits of the input.
var (
	place1, extract1 = buildTables(1)
	place2, extract2 = buildTables(2)
	place3, extract3 = buildTables(3)
	// widths maps a result of [Reach] to its bit length. It is a table because a default amd64 build has no fast
	// instruction for the bit length.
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
	headerMask = 1<<(maxWidthBits+omittedBits) - 1
)

// buildTables returns the tables for vectors of the given number of lanes.
func buildTables(lanes int) (place [escape << 3]placement, extract [headerMask + 1]extraction) {
	for index := range uint(len(place)) {
		width := index % escape
		// omitted is the number, from 1, of the lane that is left out, or 0 if all lanes are sent.
		var omitted uint
		if lanes == 3 {
			width = index >> 3
		}
		header, headerSize := widthCode(width)
		if lanes == 3 && width > 0 {
			omitted = uint(bits.TrailingZeros(index|8)+1) % 4
			header |= uint64(omitted) << headerSize
			headerSize += omittedBits
		}
		var widths [4]uint
		for lane := 1; lane <= lanes; lane++ {
			widths[lane] = width
		}
		widths[omitted] = 0
		x, y, z := headerSize, headerSize+widths[1], headerSize+widths[1]+widths[2]
		size := z + widths[3]
		sent := func(lane int) uint64 { return uint64(min(widths[lane], 1)) }
		p := &place[index]
		p.x, p.y, p.z = sent(1)<<x, sent(2)<<y, sent(3)<<z
		p.zero = header + bias(width)*(p.x+p.y+p.z)
		p.size = size

		// Every index that starts with this header gets the same extraction, whatever bits follow.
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

// Short1 encodes a vector of one short residual, as arguments for [Writer.Put]. reach is the bitwise OR of the
// [Reach] of every residual in the vector.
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
	// Subtracting 1 sets bit 63 only if a residual is zero, so each shift gives 1 for a zero lane.
	p := &place3[uint64(widths[reach])<<3+(uint64(x)-1)>>63+(uint64(y)-1)>>63*2+(uint64(z)-1)>>63*4]
	return p.zero + uint64(int32(x))*p.x + uint64(int32(y))*p.y + uint64(int32(z))*p.z, p.size
}

// Short1 reads a vector of one residual. next must be the result of [Reader.Peek]. If the vector is not
// short, Short1 consumes nothing and short is false.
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
