package wire

import "slices"

// An inline string or slice is stored in lanes, as a length and an array with room for the longest value.

// PutInline copies a slice into the array that stores it, and returns the length to store. That is 0 for nil, and
// otherwise the number of elements plus one.
func PutInline[E any](items, v []E) uint16 {
	if v == nil {
		return 0
	}
	return uint16(copy(items, v) + 1)
}

// InlineSlice returns a new slice with the elements that [PutInline] stored.
func InlineSlice[S ~[]E, E any](items []E, length uint16) (S, error) {
	switch {
	case length == 0:
		return nil, nil
	case int(length)-1 > len(items):
		return nil, ErrTooLong
	default:
		return append(make(S, 0, length-1), items[:length-1]...), nil
	}
}

// InlineString returns the string that is the first bytes of items.
func InlineString[S ~string](items []byte, length uint16) (S, error) {
	if int(length) > len(items) {
		return "", ErrTooLong
	}
	return S(items[:length]), nil
}

// DetachSlice gives a slice memory of its own.
func DetachSlice[S ~[]E, E any](v *S) { *v = slices.Clone(*v) }

// ZeroLane returns 0. It is not a constant, so generated code can put it through the arithmetic that it does on any
// lane.
func ZeroLane() int64 { return 0 }
