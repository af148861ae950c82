package message

import (
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// The payload of a call, a reply or an entry of a log is a single 1 bit followed by the value as a delta from zero.
// That bit ensures that a payload is never empty. The payload of a Write starts with a [WriteHeader].

// overrideBits is how many of the low bits of the override counter are sent with a write.
const overrideBits = 16

// EmptyValue returns the payload of a value that has no fields.
func EmptyValue() []byte { return []byte{1} }

// WritePayload writes a state as a payload. The parameter zero must be the zero state of the shape.
func (c *ValueCoder) WritePayload(w *wire.Writer, shape *wire.Shape, state, zero *wire.State, fields wire.View) {
	w.Bool(true)
	c.Write(w, shape, state, zero, fields)
}

// ReadPayload reads all that is left of r as a payload, or returns a refusal.
func (c *ValueCoder) ReadPayload(r *wire.Reader, shape *wire.Shape, state, zero *wire.State, fields wire.View) error {
	if r.Remaining() <= 0 {
		return protocol.EmptyPayload
	}
	if !r.Bool() {
		r.Fail(wire.ErrMalformed)
	}
	c.Read(r, shape, state, zero, fields)
	if err := r.Finish(); err != nil {
		return Malformed("%v", err)
	}
	return nil
}

// PayloadDelta returns a reader at the start of the delta in a payload.
func PayloadDelta(payload []byte) wire.Reader {
	r := wire.ReaderOn(payload)
	r.Bool()
	return r
}

// WriteHeader starts the payload of a [Write] frame. The written value must follow, as an ordinary payload.
type WriteHeader struct {
	// Override is the override counter that the client last had from the server: see [StampOverride].
	Override uint16
	// TeleportSerial is the serial of the write with which the client last teleported the entity, or zero if the client
	// has not done so lately. Later writes repeat it, because that write may be lost. Version 1 does not have it.
	TeleportSerial uint64
}

// Write writes the header for the write that has the given serial.
func (h WriteHeader) Write(w *wire.Writer, version Version, serial uint64) {
	w.Bits(uint64(h.Override), overrideBits)
	switch {
	case version == Version1:
	case h.TeleportSerial == 0:
		w.Count(0)
	default:
		w.Count(serial - h.TeleportSerial + 1)
	}
}

// ReadWriteHeader reads what [WriteHeader.Write] wrote.
func ReadWriteHeader(r *wire.Reader, version Version, serial uint64) WriteHeader {
	h := WriteHeader{Override: uint16(r.Take(overrideBits))}
	if version == Version1 {
		return h
	}
	if distance := r.Count(); distance > serial {
		r.Fail(wire.ErrRange)
	} else if distance > 0 {
		h.TeleportSerial = serial - distance + 1
	}
	return h
}

// Transcoder rewrites the payloads of one type from the fields of one minor version to those of another.
type Transcoder struct {
	shape *wire.Shape
	from  wire.View
	to    wire.View

	// The remaining fields are scratch memory.
	values ValueCoder
	state  wire.State
	zero   wire.State
	reader wire.Reader
	writer wire.Writer
}

// NewTranscoder returns a transcoder that reads payloads with the fields in from, and writes them with the fields in
// to.
func NewTranscoder(shape *wire.Shape, from, to wire.View) *Transcoder {
	return &Transcoder{shape: shape, from: from, to: to, state: shape.NewState(), zero: shape.NewState()}
}

// Decode checks a payload and returns its state, which is valid until the next call.
func (t *Transcoder) Decode(payload []byte) (*wire.State, error) {
	t.reader = wire.ReaderOn(payload)
	return &t.state, t.values.ReadPayload(&t.reader, t.shape, &t.state, &t.zero, t.from)
}

// Transcode checks a payload and returns it with the fields of the target version. The result is valid until the next
// call.
func (t *Transcoder) Transcode(payload []byte) ([]byte, error) {
	state, err := t.Decode(payload)
	if err != nil {
		return nil, err
	}
	t.writer.Reset()
	t.values.WritePayload(&t.writer, t.shape, state, &t.zero, t.to)
	return t.writer.Bytes(), nil
}
