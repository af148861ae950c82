package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the most text in a trace, after any decompression.
const MaxBytes = 1 << 30

// gzipMagic is how a gzipped file starts.
const gzipMagic = "\x1f\x8b"

// readText returns a file's text as UTF-8 with Unix line endings. The file may be gzipped, and may be in UTF-16.
func readText(r io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == gzipMagic {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		r = unzipped
	}

	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the file is cut short or damaged: %w", err)
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the trace is larger than %d bytes", MaxBytes)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}
