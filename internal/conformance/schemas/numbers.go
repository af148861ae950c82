package schemas

import (
	"fmt"
	"math/big"
	"slices"
)

// This file picks the forms that are stored in lanes.

func (s *schema) choice(at site) form {
	options := []form{leaf("bool"), leaf("Switch"), leaf("Mode", "enum"), leaf("Team", "enum"), leaf("Only", "enum")}
	if !at.isPlain {
		options = append(options, leaf("Huge", "enum"))
	}
	return pick(s, options...)
}

func (s *schema) integer(at site) form {
	if s.oneIn(8) {
		return leaf(pick(s, "world.ID", "world.Peer", "Octet"))
	}
	size := pick(s, 8, 16, 32, 64, 64)
	isSigned := s.oneIn(2)
	goType := fmt.Sprint("int", size)
	if size == 64 && s.oneIn(4) {
		goType = "int"
	}
	if !isSigned {
		goType = "u" + goType
	}
	if at.isPlain && size == 64 {
		size = 52
	} else if s.oneIn(3) {
		return leaf(goType)
	}

	bounds := []*big.Int{s.bound(size, isSigned), s.bound(size, isSigned)}
	if s.oneIn(3) {
		// The two bounds are close, wherever they lie.
		bounds[1] = new(big.Int).Sub(bounds[0], big.NewInt(int64(bounds[0].Sign())*pick[int64](s, 0, 1, 1, 6)))
	}
	if !isSigned && bounds[1].Sign() < 0 {
		bounds[1].SetInt64(0)
	}
	slices.SortFunc(bounds, (*big.Int).Cmp)
	return leaf(goType, "min="+bounds[0].String(), "max="+bounds[1].String())
}

// bound returns a value of an integer type. The value has a random number of bits, and often all of them are set.
func (s *schema) bound(size int, isSigned bool) *big.Int {
	if isSigned {
		size--
	}
	magnitude := pick(s, s.rand.Uint64(), ^uint64(0)) >> (64 - min(size, pick(s, s.rand.IntN(size+1), 1, 31, 32, 64)))
	bound := new(big.Int).SetUint64(magnitude)
	if isSigned && s.oneIn(2) {
		return bound.Not(bound)
	}
	return bound
}

func (s *schema) floatType() string {
	return pick(s, "float32", "float32", "float64", "float64", "Metres")
}

func (s *schema) float(site) form {
	keys := pick(s, nil, nil, []string{"min=0.1", "max=0.7"}, []string{"max=-2"}, []string{"min=-5", "max=5"})
	return leaf(s.floatType(), keys...)
}

func (s *schema) maybeSmooth(f form) form {
	if s.oneIn(2) {
		return f.with("smooth")
	}
	return f
}

func (s *schema) grid(site) form {
	keys := pick(s,
		[]string{"step=0.001"},
		[]string{"step=0.25"},
		[]string{"step=0.002", "min=-512", "max=512"},
		[]string{"step=0.01", "min=0", "max=1"},
		[]string{"step=0.3", "min=3", "max=9000"},
		[]string{"step=5", "max=-10"},
		[]string{"step=1", "min=4", "max=4"},
	)
	f := leaf(s.floatType(), keys...)
	if s.oneIn(8) {
		// These lanes just fill one word, or just need two.
		f = leaf("float64", "step=1", pick(s, "min=-2147483648", "min=0", "min=-1"),
			pick(s, "max=2147483647", "max=4294967295"))
	}
	if s.oneIn(3) {
		f.goType = "[3]" + f.goType
	}
	return s.maybeSmooth(f)
}

func (s *schema) angle(site) form {
	if s.oneIn(4) {
		return leaf(s.floatType(), pick(s, "angle=360", "angle=6.2831853"), pick(s, "min=0", "min=-180", "min=0.1"))
	}
	keys := pick(s,
		[]string{"angle=360", "step=0.1"},
		[]string{"angle=360", "min=-180", "step=0.01"},
		[]string{"angle=7", "min=10", "step=1"},
		[]string{"angle=2", "step=1"},
		[]string{"angle=6.2831853", "min=-3.14159265", "step=0.001"},
	)
	return s.maybeSmooth(leaf(s.floatType(), keys...))
}

func (s *schema) quat(site) form {
	f := leaf(pick(s, "QuatA", "QuatB", "QuatC", "[4]float32", "[4]float64"), "quat")
	if s.oneIn(2) {
		f = f.with(fmt.Sprint("bits=", 4+s.rand.IntN(17)))
	}
	return s.maybeSmooth(f)
}
