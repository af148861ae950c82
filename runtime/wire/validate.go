package wire

import "fmt"

// Validate checks that v obeys its tags and that its floats are finite. It then calls the Validate
// method of v, if there is one. It never clamps a value.
func (l *Layout[T]) Validate(p *Packer, v *T) error {
	p.Reset()
	l.Check(p, v)
	return finishValidation(p, v)
}

// finishValidation returns the error in p, or else the result of the value's own Validate method.
// The method is found through an interface because a direct call from generated code could form an
// initialisation cycle.
//
//go:noinline // inlined, it would be compiled again for every struct
func finishValidation(p *Packer, value any) error {
	if p.Err() != nil {
		return p.Err()
	}
	if validator, ok := value.(interface{ Validate() error }); ok {
		return validator.Validate()
	}
	return nil
}

// CheckRange refuses a number outside [lo, hi].
func CheckRange[T Integer | Float](p *Packer, v, lo, hi T, field string) {
	CheckFinite(p, float64(v), field)
	if v < lo || v > hi {
		p.Refuse(field, fmt.Errorf("%w: %v is not from %v to %v", ErrRange, v, lo, hi))
	}
}

// CheckFinite records an error for the field if x is NaN or infinite.
func CheckFinite(p *Packer, x float64, field string) {
	if !finite(x) {
		p.Refuse(field, fmt.Errorf("%w: %v is not finite", ErrRange, x))
	}
}

// CheckNonzero records an error for the field if zero is true. The caller tests whether the field is zero or empty.
func CheckNonzero(p *Packer, zero bool, field string) {
	if zero {
		p.Refuse(field, ErrZero)
	}
}

// CheckLen refuses a container that is over its limit.
func CheckLen(p *Packer, n, limit int, field string) { p.fits(n, limit, field) }

// CheckCustom refuses a custom value that cannot be marshalled within its limit. If nonzero is set, it
// also refuses a value that marshals to the same bytes as the zero value.
func CheckCustom[T any, P interface {
	*T
	MarshalBinary() ([]byte, error)
}](p *Packer, v P, limit int, nonzero bool, field string) {
	data, err := marshal(v)
	if err != nil {
		p.Refuse(field, err)
	}
	p.fits(len(data), limit, field)
	if nonzero {
		// The error can be ignored. If the zero value cannot be marshalled, then v, which was marshalled, is not zero.
		zero, _ := marshal(P(new(T)))
		CheckNonzero(p, string(data) == string(zero), field)
	}
}
