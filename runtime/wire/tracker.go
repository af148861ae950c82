package wire

import (
	"bytes"
	"iter"
	"math"
)

// Tracker finds which blobs of a struct have changed, without encoding them. [Layout.Track] compares the struct with a
// private copy, and brings that copy up to date as it goes. The functions in this file are its steps.
//
// Floats and other values may differ here and still be quantised to the same blob, but never the other way round.
type Tracker struct {
	// Changed says that the blob which is being compared differs from its copy.
	Changed bool
	// blobs holds the final value of Changed for each blob so far.
	blobs []bool
}

// Reset prepares t for another struct.
func (t *Tracker) Reset() {
	t.Changed = false
	t.blobs = t.blobs[:0]
}

// EndBlob ends the comparison of one blob.
func (t *Tracker) EndBlob() {
	t.blobs = append(t.blobs, t.Changed)
	t.Changed = false
}

// Blobs reports, for each blob of the struct, whether it has changed.
func (t *Tracker) Blobs() []bool { return t.blobs }

// Track compares a value that is not a float.
func Track[T comparable](t *Tracker, last *T, v T) {
	if *last != v {
		*last = v
		t.Changed = true
	}
}

// TrackFloat compares a float, bit for bit.
func TrackFloat[T Float](t *Tracker, last *T, v T) {
	if math.Float64bits(float64(*last)) != math.Float64bits(float64(v)) {
		*last = v
		t.Changed = true
	}
}

// TrackBytes compares a byte slice.
func TrackBytes[S ~[]byte](t *Tracker, last *S, v S) {
	if TrackSlice(t, last, v) > 0 && !bytes.Equal(*last, v) {
		copy(*last, v)
		t.Changed = true
	}
}

// TrackSlice compares the lengths of two slices, and returns the number of elements that the caller must compare.
func TrackSlice[S ~[]E, E any](t *Tracker, last *S, v S) int {
	if len(*last) == len(v) && (*last == nil) == (v == nil) {
		return len(v)
	}
	t.Changed = true
	switch {
	case v == nil:
		*last = nil
	case *last != nil && len(v) <= cap(*last) && len(v) >= cap(*last)/4:
		*last = (*last)[:len(v)]
	default:
		resized := make(S, len(v), len(v)+len(v)/4)
		copy(resized, *last)
		*last = resized
	}
	return len(v)
}

// TrackPointer compares whether two pointers are nil, and reports whether the caller must compare what they point to.
func TrackPointer[P ~*E, E any](t *Tracker, last *P, v P) bool {
	if (*last == nil) != (v == nil) {
		t.Changed = true
		*last = nil
		if v != nil {
			*last = new(E)
		}
	}
	return v != nil
}

// TrackMap compares the keys of two maps. It yields each pair of values, the copy first, for the caller to compare.
func TrackMap[M ~map[K]V, K comparable, V any](t *Tracker, last *M, m M) iter.Seq2[*V, *V] {
	return func(yield func(*V, *V) bool) {
		if (*last == nil) != (m == nil) {
			t.Changed = true
			*last = nil
			if m != nil {
				*last = make(M, len(m))
			}
		}
		var lastValue, value V
		var key K
		for key, value = range m {
			var had bool
			lastValue, had = (*last)[key]
			t.Changed = t.Changed || !had
			if !yield(&lastValue, &value) {
				return
			}
			if t.Changed {
				(*last)[key] = lastValue
			}
		}
		if len(*last) > len(m) {
			t.Changed = true
			removeOtherKeys(*last, m)
		}
	}
}

func removeOtherKeys[M ~map[K]V, K comparable, V any](from, kept M) {
	for key := range from {
		if _, isKept := kept[key]; !isKept {
			delete(from, key)
		}
	}
}

// TrackMember returns what the copy of a union holds, if that is an M. Otherwise it notes a change and returns
// the zero value.
func TrackMember[M any](t *Tracker, last any) M {
	held, isSameType := last.(M)
	t.Changed = t.Changed || !isSameType
	return held
}
