package wire

import "bytes"

// BlobEncoder writes a blob that has changed, in some other way than whole. It is for netgen's own runtime.
type BlobEncoder interface {
	// WriteBlob writes blob for a receiver that has base.
	WriteBlob(w *Writer, blob, base []byte)
}

// BlobDecoder reads what a [BlobEncoder] wrote. Its methods must not keep r.
type BlobDecoder interface {
	// ReadBlob returns the new blob, in memory of its own.
	ReadBlob(r *Reader, base []byte) []byte
	// SkipBlob reads past a blob, which needs no baseline.
	SkipBlob(r *Reader)
}

// EncodeBlobsWith sets how [Writer.Blobs] writes a changed blob. With nil, which is the default, it is written whole.
func (w *Writer) EncodeBlobsWith(encoder BlobEncoder) { w.blobEncoder = encoder }

// DecodeBlobsWith is the reader's side of [Writer.EncodeBlobsWith].
func (r *Reader) DecodeBlobsWith(decoder BlobDecoder) { r.blobDecoder = decoder }

// Blobs writes each blob that differs from its baseline.
func (w *Writer) Blobs(cur, base [][]byte) {
	for i, blob := range cur {
		changed := !bytes.Equal(blob, base[i])
		w.Bool(changed)
		switch {
		case !changed:
		case w.blobEncoder != nil:
			w.blobEncoder.WriteBlob(w, blob, base[i])
		default:
			w.Count(uint64(len(blob)))
			w.Raw(blob)
		}
	}
}

// Blobs reads what [Writer.Blobs] wrote. Their contents are checked when they are unpacked.
func (r *Reader) Blobs(out, base [][]byte) {
	for i := range out {
		switch {
		case !r.Bool():
			out[i] = base[i]
		case r.blobDecoder != nil:
			out[i] = r.blobDecoder.ReadBlob(noEscape(r), base[i])
		default:
			out[i] = bytes.Clone(r.Raw(r.Count()))
		}
	}
}

// SkipBlob reads past what [Writer.Blobs] wrote for one blob.
func (r *Reader) SkipBlob() {
	switch {
	case !r.Bool():
	case r.blobDecoder != nil:
		r.blobDecoder.SkipBlob(noEscape(r))
	default:
		r.Raw(r.Count())
	}
}

// Open makes r read from the start of the given blob. It first checks that r has read all of the previous blob.
// It returns false if r has failed, or if the blob is empty, which stands for the field's zero value.
func (r *Reader) Open(blob []byte) bool {
	err := r.Finish()
	*r = ReaderOn(blob)
	r.err = err
	return err == nil && len(blob) > 0
}
