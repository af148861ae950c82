package wire

import "math"

// This file rounds by adding a large bias, so that the processor rounds the sum to a whole number and leaves
// that number in the sum's low bits. That is faster than [math.RoundToEven], before which a default amd64
// build has to test the processor's features.

const (
	// roundingBias is the middle of the range in which consecutive float64 values are one apart.
	roundingBias = 0x1.8p52
	// roundingBiasBits is math.Float64bits(roundingBias). Its low 32 bits are zero.
	roundingBiasBits = 0x4338 << 48
)

// biased returns roundingBiasBits plus [round] of x.
func biased(x float64) uint64 {
	// The conversion forbids fused multiply-add, which would not round a product that is passed as x.
	return math.Float64bits(float64(x) + roundingBias)
}

// round returns the whole number that is nearest x, or the even one in a tie. If x is NaN, or at least 2^51 from
// zero, the result is some number that is at least 2^51 from zero. Every grid ends within 2^49 of zero.
func round(x float64) int64 { return int64(biased(x) - roundingBiasBits) }

// TryGrid is the fast path of [Packer.Grid] and [Packer.Angle], for a lane of 32 bits. If the number of the grid point
// that is nearest x is in [lo, hi], TryGrid stores the number in *lane and returns true. Otherwise it stores a
// meaningless number, and the caller must use the Packer's method.
func TryGrid(lane *uint32, x, perUnit float64, lo, hi int64) bool {
	point := biased(x * perUnit)
	*lane = uint32(point)
	return point-uint64(roundingBiasBits+lo) <= uint64(hi-lo)
}
