package wire

import (
	"bytes"
	"slices"
)

// State is a struct's value after quantising, which is what a receiver would see. A state whose lanes are all
// zero and whose blobs are all empty is always valid. It stands for the valid value nearest to the struct's zero
// value.
type State struct {
	// Lanes holds the fields of fixed size. A lane that is wider than 32 bits takes two elements.
	Lanes []uint32
	// Blobs holds the encoded fields of variable size. States share blobs, so a blob is never modified.
	Blobs [][]byte
}

// Set makes s equal to src, reusing its memory.
func (s *State) Set(src *State) {
	s.Lanes = append(s.Lanes[:0], src.Lanes...)
	if len(s.Blobs)+len(src.Blobs) > 0 {
		s.Blobs = append(s.Blobs[:0], src.Blobs...)
	}
}

// Equal reports whether two states of one layout are the same.
func (s *State) Equal(other *State) bool {
	return slices.Equal(s.Lanes, other.Lanes) && slices.EqualFunc(s.Blobs, other.Blobs, bytes.Equal)
}

// Alone returns a baseline that consists of s alone, and so predicts no change.
func (s *State) Alone() Baseline { return Baseline{New: s.Lanes, Old: s.Lanes, Blobs: s.Blobs} }

// View says which of a struct's fields a receiver gets. Bit 0 is set if the receiver owns the entity, and the
// higher bits hold the receiver's minor version as a number.
type View uint32

// Whole is the view that includes every field. A View is not a mask of fields: setting all of its bits describes
// the entity's owner at the highest possible minor version.
const Whole = ^View(0)

// ViewOf returns the view of a receiver that has the given minor version, and that does or does not own the entity.
func ViewOf(minor int, owner bool) View { return View(minor)<<1 | View(Bit(owner)) }

// Owner reports whether the view includes owner-only fields.
func (v View) Owner() bool { return v&1 != 0 }

// Public returns the view without owner-only fields.
func (v View) Public() View { return v &^ 1 }

// Knows reports whether the view includes the fields added in a minor version.
func (v View) Knows(minor int) bool { return v>>1 >= View(minor) }
