package wire

// Codec is the interface of every generated codec, such as BodyCodec. When a method returns an
// error, its destination is unchanged.
type Codec[T any] interface {
	// Quantize changes v into the value that a receiver would see.
	Quantize(v *T) error
	// AppendDelta appends the change from base to v. A nil base stands for the zero value.
	AppendDelta(buf []byte, base, v *T) ([]byte, error)
	// DecodeDelta applies the whole of buf to base and stores the result in out, which may be base.
	DecodeDelta(out, base *T, buf []byte) error
	// AppendExact appends v with every number bit for bit, neither quantised nor clamped.
	AppendExact(buf []byte, v *T) ([]byte, error)
	// DecodeExact reads the whole of buf, as AppendExact wrote it, into out.
	DecodeExact(out *T, buf []byte) error
}

// The methods of a generic type are compiled again for every struct. Each method below therefore
// makes only the calls that need the type T, and leaves the rest to a [codecCall].

// Quantize implements [Codec].
func (l *Layout[T]) Quantize(v *T) error {
	call := newCodecCall(&l.Shape)
	l.Pack(&call.packer, call.newValue(), v)
	if call.packer.err != nil {
		return call.packer.err
	}
	return l.Store(v, &call.value, Whole)
}

// AppendDelta implements [Codec].
func (l *Layout[T]) AppendDelta(buf []byte, base, v *T) ([]byte, error) {
	call := newCodecCall(&l.Shape)
	l.Pack(&call.packer, call.newValue(), v)
	if call.packer.err != nil {
		return buf, call.packer.err
	}
	if base == nil {
		base = new(T)
	}
	l.Pack(&call.packer, call.newBase(), base)
	return call.appendDelta(buf), nil
}

// DecodeDelta implements [Codec].
func (l *Layout[T]) DecodeDelta(out, base *T, buf []byte) error {
	call := newCodecCall(&l.Shape)
	if base == nil {
		base = new(T)
	}
	l.Pack(&call.packer, call.newBase(), base)
	if err := call.applyDelta(buf); err != nil {
		return err
	}
	return l.Store(out, &call.base, Whole)
}

// AppendExact implements [Codec].
func (l *Layout[T]) AppendExact(buf []byte, v *T) ([]byte, error) {
	call := newCodecCall(&l.Shape)
	l.WriteExact(&call.packer, &call.writer, v, Whole)
	return call.appendWritten(buf)
}

// DecodeExact implements [Codec].
func (l *Layout[T]) DecodeExact(out *T, buf []byte) error {
	staged := *out
	r := newReader(buf)
	l.ReadExact(r, &staged, Whole)
	if err := r.Finish(); err != nil {
		return err
	}
	*out = staged
	return nil
}

// codecCall is the working memory of one call to a [Layout] as a [Codec]. Its functions are marked
// noinline so that they are compiled once, and not into the methods of every Layout.
type codecCall struct {
	shape  *Shape
	packer Packer
	writer Writer
	// value is the state of the value that is being quantised or sent.
	value State
	// base is the state that a delta starts from. Errors from packing the base are ignored, because even a
	// struct's zero value may hold an enum value that is not declared. Sender and receiver replace such a value
	// in the same way, so their bases still agree.
	base State
}

//go:noinline
func newCodecCall(shape *Shape) *codecCall { return &codecCall{shape: shape} }

//go:noinline
func newReader(buf []byte) *Reader { return new(ReaderOn(buf)) }

//go:noinline
func (c *codecCall) newValue() *State {
	c.value = c.shape.NewState()
	return &c.value
}

//go:noinline
func (c *codecCall) newBase() *State {
	c.base = c.shape.NewState()
	return &c.base
}

// appendDelta appends one bit that says whether c.value differs from c.base, and then any change.
//
//go:noinline
func (c *codecCall) appendDelta(buf []byte) []byte {
	changed := !c.value.Equal(&c.base)
	c.writer.Bool(changed)
	if changed {
		baseline := c.base.Alone()
		c.writer.Reserve(c.shape.MaxBits)
		c.shape.Encode(&c.writer, &c.value, &baseline, Whole)
	}
	return append(buf, c.writer.Bytes()...)
}

// applyDelta reads what appendDelta wrote, and changes c.base into the new state.
//
//go:noinline
func (c *codecCall) applyDelta(buf []byte) error {
	r := ReaderOn(buf)
	changed := r.Bool()
	if changed {
		baseline := c.base.Alone()
		c.shape.Decode(&r, &c.base, &baseline, Whole)
	}
	return r.Finish()
}

// appendWritten appends the bytes in c.writer, unless a field could not be written.
//
//go:noinline
func (c *codecCall) appendWritten(buf []byte) ([]byte, error) {
	if c.packer.err != nil {
		return buf, c.packer.err
	}
	return append(buf, c.writer.Bytes()...), nil
}
