package foreign

import "math"

// Fixed is a number in quarters. It exports no field.
type Fixed struct{ quarters int32 }

// FixedOf returns the nearest Fixed to x.
func FixedOf(x float64) Fixed { return Fixed{quarters: int32(math.Round(4 * x))} }

// Float returns the number.
func (f Fixed) Float() float64 { return float64(f.quarters) / 4 }

// Interval is a range of numbers. It exports no field.
type Interval struct {
	from, to Fixed
	open     bool
}

// IntervalOf returns the interval that has the given parts.
func IntervalOf(from, to Fixed, open bool) Interval { return Interval{from: from, to: to, open: open} }

// Parts returns what [IntervalOf] was given.
func (i Interval) Parts() (from, to Fixed, open bool) { return i.from, i.to, i.open }
