package edit

import (
	"math/bits"
	"slices"
)

// hashTable maps the hash of some bits to a position at which those bits were seen. Hashes may collide, so the caller
// must compare the bits.
type hashTable struct {
	// positions holds each position plus one, and zero for none.
	positions []int32
	// dropBits is how many low bits of a hash are dropped to give an index in positions.
	dropBits uint
}

// maxTableSize keeps a table to half a megabyte, which a processor's cache can hold.
const maxTableSize = 1 << 17

// reset empties the table, and makes room for about the given number of positions.
func (t *hashTable) reset(entries int) {
	sizeBits := bits.Len(uint(min(max(entries, 1), maxTableSize-1)))
	t.positions = slices.Grow(t.positions[:0], 1<<sizeBits)[:1<<sizeBits]
	clear(t.positions)
	t.dropBits = uint(64 - sizeBits)
}

// get returns the position for a hash, or -1.
func (t *hashTable) get(hash uint64) int { return int(t.positions[hash>>t.dropBits]) - 1 }

func (t *hashTable) set(hash uint64, position int) {
	t.positions[hash>>t.dropBits] = int32(position + 1)
}

// mix is Fibonacci hashing, whose high bits depend on all the bits of x.
func mix(x uint64) uint64 { return x * 0x9e3779b97f4a7c15 }

// shortHash is the hash of the 40 bits at a position. It finds a small element that has moved.
func (b bitString) shortHash(at int) uint64 { return mix(b.word(at) << (64 - 40)) }

// longHashBits is the number of bits that a long hash covers.
const longHashBits = 3 * wordBits

// longHash is the hash of the longHashBits bits at a position. It tells apart places whose elements are much alike.
func (b bitString) longHash(at int) uint64 {
	return mix(mix(mix(b.word(at))^b.word(at+wordBits)) ^ b.word(at+2*wordBits))
}

// minIndexStride is the distance in bits between the indexed positions of a blob, unless the blob is very large.
const minIndexStride = 16

// baseIndex finds places in the earlier blob by their contents.
type baseIndex struct {
	byShortHash hashTable
	byLongHash  hashTable
	// isBuilt is false until the first lookup, because the commonest edits need none.
	isBuilt bool
}

func (x *baseIndex) build(base bitString) {
	// The stride is a power of two, so that a search which takes odd steps soon lands on an indexed position.
	stride := minIndexStride
	for base.length()/stride > maxTableSize {
		stride *= 2
	}
	count := base.length() / stride
	x.byShortHash.reset(count)
	x.byLongHash.reset(count)
	// Going backwards leaves each table with the first of several equal places, which has the most bits after it.
	for at := (count - 1) * stride; at >= 0; at -= stride {
		x.byShortHash.set(base.shortHash(at), at)
		if at+longHashBits <= base.length() {
			x.byLongHash.set(base.longHash(at), at)
		}
	}
	x.isBuilt = true
}
