package rpc

import (
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Coder turns values of one struct into payloads and back, without allocating.
//
// To send, store the value in Staged, call [Coder.Pack], and then call [Coder.Encode] for each receiver.
type Coder struct {
	Type *erased.Type
	// Staged is the one value of the struct that the coder works on. Between two uses it is the zero value.
	Staged erased.Value
	// State is the quantised value that was last packed or decoded.
	State wire.State
	// Packer holds the faults that the last call of Pack found.
	Packer wire.Packer

	// zero is the baseline of every payload.
	zero   wire.State
	values message.ValueCoder
	reader wire.Reader
}

// NewCoder returns a coder for a struct.
func NewCoder(t *erased.Type) *Coder {
	return &Coder{Type: t, Staged: t.New(), State: t.Shape.NewState(), zero: t.Shape.NewState()}
}

// Pack quantises Staged into State, and clears Staged.
func (c *Coder) Pack() error {
	defer c.Type.Clear(c.Staged)
	c.Packer.Reset()
	c.Type.Pack(&c.Packer, &c.State, c.Staged)
	if err := c.Packer.Err(); err != nil {
		return err
	}
	return c.Type.CheckPacked(&c.State)
}

// Encode writes State as a payload with the given fields, and returns the writer's bytes.
func (c *Coder) Encode(w *wire.Writer, fields wire.View) []byte {
	c.values.WritePayload(w, c.Type.Shape, &c.State, &c.zero, fields)
	return w.Bytes()
}

// Decode reads a payload, and passes the value to use if it is valid. Otherwise it returns a refusal.
// The function must copy the value before it calls any of the game's code, which may use the coder again.
func (c *Coder) Decode(payload []byte, fields wire.View, use func(erased.Value)) error {
	c.reader = wire.ReaderOn(payload)
	clear(c.State.Lanes)
	clear(c.State.Blobs)
	if err := c.values.ReadPayload(&c.reader, c.Type.Shape, &c.State, &c.zero, fields); err != nil {
		return err
	}
	defer c.Type.Clear(c.Staged)
	if err := c.unpack(); err != nil {
		return err
	}
	use(c.Staged)
	return nil
}

// Check returns the refusal that a receiver would give to State, or nil if State stands for a valid value.
func (c *Coder) Check() error {
	defer c.Type.Clear(c.Staged)
	return c.unpack()
}

// unpack sets Staged from State, and validates it.
func (c *Coder) unpack() error {
	// Staged still holds a value if this call comes from inside the handler of that value.
	c.Type.Clear(c.Staged)
	if err := c.Type.Unpack(c.Staged, &c.State, wire.Whole); err != nil {
		return message.Malformed("%v", err)
	}
	if err := c.Type.Validate(&c.Packer, c.Staged); err != nil {
		return fault.Invalid(err)
	}
	return nil
}
