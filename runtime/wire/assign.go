package wire

import "math"

// These helpers let generated code fill a field without naming the field's type. The type may be
// unexported, anonymous or in an internal package.

// SetNumber stores v in a field of a named numeric type.
func SetNumber[T, V Integer | Float](dst *T, v V) { *dst = T(v) }

// SetBool stores v in a field of a named boolean type.
func SetBool[T ~bool](dst *T, v bool) { *dst = T(v) }

// SetString stores v in a field of a named string type.
func SetString[T ~string](dst *T, v string) { *dst = T(v) }

// SetZero stores the zero value.
func SetZero[T any](dst *T) {
	var zero T
	*dst = zero
}

// Load returns *src. Code that earlier versions of netgen generated calls Load where go vet would forbid a plain copy.
func Load[T any](src *T) T { return *src }

// Copy assigns *src to *dst. Code that earlier versions of netgen generated calls Copy where go vet would forbid
// a plain copy.
func Copy[T any](dst, src *T) { *dst = *src }

// CopyLanes copies src over dst.
func CopyLanes(dst, src []uint32) { copy(dst, src) }

// SameFloat is like ==, except that it tells 0 from -0, because the two are encoded differently.
func SameFloat[T Float](a, b T) bool {
	return a == b && math.Signbit(float64(a)) == math.Signbit(float64(b))
}
