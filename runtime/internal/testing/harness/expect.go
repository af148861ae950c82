package harness

import (
	"errors"
	"math"
	"testing"
)

// Expect fails the test unless got equals want. The what argument names the value in the failure message.
func Expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// ExpectError fails the test unless got is or wraps want. A nil want demands that there is no error.
func ExpectError(t testing.TB, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// ExpectNear fails the test if got differs from want by more than the tolerance.
func ExpectNear(t testing.TB, what string, got, want, tolerance float32) {
	t.Helper()
	if math.Abs(float64(got-want)) > float64(tolerance) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
