package edit

import (
	"bytes"

	"github.com/netgen-go/netgen/runtime/wire"
)

// Decoder is the [wire.BlobDecoder] for what an [Encoder] wrote. A few bytes of edits can describe a huge blob, so it
// checks both of its limits before it allocates.
type Decoder struct {
	// Room is how many more bytes of blobs edits may make.
	Room int
	// MaxBlob is the most bytes in one blob that edits make.
	MaxBlob int
}

// ReadBlob implements [wire.BlobDecoder].
func (d *Decoder) ReadBlob(r *wire.Reader, base []byte) []byte {
	if !r.Bool() {
		return bytes.Clone(r.Raw(r.Count()))
	}
	blob := apply(r, base, min(d.Room, d.MaxBlob))
	d.Room -= len(blob)
	return blob
}

// SkipBlob implements [wire.BlobDecoder].
func (*Decoder) SkipBlob(r *wire.Reader) {
	if r.Bool() {
		skip(r)
	} else {
		r.Raw(r.Count())
	}
}
