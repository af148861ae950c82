package wire

import (
	"fmt"
	"slices"
)

// A conversion is a pair of the game's functions, by which a value of type T is sent as a W. A peer may have chosen
// the value, so a panic in either function becomes an error.

// Convert returns the W that stands for v. If the function panics, Convert returns the zero W, and records the failure
// in p unless p is nil.
func Convert[T, W any](p *Packer, to func(T) W, v T, field string) (converted W) {
	defer func() {
		if cause := recover(); cause != nil && p != nil {
			p.Refuse(field, fmt.Errorf("%w: it panicked: %v", ErrConversion, cause))
		}
	}()
	return to(v)
}

// ZeroFor returns the zero value of the type that a conversion sends. Generated code may be unable to name that type.
func ZeroFor[T, W any](func(T) W) (zero W) { return zero }

// ConvertBack sets *dst to the value that converted stands for. After an error *dst is unchanged.
func ConvertBack[T, W any](dst *T, back func(W) (T, error), converted W) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: it panicked: %v", ErrConversion, cause)
		}
	}()
	v, err := back(converted)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrConversion, err)
	}
	*dst = v
	return nil
}

// ReadConverted is [ConvertBack] for a value that has just been read from r. It records a refusal in r.
func ReadConverted[T, W any](r *Reader, dst *T, back func(W) (T, error), converted W, field string) {
	if r.Err() != nil {
		return // the value is incomplete
	}
	if err := ConvertBack(dst, back, converted); err != nil {
		r.Refuse(field, err)
	}
}

// ParseConverted is [ConvertBack] for a value that has just been parsed as text. It records a refusal in p.
func ParseConverted[T, W any](p *Packer, dst *T, back func(W) (T, error), converted W, field string) {
	if err := ConvertBack(dst, back, converted); err != nil {
		p.Refuse(field, err)
	}
}

// UnpackConverted is [ReadConverted] for a value that has been unpacked from some lanes and blobs. The runtime uses a
// state that is all zero where it has no value, so a refusal of such a state gives the zero T.
func UnpackConverted[T, W any](r *Reader, dst *T, back func(W) (T, error), converted W, from State, field string) {
	isBlank := !slices.ContainsFunc(from.Lanes, func(lane uint32) bool { return lane != 0 }) &&
		!slices.ContainsFunc(from.Blobs, func(blob []byte) bool { return len(blob) > 0 })
	if !isBlank {
		ReadConverted(r, dst, back, converted, field)
	} else if ConvertBack(dst, back, converted) != nil {
		SetZero(dst)
	}
}
