package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf16"
)

// MaxBytes is the most text in a trace, after any decompression.
const MaxBytes = 1 << 30

// readText returns a file as UTF-8 with Unix line ends, however it was saved.
func readText(r io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		r = unzipped
	}
	text, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the file is cut short or damaged: %w", err)
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the trace is larger than %d bytes", MaxBytes)
	}
	if bytes.HasPrefix(text, []byte("\xff\xfe")) {
		text = fromUTF16(text, binary.LittleEndian)
	} else if bytes.HasPrefix(text, []byte("\xfe\xff")) {
		text = fromUTF16(text, binary.BigEndian)
	}
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}

func fromUTF16(text []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(text)/2)
	for i := range units {
		units[i] = order.Uint16(text[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
