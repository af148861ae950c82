// Package textfile reads small text files that people edit, whichever encoding and line ends their editor used.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the largest file that is read.
const MaxBytes = 1 << 20

// Read returns the text of a UTF-8 or UTF-16 file. The result is UTF-8, with Unix line ends and no byte
// order mark.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// Two extra bytes, which is one UTF-16 unit, are enough to show that the file is too large.
	limited := io.LimitReader(file, MaxBytes+2)
	text, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", path, err)
	}
	size, _ := file.Seek(0, io.SeekCurrent)
	if size > MaxBytes || len(text) > MaxBytes {
		return "", fmt.Errorf("%s is larger than %d bytes", path, MaxBytes)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// Parse reads a file as [Read] does, and passes its text to parse. It adds the file's name to an error from parse.
func Parse[T any](path string, parse func(text string) (T, error)) (parsed T, err error) {
	text, err := Read(path)
	if err != nil {
		return parsed, err
	}
	parsed, err = parse(text)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return parsed, err
}
