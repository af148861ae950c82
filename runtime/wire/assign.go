package wire

import "math"

// These helpers let generated code fill a field without naming its type, which
// may be unexported, anonymous or in an internal package.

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

// Load returns *src, for types that vet forbids generated code to copy.
func Load[T any](src *T) T { return *src }

// Copy assigns *src to *dst, for types that vet forbids generated code to copy.
func Copy[T any](dst, src *T) { *dst = *src }

// CopyLanes copies src over dst.
func CopyLanes(dst, src []uint32) { copy(dst, src) }

// SameFloat is == but for telling 0 from -0, which travel differently.
func SameFloat[T Float](a, b T) bool {
	return a == b && math.Signbit(float64(a)) == math.Signbit(float64(b))
}
