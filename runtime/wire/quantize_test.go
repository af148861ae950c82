package wire

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The functions plainGrid and plainQuat define the quantisers. The fast code must agree with them on every input.

func plainGrid(x, perUnit, lo, hi float64) (point int64, clamped bool) {
	q := math.RoundToEven(x * perUnit)
	if q >= lo && q <= hi {
		return int64(q), false
	}
	if !finite(x) {
		q = 0
	}
	return int64(min(max(q, lo), hi)), true
}

func plainQuat(x, y, z, w float64, bits uint) (lanes [4]uint32, clamped bool) {
	norm := x*x + y*y + z*z + w*w
	if norm == 0 {
		return lanes, false
	}
	if !finite(norm) {
		return lanes, true
	}
	parts := []float64{w, x, y, z}
	largest := 0
	for i, part := range parts {
		if math.Abs(part) > math.Abs(parts[largest]) {
			largest = i
		}
	}
	limit := int64(1)<<(bits-1) - 1
	scale := math.Copysign(float64(limit)*math.Sqrt2/math.Sqrt(norm), parts[largest])
	var q [3]int32
	for i, part := range slices.Delete(parts, largest, largest+1) {
		q[i] = int32(math.RoundToEven(part * scale))
	}
	square := func(i int) int64 { return int64(q[i]) * int64(q[i]) }
	for {
		rival := 0
		for i := range q {
			if square(i) > square(rival) {
				rival = i
			}
		}
		if square(0)+square(1)+square(2)+square(rival) < 2*limit*limit-limit/4 {
			break
		}
		q[rival] -= q[rival] / abs(q[rival])
	}
	return [4]uint32{uint32(largest), uint32(q[0]), uint32(q[1]), uint32(q[2])}, !(math.Abs(norm-1) < 0.02)
}

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// extremeFloat returns a number of either sign that is special, or near the rounding bias, or has random bits.
func extremeFloat(random *rand.Rand) float64 {
	return pick(random, -1.0, 1.0) * pick(random,
		0, math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64,
		0x1p31, 0x1p32, 0x1p51, 0x1p52, roundingBias, 2*roundingBias, 0x1p63, 0x1p64,
		math.Float64frombits(random.Uint64()),
	)
}

// nudge returns x, or one of the two floats next to x, or x rounded to a float32.
func nudge(random *rand.Rand, x float64) float64 {
	return pick(random, x, math.Nextafter(x, math.Inf(1)), math.Nextafter(x, math.Inf(-1)), float64(float32(x)))
}

// gridCase is a grid and a value to quantise on it.
type gridCase struct {
	x, perUnit float64
	// lo and hi are the numbers of the grid's first and last points.
	lo, hi int64
}

// randomGridCase favours ties, the ends of the grid and extreme values.
func randomGridCase(random *rand.Rand) gridCase {
	end := func() int64 { return pick[int64](random, -1, 1) * random.Int64N(1<<random.IntN(50)+1) }
	a, b := end(), end()
	c := gridCase{
		perUnit: pick(random, 1, 2, 10, 500, 1024, 0.1, 1/0.3, 1e-9, 1e12),
		lo:      min(a, b),
		hi:      max(a, b),
	}
	point := pick(random, c.lo, c.hi, c.lo+random.Int64N(c.hi-c.lo+1), end())
	steps := float64(point) + pick(random, 0, -0.5, 0.5, -1, 1, random.Float64())
	if random.IntN(4) == 0 {
		steps = extremeFloat(random)
	}
	c.x = nudge(random, pick(random, steps/c.perUnit, steps))
	return c
}

func TestGridMatchesThePlainFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for range 300_000 {
		c := randomGridCase(random)
		want, wantClamped := plainGrid(c.x, c.perUnit, float64(c.lo), float64(c.hi))
		var p Packer
		got := p.Grid(c.x, c.perUnit, float64(c.lo), float64(c.hi), "X")
		clamped := slices.Equal(p.Clamped(), []string{"X"})
		if got != want || clamped != wantClamped {
			t.Fatalf("%+v: got %d and clamped %q, want %d and %t", c, got, p.Clamped(), want, wantClamped)
		}
	}
}

func TestTryGridAcceptsExactlyTheValuesInRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for range 300_000 {
		c := randomGridCase(random)
		want, outside := plainGrid(c.x, c.perUnit, float64(c.lo), float64(c.hi))
		var lane uint32
		ok := TryGrid(&lane, c.x, c.perUnit, c.lo, c.hi)
		if ok == outside || ok && lane != uint32(want) {
			t.Fatalf("%+v: got %d and %t, want %d and %t", c, lane, ok, uint32(want), !outside)
		}
		if !ok {
			continue
		}
		var p Packer
		angle := p.Angle(c.x, c.perUnit, float64(c.lo), float64(c.hi-c.lo+1), "X")
		if lane != uint32(angle) || len(p.Clamped()) > 0 {
			t.Fatalf("%+v: got %d, but Angle gives %d and clamped %q", c, lane, angle, p.Clamped())
		}
	}
}

// randomQuat favours equal components, ties in rounding, lengths at which clamping starts, and extreme values.
func randomQuat(random *rand.Rand, bits uint) (q [4]float64) {
	shared := random.NormFloat64()
	var norm float64
	for i := range q {
		q[i] = pick(random, random.NormFloat64(), random.NormFloat64(), shared, -shared, 0)
		norm += q[i] * q[i]
	}
	if random.IntN(8) == 0 {
		tie := (float64(random.Int64N(quatLimit(bits))) + 0.5) / (float64(quatLimit(bits)) * math.Sqrt2)
		q = [4]float64{tie, 0, 0, math.Sqrt(1 - tie*tie)}
		norm = 1
	}
	length := pick(random, 1, 1, 1, math.Sqrt(0.98), math.Sqrt(1.02), 3, 1e-162, 1e154)
	for i := range q {
		if norm > 0 {
			q[i] *= length / math.Sqrt(norm)
		}
		q[i] = pick(random, q[i], nudge(random, q[i]))
	}
	if random.IntN(8) == 0 {
		q[random.IntN(len(q))] = extremeFloat(random)
	}
	return q
}

func TestQuatMatchesThePlainFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	for range 300_000 {
		bits := 4 + random.UintN(17)
		q := randomQuat(random, bits)
		want, wantClamped := plainQuat(q[0], q[1], q[2], q[3], bits)
		var p Packer
		var got [4]uint32
		got[0], got[1], got[2], got[3] = p.Quat(q[0], q[1], q[2], q[3], bits, "Q")
		clamped := slices.Equal(p.Clamped(), []string{"Q"})
		if got != want || clamped != wantClamped {
			t.Fatalf("%v in %d bits: got %d and clamped %q, want %d and %t",
				q, bits, got, p.Clamped(), want, wantClamped)
		}
	}
}
