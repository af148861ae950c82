package wire

import (
	"slices"
	"unsafe"
)

// FixedCodec is the [Codec] of a plain struct: see [Shape.IsPlain]. It allocates nothing, and a value that
// the caller passes to it may stay on the caller's stack.
//
// The methods keep their working memory on the stack, in arrays of two types. Lanes is an array of
// uint32 that holds one state. Buffer is an array of bytes that holds the longest delta or exact form.
//
// Generated code declares one FixedCodec for each such struct. Do not make one by hand, and do not
// replace its Layout or any function in that Layout. The methods pass pointers to stack memory to the
// layout's functions. That is memory-safe only because the generated functions of a layout without
// blobs keep no pointer that they are given.
type FixedCodec[T, Lanes, Buffer any] struct {
	// Layout holds the generated functions that the methods call.
	Layout *Layout[T]
}

// The methods of a generic type are compiled again for every struct. Each method below therefore
// only declares its memory, erases the types, and calls a function that is compiled once.

// Quantize implements [Codec].
func (c FixedCodec[T, Lanes, Buffer]) Quantize(v *T) error {
	var lanes Lanes
	return quantizeFixed(unsafe.Pointer(c.Layout), unsafe.Pointer(v),
		scratch{unsafe.Pointer(&lanes), unsafe.Sizeof(lanes)})
}

// AppendDelta implements [Codec].
func (c FixedCodec[T, Lanes, Buffer]) AppendDelta(buf []byte, base, v *T) ([]byte, error) {
	var lanes [2]Lanes
	var buffer Buffer
	return appendFixedDelta(unsafe.Pointer(c.Layout), buf, unsafe.Pointer(base), unsafe.Pointer(v),
		scratch{unsafe.Pointer(&lanes), unsafe.Sizeof(lanes)},
		scratch{unsafe.Pointer(&buffer), unsafe.Sizeof(buffer)})
}

// DecodeDelta implements [Codec].
func (c FixedCodec[T, Lanes, Buffer]) DecodeDelta(out, base *T, buf []byte) error {
	var lanes Lanes
	return decodeFixedDelta(unsafe.Pointer(c.Layout), unsafe.Pointer(out), unsafe.Pointer(base), buf,
		scratch{unsafe.Pointer(&lanes), unsafe.Sizeof(lanes)})
}

// AppendExact implements [Codec].
func (c FixedCodec[T, Lanes, Buffer]) AppendExact(buf []byte, v *T) ([]byte, error) {
	var buffer Buffer
	return appendFixedExact(unsafe.Pointer(c.Layout), buf, unsafe.Pointer(v),
		scratch{unsafe.Pointer(&buffer), unsafe.Sizeof(buffer)})
}

// DecodeExact implements [Codec].
func (c FixedCodec[T, Lanes, Buffer]) DecodeExact(out *T, buf []byte) error {
	staged := *out
	err := decodeFixedExact(unsafe.Pointer(c.Layout), unsafe.Pointer(&staged), buf)
	if err == nil {
		*out = staged
	}
	return err
}

//go:noinline // inlined, it would be compiled again for every struct
func quantizeFixed(typedLayout, v unsafe.Pointer, lanes scratch) error {
	layout := (*erasedLayout)(typedLayout)
	var packer Packer
	state := State{Lanes: lanes.words()}
	layout.Pack(noEscape(&packer), noEscape(&state), erasedValue(v))
	if packer.err != nil {
		return packer.err
	}
	return layout.Unpack(erasedValue(v), noEscape(&state), Whole)
}

//go:noinline // inlined, it would be compiled again for every struct
func appendFixedDelta(typedLayout unsafe.Pointer, buf []byte, base, v unsafe.Pointer,
	lanes, buffer scratch) ([]byte, error) {
	layout := (*erasedLayout)(typedLayout)
	var packer Packer
	from := State{Lanes: lanes.words()[:layout.Lanes]}
	to := State{Lanes: lanes.words()[layout.Lanes:]}
	layout.Pack(noEscape(&packer), noEscape(&to), erasedValue(v))
	if packer.err != nil {
		return buf, packer.err
	}
	if base != nil {
		layout.Pack(noEscape(&packer), noEscape(&from), erasedValue(base))
	}

	// A delta starts with one bit that says whether anything changed.
	if slices.Equal(to.Lanes, from.Lanes) {
		return append(buf, 0), nil
	}
	writer := WriterOn(buffer.bytes())
	writer.Put(1, 1)
	baseline := Baseline{New: from.Lanes, Old: from.Lanes}
	layout.Encode(noEscape(&writer), noEscape(&to), noEscape(&baseline), Whole)
	return append(buf, writer.Bytes()...), nil
}

//go:noinline // inlined, it would be compiled again for every struct
func decodeFixedDelta(typedLayout, out, base unsafe.Pointer, buf []byte, lanes scratch) error {
	layout := (*erasedLayout)(typedLayout)
	state := State{Lanes: lanes.words()}
	if base != nil {
		var packer Packer
		layout.Pack(noEscape(&packer), noEscape(&state), erasedValue(base))
	}

	reader := ReaderOn(buf)
	changed := reader.Bool()
	if changed {
		baseline := Baseline{New: state.Lanes, Old: state.Lanes}
		layout.Decode(noEscape(&reader), noEscape(&state), noEscape(&baseline), Whole)
	}
	// The error is kept in the reader beside buf. Without noEscape, returning it would make buf escape.
	if err := noEscape(&reader).Finish(); err != nil {
		return err
	}
	return layout.Unpack(erasedValue(out), noEscape(&state), Whole)
}

//go:noinline // inlined, it would be compiled again for every struct
func appendFixedExact(typedLayout unsafe.Pointer, buf []byte, v unsafe.Pointer, buffer scratch) ([]byte, error) {
	layout := (*erasedLayout)(typedLayout)
	var packer Packer
	writer := WriterOn(buffer.bytes())
	layout.WriteExact(noEscape(&packer), noEscape(&writer), erasedValue(v), Whole)
	if packer.err != nil {
		return buf, packer.err
	}
	return append(buf, writer.Bytes()...), nil
}

//go:noinline // inlined, it would be compiled again for every struct
func decodeFixedExact(typedLayout, out unsafe.Pointer, buf []byte) error {
	layout := (*erasedLayout)(typedLayout)
	reader := ReaderOn(buf)
	layout.ReadExact(noEscape(&reader), erasedValue(out), Whole)
	return noEscape(&reader).Finish()
}
