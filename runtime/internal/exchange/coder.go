package exchange

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// A payload is a one bit, so that it is never empty, and a delta from zero.

// Nothing returns the payload of a value that has no fields.
func Nothing() []byte { return []byte{1} }

// WritePayload writes a state as a payload.
func WritePayload(w *wire.Writer, shape *wire.Shape, s *wire.State, zero *wire.Baseline, view wire.View) {
	w.Bool(true)
	w.Reserve(shape.MaxBits)
	shape.Encode(w, s, zero, view)
}

// ReadPayload reads the rest of r as a payload.
func ReadPayload(r *wire.Reader, shape *wire.Shape, s *wire.State, zero *wire.Baseline, view wire.View) error {
	if r.Remaining() <= 0 {
		return protocol.EmptyPayload
	}
	if !r.Bool() {
		r.Fail(wire.ErrMalformed)
	}
	if shape.Decode(r, s, zero, view); r.Finish() != nil {
		return Malformed(r.Finish())
	}
	return nil
}

// Malformed returns the refusal of input that does not decode.
func Malformed(err error) error {
	return &protocol.Refusal{Code: protocol.Malformed, Reason: err.Error()}
}

// Invalid returns the refusal of a value that failed validation. What its tags say
// is no secret, but the game's own text crosses only if it is a refusal.
func Invalid(err error) error {
	if _, coded := errors.AsType[protocol.Code](err); coded || errors.Is(err, ErrPanic) {
		return err
	}
	if field, ok := errors.AsType[*wire.FieldError](err); ok {
		return &protocol.Refusal{Code: protocol.Invalid, Reason: field.Error()}
	}
	return fmt.Errorf("%w: %w", protocol.Invalid, err)
}

// Coder is the scratch memory that lets a type be sent and received with no allocation.
type Coder[T any] struct {
	Layout *wire.Layout[T]
	Packer wire.Packer
	// State is the value that was last packed or decoded.
	State  wire.State
	Zero   wire.Baseline
	value  T
	reader wire.Reader
}

// NewCoder returns a coder for a layout.
func NewCoder[T any](layout *wire.Layout[T]) *Coder[T] {
	zero := layout.NewState()
	return &Coder[T]{Layout: layout, State: layout.NewState(), Zero: zero.Alone()}
}

// Pack quantises v into State.
func (c *Coder[T]) Pack(v T) error {
	c.value = v
	defer wire.SetZero(&c.value)
	c.Packer.Reset()
	c.Layout.Pack(&c.Packer, &c.State, &c.value)
	return c.Packer.Err()
}

// Encode writes State as a payload, and returns w's bytes.
func (c *Coder[T]) Encode(w *wire.Writer, view wire.View) []byte {
	WritePayload(w, &c.Layout.Shape, &c.State, &c.Zero, view)
	return w.Bytes()
}

// Decode returns the valid value in a payload, or a refusal.
func (c *Coder[T]) Decode(payload []byte, view wire.View) (v T, err error) {
	c.reader = wire.ReaderOn(payload)
	clear(c.State.Lanes)
	clear(c.State.Blobs)
	if err := ReadPayload(&c.reader, &c.Layout.Shape, &c.State, &c.Zero, view); err != nil {
		return v, err
	}
	return c.Unpack(&c.State)
}

// Unpack returns the valid value of a state, or a refusal.
func (c *Coder[T]) Unpack(s *wire.State) (v T, err error) {
	defer wire.SetZero(&c.value)
	if err := c.Layout.Unpack(&c.value, s, wire.Whole); err != nil {
		return v, Malformed(err)
	}
	if err := c.Layout.Validate(&c.Packer, &c.value); err != nil {
		return v, Invalid(err)
	}
	return c.value, nil
}
