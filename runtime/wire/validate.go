package wire

import "fmt"

// Validate checks v against its tags, then that its floats are finite, and then
// with its own Validate method if it has one. It never clamps.
func (l *Layout[T]) Validate(p *Packer, v *T) error {
	p.Reset()
	if l.Check(p, v); p.Err() != nil {
		return p.Err()
	}
	// Through an interface: a direct call from generated code could form an initialisation cycle.
	if own, ok := any(v).(interface{ Validate() error }); ok {
		return own.Validate()
	}
	return nil
}

// CheckRange refuses a number outside [lo, hi].
func CheckRange[T Integer | Float](p *Packer, v, lo, hi T, field string) {
	if CheckFinite(p, float64(v), field); v < lo || v > hi {
		p.Refuse(field, fmt.Errorf("%w: %v is not from %v to %v", ErrRange, v, lo, hi))
	}
}

// CheckFinite refuses NaN and the infinities.
func CheckFinite(p *Packer, x float64, field string) {
	if !finite(x) {
		p.Refuse(field, fmt.Errorf("%w: %v is not finite", ErrRange, x))
	}
}

// CheckNonzero refuses a field that is zero or empty.
func CheckNonzero(p *Packer, zero bool, field string) {
	if zero {
		p.Refuse(field, ErrZero)
	}
}

// CheckLen refuses a container that is over its limit.
func CheckLen(p *Packer, n, limit int, field string) { p.fits(n, limit, field) }

// CheckCustom refuses a custom value that does not marshal within its limit, and,
// if nonzero is set, one that marshals as its zero value does.
func CheckCustom[T any, P interface {
	*T
	MarshalBinary() ([]byte, error)
}](p *Packer, v P, limit int, nonzero bool, field string) {
	data, err := v.MarshalBinary()
	if err != nil {
		p.Refuse(field, err)
	}
	if p.fits(len(data), limit, field); nonzero {
		zero, _ := P(new(T)).MarshalBinary() // if it fails, no value that marshals is zero
		CheckNonzero(p, string(data) == string(zero), field)
	}
}
