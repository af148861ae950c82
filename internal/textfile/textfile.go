// Package textfile reads the small files that people edit, however their editor saved them.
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

// Read returns a file in UTF-8 or UTF-16 as UTF-8, with Unix line ends and no byte order mark.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, MaxBytes+2), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", path, err)
	}
	if size, _ := file.Seek(0, io.SeekCurrent); size > MaxBytes || len(text) > MaxBytes {
		return "", fmt.Errorf("%s is larger than %d bytes", path, MaxBytes)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// ReadOptional is [Read] for a file that need not be named. One that is named must not be empty, or it would pass for none.
func ReadOptional(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, err := Read(path)
	if err == nil && text == "" {
		err = fmt.Errorf("%s is empty", path)
	}
	return text, err
}
