package wire

import "fmt"

// A union is an interface that holds nil or one of a list of structs, which are its members. It is sent as a count,
// which is 0 for nil and otherwise the member's place in the list, from 1. The member's value follows.

// WriteMember writes the number of the member that a union holds, and reports whether to write the member's value.
// isPresent is false if the union holds a nil pointer, which cannot be sent.
func WriteMember(p *Packer, w *Writer, number int, isPresent bool, field string) bool {
	w.Count(uint64(number))
	return CheckMember(p, isPresent, field)
}

// CheckMember refuses a union that holds a nil pointer, and returns isPresent.
func CheckMember(p *Packer, isPresent bool, field string) bool {
	if !isPresent {
		p.Refuse(field, fmt.Errorf("%w: it holds a nil pointer", ErrUnion))
	}
	return isPresent
}

// RefuseMember refuses a union that holds a value of a type which it does not list.
func RefuseMember[U any](p *Packer, union U, field string) {
	p.Refuse(field, fmt.Errorf("%w: it holds a %T", ErrUnion, union))
}

// ReadMember reads the number of the member that follows, of a union that lists count members. It returns 0 for nil,
// and after any failure.
func ReadMember(r *Reader, count int, field string) int {
	number := r.Count()
	if number > uint64(count) {
		r.Refuse(field, ErrUnion)
	}
	if r.Err() != nil {
		return 0
	}
	return int(number)
}
