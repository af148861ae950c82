package schema

import (
	"math"
	"math/big"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/wire"
)

const maxAngleSteps = 1 << 30

// bounds returns the min and max keys that apply at a site. Either may be nil. If min is above max, it
// reports the mistake and ok is false.
func (w *walker) bounds(at site) (lo, hi *tagKey, ok bool) {
	lo = at.tags.take("min")
	hi = at.tags.take("max")
	if lo != nil && hi != nil && lo.number.Cmp(hi.number) > 0 {
		w.refuse(at, "%s is above %s", lo, hi)
		return nil, nil, false
	}
	return lo, hi, true
}

func (w *walker) intNode(basic string, at site) *layout.Node {
	n := layout.FullRange(layout.Int, basic)
	lowest := big.NewInt(n.Lo)
	highest := new(big.Int).Add(lowest, new(big.Int).SetUint64(n.Span))
	lo := lowest
	hi := highest
	minKey, maxKey, _ := w.bounds(at)
	// A bound that is inherited from an enclosing struct may be outside the integer's type. A bound in
	// the field's own tag may not.
	for _, k := range []*tagKey{minKey, maxKey} {
		if k == nil || k.field != at.field {
			continue
		}
		if !k.number.IsInt() || k.number.Num().Cmp(lowest) < 0 || k.number.Num().Cmp(highest) > 0 {
			return w.refuse(at, "%s is not a value of %s", k, basic)
		}
	}
	if minKey != nil && ceil(minKey.number).Cmp(lo) > 0 {
		lo = ceil(minKey.number)
		n.Bounded = true
	}
	if maxKey != nil && floor(maxKey.number).Cmp(hi) < 0 {
		hi = floor(maxKey.number)
		n.Bounded = true
	}
	if lo.Cmp(hi) > 0 {
		return w.refuse(at, "the range that it inherits holds no %s; give it its own min and max", basic)
	}
	setLane(&n, lo, hi)
	return &n
}

// setLane sets the origin and the range of n's lane, so that the lane holds the whole numbers from lo to hi. The
// origin is the number in that range that is nearest to zero.
func setLane(n *layout.Node, lo, hi *big.Int) {
	origin := new(big.Int)
	if lo.Sign() > 0 {
		origin = lo
	} else if hi.Sign() < 0 {
		origin = hi
	}
	n.Origin = origin.Int64()
	if !origin.IsInt64() {
		n.Origin = int64(origin.Uint64())
	}
	n.Lo = new(big.Int).Sub(lo, origin).Int64()
	n.Span = new(big.Int).Sub(hi, lo).Uint64()
}

func floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

func ceil(r *big.Rat) *big.Int {
	below := floor(new(big.Rat).Neg(r))
	return below.Neg(below)
}

func (w *walker) floatNode(basic string, at site) *layout.Node {
	step := at.tags.take("step")
	period := at.tags.take("angle")
	switch {
	case step != nil && period != nil:
		return w.angleNode(basic, step, period, at)
	case step != nil:
		return w.gridNode(basic, step, at)
	default:
		return w.exactFloatNode(basic, period, at)
	}
}

// exactFloatNode lays out a float that has no step. period is its angle key, or nil.
func (w *walker) exactFloatNode(basic string, period *tagKey, at site) *layout.Node {
	n := layout.FullRange(layout.Float, basic)
	largest := math.MaxFloat64
	if basic == "float32" {
		largest = math.MaxFloat32
	}
	if period != nil {
		start := angleStart(at)
		n.Bounded = true
		n.Wraps = true
		n.Min = toFloat(start)
		n.Max = toFloat(new(big.Rat).Add(start, period.number))
	} else if lo, hi, _ := w.bounds(at); lo != nil || hi != nil {
		n.Bounded = true
		n.Min = -largest
		n.Max = largest
		if lo != nil {
			n.Min = toFloat(lo.number)
		}
		if hi != nil {
			n.Max = toFloat(hi.number)
		}
	}
	if max(math.Abs(n.Min), math.Abs(n.Max)) > largest || n.Wraps && float32(n.Min) == float32(n.Max) {
		return w.refuse(at, "its range does not fit a %s", basic)
	}
	if basic == "float32" {
		n.Origin = int64(math.Float32bits(nearestZero(&n, float32(n.Min), float32(n.Max))))
	} else {
		n.Origin = int64(math.Float64bits(nearestZero(&n, n.Min, n.Max)))
	}
	return &n
}

// nearestZero returns the value that a receiver gets when a float with no step is sent as zero.
func nearestZero[T wire.Float](n *layout.Node, lo, hi T) T {
	if n.Wraps {
		return wire.WrapFloat(&wire.Packer{}, 0, lo, hi, "")
	}
	return wire.Clamp(&wire.Packer{}, 0, lo, hi, "")
}

// angleStart returns the lowest value of an angle.
func angleStart(at site) *big.Rat {
	if k := at.tags.take("min"); k != nil {
		return k.number
	}
	return new(big.Rat)
}

// precisionLimit returns the largest magnitude at which a float type can still tell apart two values that differ
// by one step.
func precisionLimit(basic string, step *big.Rat) *big.Rat {
	digits := 24
	if basic == "float64" {
		// A float64 has 53 binary digits. Only 49 are counted, which leaves 4 to absorb rounding errors while
		// quantising.
		digits = 49
	}
	return new(big.Rat).SetFloat64(math.Ldexp(1, math.Ilogb(toFloat(step))+digits))
}

func (w *walker) refuseTooFine(basic string, step *tagKey, limit *big.Rat, at site) *layout.Node {
	return w.refuse(at,
		"%s is finer than a %s can hold beyond ±%g; use a coarser step, a smaller range or a wider float",
		step, basic, toFloat(limit))
}

func (w *walker) refuseOffGrid(bound, step *tagKey, at site) *layout.Node {
	below := new(big.Rat).SetInt(floor(new(big.Rat).Quo(bound.number, step.number)))
	below.Mul(below, step.number)
	above := new(big.Rat).Add(below, step.number)
	return w.refuse(at, "%s is off the grid of %s, which contains 0; use %g or %g, or another step",
		bound, step, toFloat(below), toFloat(above))
}

func setStep(n *layout.Node, step *big.Rat) {
	n.StepNum = toFloat(new(big.Rat).SetInt(step.Num()))
	n.StepDen = toFloat(new(big.Rat).SetInt(step.Denom()))
}

// gridNode lays out a float that has a step and is not an angle.
func (w *walker) gridNode(basic string, step *tagKey, at site) *layout.Node {
	minKey, maxKey, ok := w.bounds(at)
	if !ok {
		return &layout.Node{Kind: layout.Struct}
	}
	limit := precisionLimit(basic, step.number)
	last := floor(new(big.Rat).Quo(limit, step.number))
	ends := []*big.Int{new(big.Int).Neg(last), last}
	for i, k := range []*tagKey{minKey, maxKey} {
		if k == nil {
			continue
		}
		if new(big.Rat).Abs(k.number).Cmp(limit) > 0 {
			return w.refuseTooFine(basic, step, limit, at)
		}
		point := new(big.Rat).Quo(k.number, step.number)
		if !point.IsInt() {
			return w.refuseOffGrid(k, step, at)
		}
		ends[i] = point.Num()
	}
	value := func(point *big.Int) float64 {
		return toFloat(new(big.Rat).Mul(new(big.Rat).SetInt(point), step.number))
	}
	n := &layout.Node{
		Kind:    layout.Grid,
		Bounded: minKey != nil || maxKey != nil,
		Min:     value(ends[0]),
		Max:     value(ends[1]),
	}
	setStep(n, step.number)
	setLane(n, ends[0], ends[1])
	return n
}

// angleNode lays out a float that has both a step and an angle key.
func (w *walker) angleNode(basic string, stepKey, period *tagKey, at site) *layout.Node {
	step := stepKey.number
	start := angleStart(at)
	steps := new(big.Rat).Quo(period.number, step)
	switch {
	case !steps.IsInt() && math.Abs(toFloat(period.number)-2*math.Pi) < 0.005:
		// No decimal step divides 2π. Use the next finer step that divides it into an even number of parts.
		half := ceil(new(big.Rat).Quo(steps, big.NewRat(2, 1)))
		steps.SetInt(half.Lsh(half, 1))
		step = new(big.Rat).Quo(period.number, steps)
	case !steps.IsInt():
		return w.refuseOffGrid(period, stepKey, at)
	case !new(big.Rat).Quo(start, step).IsInt():
		return w.refuseOffGrid(at.tags["min"], stepKey, at)
	}
	end := new(big.Rat).Add(start, period.number)
	limit := precisionLimit(basic, step)
	if new(big.Rat).Abs(start).Cmp(limit) > 0 || new(big.Rat).Abs(end).Cmp(limit) > 0 {
		return w.refuseTooFine(basic, stepKey, limit, at)
	}
	if count := toFloat(steps); count < 2 || count > maxAngleSteps {
		return w.refuse(at, "%s gives %s %g steps; it needs from 2 to %d", stepKey, period, count, maxAngleSteps)
	}
	first := ceil(new(big.Rat).Quo(start, step)).Int64()
	count := steps.Num().Int64()
	// The origin is the one grid point in the range that is a whole number of turns from zero.
	lo := -((-first%count + count) % count)
	n := &layout.Node{
		Kind:   layout.Angle,
		Origin: first - lo,
		Lo:     lo,
		Span:   uint64(count - 1),
		Min:    toFloat(start),
		Max:    toFloat(end),
	}
	setStep(n, step)
	return n
}
