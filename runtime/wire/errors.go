package wire

import "errors"

// The causes of a codec error. Match them with [errors.Is].
var (
	ErrMalformed  = errors.New("malformed input")
	ErrTooLong    = errors.New("longer than its len")
	ErrEnum       = errors.New("not a declared constant")
	ErrUnion      = errors.New("not a member of its union")
	ErrConversion = errors.New("refused by its conversion")
	ErrZero       = errors.New("must not be zero")
	ErrRange      = errors.New("out of range")
)

// FieldError names the field that could not be encoded, decoded or accepted.
type FieldError struct {
	// Field is a path such as "Vitals.Health".
	Field string
	// Err is the cause. It usually wraps one of this package's error values.
	Err error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

func (e *FieldError) Unwrap() error { return e.Err }

// malformed is an error that wraps [ErrMalformed] and says what was wrong. Its values are constants, so that
// hostile input costs no allocation.
type malformed string

const (
	errTruncated malformed = "it ends early"
	errTrailing  malformed = "it has data after its end"
	errNumber    malformed = "a number is too wide"
	errCount     malformed = "a count exceeds what follows it"
	errDuplicate malformed = "a map key appears twice"
	errPadding   malformed = "padding is not zero"
)

func (m malformed) Error() string { return ErrMalformed.Error() + ": " + string(m) }

func (malformed) Unwrap() error { return ErrMalformed }
