package wire

import (
	"bytes"
	"slices"
)

// State is a quantised value: what a receiver would see. Zero lanes and empty
// blobs are always a valid state, the one nearest the zero value.
type State struct {
	Lanes []uint32 // fixed-size fields; a lane wider than 32 bits takes two
	Blobs [][]byte // variable-size fields, encoded whole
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

// Alone returns s as the only baseline.
func (s *State) Alone() Baseline { return Baseline{New: s.Lanes, Old: s.Lanes, Blobs: s.Blobs} }

// View says which of a struct's fields a receiver gets.
type View uint32

// Whole is the view of every field.
const Whole = ^View(0)

// ViewOf returns the view of a receiver built at a minor version.
func ViewOf(minor int, owner bool) View { return View(minor)<<1 | View(Bit(owner)) }

// Owner reports whether the view includes owner-only fields.
func (v View) Owner() bool { return v&1 != 0 }

// Public returns the view without owner-only fields.
func (v View) Public() View { return v &^ 1 }

// Knows reports whether the view includes the fields added in a minor version.
func (v View) Knows(minor int) bool { return v>>1 >= View(minor) }

// Blobs writes each blob that differs from its baseline.
func (w *Writer) Blobs(cur, base [][]byte) {
	for i, blob := range cur {
		changed := !bytes.Equal(blob, base[i])
		if w.Bool(changed); changed {
			w.Count(uint64(len(blob)))
			w.Raw(blob)
		}
	}
}

// Blobs reads what [Writer.Blobs] wrote. Their contents are checked when they are unpacked.
func (r *Reader) Blobs(out, base [][]byte) {
	for i := range out {
		out[i] = base[i]
		if r.Bool() {
			out[i] = bytes.Clone(r.Raw(r.Count()))
		}
	}
}

// Open finishes the blob that r was reading and moves it to the start of the
// next. It reports false if there is nothing to read: the field is then zero.
func (r *Reader) Open(blob []byte) bool {
	err := r.Finish()
	*r = ReaderOn(blob)
	r.err = err
	return err == nil && len(blob) > 0
}
