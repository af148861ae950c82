package edit

import (
	"encoding/binary"
	"math/bits"

	"github.com/netgen-go/netgen/runtime/wire"
)

// wordBits is the most bits that one load of 8 bytes is sure to hold, whichever bit of a byte they start at.
const (
	wordBits = 56
	wordMask = 1<<wordBits - 1
)

// bitString is a blob, whose bits are numbered from the least significant bit of its first byte.
type bitString []byte

func (b bitString) length() int { return 8 * len(b) }

// word returns the wordBits bits that start at a position. Bits past the end are zero.
func (b bitString) word(at int) uint64 {
	rest := b[at>>3:]
	if len(rest) < 8 {
		return lastWord(rest) >> (at & 7)
	}
	return binary.LittleEndian.Uint64(rest) >> (at & 7) & wordMask
}

func lastWord(rest []byte) uint64 {
	var padded [8]byte
	copy(padded[:], rest)
	return binary.LittleEndian.Uint64(padded[:])
}

// sameAfter returns how many bits are the same from position i of a and position j of b onwards.
func sameAfter(a bitString, i int, b bitString, j int) int {
	most := min(a.length()-i, b.length()-j)
	for same := 0; same < most; same += wordBits {
		if differing := a.word(i+same) ^ b.word(j+same); differing != 0 {
			return min(same+bits.TrailingZeros64(differing), most)
		}
	}
	return most
}

// sameBefore returns how many bits are the same just before position i of a and position j of b, up to most.
func sameBefore(a bitString, i int, b bitString, j, most int) int {
	most = min(most, i, j)
	for same := 0; same < most; same += wordBits {
		size := min(most-same, wordBits)
		differing := (a.word(i-same-size) ^ b.word(j-same-size)) << (64 - size)
		if differing != 0 {
			return same + bits.LeadingZeros64(differing)
		}
	}
	return most
}

// writeBits writes the bits of b from position start to position stop.
func writeBits(w *wire.Writer, b bitString, start, stop int) {
	w.Reserve(stop - start)
	for at := start; at < stop; at += wordBits {
		size := min(stop-at, wordBits)
		w.Put(b.word(at)&(1<<size-1), uint(size))
	}
}

// builder makes a blob of a known size. Its methods must not add more bits than there is room for.
type builder struct {
	// memory has 8 bytes to spare after the blob, so that add can always store a whole word.
	memory []byte
	// length is the number of bits that have been added.
	length int
}

func newBuilder(size int) builder { return builder{memory: make([]byte, size+8)} }

func (b *builder) bytes() []byte {
	size := len(b.memory) - 8
	return b.memory[:size:size]
}

// room returns the number of bits that the blob still lacks.
func (b *builder) room() int { return 8*len(b.bytes()) - b.length }

// add adds the low size bits of word, where size is at most wordBits.
func (b *builder) add(word uint64, size int) {
	at := b.memory[b.length>>3:]
	word &= 1<<size - 1
	binary.LittleEndian.PutUint64(at, uint64(at[0])|word<<(b.length&7))
	b.length += size
}

func (b *builder) addLiteral(r *wire.Reader, length int) {
	for ; length > 0; length -= wordBits {
		size := min(length, wordBits)
		b.add(r.Take(uint(size)), size)
	}
}

func (b *builder) addCopy(source bitString, from, length int) {
	for stop := from + length; from < stop; from += wordBits {
		b.add(source.word(from), min(stop-from, wordBits))
	}
}

// addRepeat copies all of the run so far each time, so that a short period takes no longer than a long one.
func (b *builder) addRepeat(period, length int) {
	runStart := b.length - period
	for stop := b.length + length; b.length < stop; {
		b.addCopy(b.memory, runStart, min(b.length-runStart, stop-b.length))
	}
}
