package wire

import (
	"math/bits"
	"slices"
)

// The two kinds of motion that have tables.
const (
	steady = iota
	unsteady
)

const (
	// maxSymbolBits is the size of the longest symbol.
	maxSymbolBits = 10
	// maxSmall is the greatest magnitude of a residual in a vector that has a symbol of its own.
	maxSmall = 3
	// maxSmoothWidth is the widest width that has a symbol.
	maxSmoothWidth = 7
)

// symbolSizes gives the size in bits of each symbol of one prefix code. The sizes are a part of the wire format. They
// are the best for residuals that have a mixture of normal distributions, of widths from half a unit to ten units.
type symbolSizes struct {
	// small has the size for each vector of small residuals. The digits of a key are the magnitudes of the three
	// residuals, greatest first. A vector that is not listed has no symbol of its own.
	small map[int]uint
	// widths has the size for each width from 3 to maxSmoothWidth, or 0 if the width has no symbol.
	widths [maxSmoothWidth - 2]uint
	escape uint
}

// symbolSizesFor returns the sizes for a kind of motion, in which the given number of lanes are moving.
func symbolSizesFor(motion, movingLanes int) symbolSizes {
	resting := symbolSizes{small: map[int]uint{0: 1}, escape: 1}
	return [...][4]symbolSizes{
		steady: {
			resting,
			{map[int]uint{0: 1, 100: 3, 200: 4, 300: 5}, [...]uint{0, 5, 6, 8, 8}, 7},
			{
				map[int]uint{0: 2, 100: 4, 110: 5, 200: 6, 210: 6, 220: 7, 300: 8, 310: 8, 320: 9, 330: 10},
				[...]uint{0, 4, 6, 9, 9}, 7,
			},
			{map[int]uint{0: 2, 100: 4, 110: 6, 111: 8, 200: 8, 210: 9, 211: 10}, [...]uint{5, 6, 7, 9, 9}, 8},
		},
		unsteady: {
			resting,
			{map[int]uint{0: 2, 100: 3, 200: 3, 300: 5}, [...]uint{0, 3, 5, 7, 7}, 6},
			{
				map[int]uint{0: 3, 100: 4, 110: 5, 200: 6, 210: 6, 220: 7, 300: 7, 310: 8, 320: 8, 330: 10},
				[...]uint{0, 3, 5, 6, 8}, 7,
			},
			{map[int]uint{0: 4, 100: 5, 110: 6, 111: 7, 200: 8, 210: 8, 211: 9}, [...]uint{3, 3, 4, 6, 8}, 8},
		},
	}[motion][movingLanes]
}

// smoothCode is the prefix code for one kind of motion and one set of moving lanes.
type smoothCode struct {
	// moving has a bit for each lane that differs between any two of the baselines.
	moving uint
	// smalls has the symbol for each vector of small residuals, by [smallIndex]. It is zero if there is no such symbol.
	smalls [1 << 9]symbol
	// widths has the symbol for each width from minWidth up.
	widths   [maxSmoothWidth + 1]symbol
	minWidth uint
	escape   symbol
	// meanings is indexed by the next bits of the input.
	meanings [1 << maxSymbolBits]meaning
}

// smoothCodes is indexed by the kind of motion and by the mask of moving lanes. It is never written after it is built.
var smoothCodes = buildSmoothCodes()

// symbol has a symbol's size in its low 4 bits, and above those its bits in the order in which they are written.
type symbol uint16

func (s symbol) bits() (code uint64, size uint) { return uint64(s >> 4), uint(s & 15) }

// meaning has a symbol's size in its low 4 bits, and then a flag for a vector of small residuals. Above those is the
// vector's [smallIndex], or else a width, or else 0 for the escape.
type meaning uint16

const smallFlag meaning = 1 << 4

func newMeaning(value uint, flag meaning, size uint) meaning {
	return meaning(value<<5|size) | flag
}

func (m meaning) size() uint { return uint(m & 15) }

func (m meaning) isSmall() bool { return m&smallFlag != 0 }

func (m meaning) value() uint { return uint(m >> 5) }

// smallIndex numbers the vectors whose residuals are all from -4 to 3, in order of X, then Y, then Z.
func smallIndex(t Triple) uint { return uint((t.X+4)<<6 | (t.Y+4)<<3 | (t.Z + 4)) }

func smallAt(index uint) Triple {
	return Triple{int64(index>>6) - 4, int64(index>>3&7) - 4, int64(index&7) - 4}
}

// small returns the symbol of a vector of residuals, or zero if the vector has none. The code may be nil.
func (c *smoothCode) small(t Triple) symbol {
	if c == nil || uint64((t.X+4)|(t.Y+4)|(t.Z+4)) > 7 {
		return 0
	}
	return c.smalls[smallIndex(t)%(1<<9)]
}

func buildSmoothCodes() (codes [2][8]smoothCode) {
	for motion := range codes {
		for moving := range uint(len(codes[motion])) {
			codes[motion][moving].build(moving, symbolSizesFor(motion, bits.OnesCount(moving)))
		}
	}
	return codes
}

// build makes the canonical prefix code, as DEFLATE does: symbols count upwards in order of size, and then in the order
// that [listMeanings] gives. A symbol's most significant bit is written first.
func (c *smoothCode) build(moving uint, sizes symbolSizes) {
	c.moving = moving
	c.minWidth = maxSmoothWidth + 1
	meanings := listMeanings(moving, sizes)
	slices.SortStableFunc(meanings, func(a, b meaning) int { return int(a.size()) - int(b.size()) })

	// next is the next free symbol, as the top bits of a 16-bit number.
	var next uint16
	for _, m := range meanings {
		written := bits.Reverse16(next)
		next += 1 << (16 - m.size())
		for input := written; input < 1<<maxSymbolBits; input += 1 << m.size() {
			c.meanings[input] = m
		}
		s := symbol(written<<4) | symbol(m.size())
		switch {
		case m.isSmall():
			c.smalls[m.value()] = s
		case m.value() == 0:
			c.escape = s
		default:
			c.widths[m.value()] = s
			c.minWidth = min(c.minWidth, m.value())
		}
	}
}

// listMeanings returns the small vectors in order of [smallIndex], then the widths in rising order, and then the
// escape.
func listMeanings(moving uint, sizes symbolSizes) (meanings []meaning) {
	for index := range uint(1 << 9) {
		t := smallAt(index)
		if t.nonzero()&^moving != 0 || !t.isWithin(maxSmall) {
			continue
		}
		magnitudes := []int{int(max(t.X, -t.X)), int(max(t.Y, -t.Y)), int(max(t.Z, -t.Z))}
		slices.Sort(magnitudes)
		if size := sizes.small[100*magnitudes[2]+10*magnitudes[1]+magnitudes[0]]; size > 0 {
			meanings = append(meanings, newMeaning(index, smallFlag, size))
		}
	}
	for i, size := range sizes.widths {
		if size > 0 {
			meanings = append(meanings, newMeaning(uint(3+i), 0, size))
		}
	}
	return append(meanings, newMeaning(0, 0, sizes.escape))
}

// SmoothBits returns the worst-case size of a smooth vector of n lanes whose residuals are each laneBits wide.
func SmoothBits(n, laneBits int) int {
	return maxSymbolBits + VectorBits(n, max(laneBits, maxSmoothWidth))
}
