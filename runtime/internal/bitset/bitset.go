// Package bitset holds sets of small numbers.
package bitset

import (
	"iter"
	"math/bits"
	"slices"
)

// Set is a set of non-negative numbers. The zero value is empty.
type Set struct {
	// words holds one bit for each number. Number i is bit i%64 of words[i/64].
	words []uint64
	// size is the number of bits that are set in words.
	size int
}

// Len returns the number of members.
func (s *Set) Len() int { return s.size }

// Add makes i a member.
func (s *Set) Add(i int) {
	if i>>6 >= len(s.words) {
		s.grow(i>>6 + 1)
	}
	word := &s.words[i>>6]
	s.size += int(^*word >> (i & 63) & 1) // This adds 1 if the bit was clear, without a branch.
	*word |= 1 << (i & 63)
}

// minWords is the smallest capacity that a set allocates. It is more than most sets ever need, so most sets allocate
// only once.
const minWords = 16

func (s *Set) grow(words int) {
	s.words = slices.Grow(s.words, max(words, minWords)-len(s.words))[:words]
}

// Remove takes i out of the set. It does nothing if i is not a member.
func (s *Set) Remove(i int) {
	if i>>6 < len(s.words) {
		word := &s.words[i>>6]
		s.size -= int(*word >> (i & 63) & 1)
		*word &^= 1 << (i & 63)
	}
}

// Clear removes every member.
func (s *Set) Clear() {
	if s.size > 0 {
		clear(s.words)
		s.size = 0
	}
}

// Has reports whether i is a member.
func (s *Set) Has(i int) bool { return i>>6 < len(s.words) && s.words[i>>6]>>(i&63)&1 != 0 }

// All visits the members in ascending order. The loop's body may remove the member that it is visiting.
func (s *Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		if s.size == 0 {
			return
		}
		for at, word := range s.words {
			for ; word != 0; word &= word - 1 {
				if !yield(at<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
