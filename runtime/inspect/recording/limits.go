package recording

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// A few bytes in a file can describe a very large value, because fields that are zero or unchanged take no space.
// The memory and the work that a reader spends on a file are therefore limited in proportion to the file's size.
// docs/limits.md lists the limits.

// scaledLimit is a limit that grows with the size of a file.
type scaledLimit struct {
	// base is the limit for an empty file.
	base int64
	// perByte is how much each byte of the file adds to the limit.
	perByte int64
	// ceiling is the highest that the limit can get.
	ceiling int64
}

func (l scaledLimit) forSize(size int64) int64 {
	return l.base + l.perByte*min(size, (l.ceiling-l.base)/l.perByte)
}

// maxWorldWords is the most 32-bit words that the values of a recorded world may take, whatever the file's size.
const maxWorldWords = 1 << 27

// maxPlayedWords limits the values of a world that is being played. Every value counts, because the client stores them
// all.
func maxPlayedWords(size int64) int64 {
	return scaledLimit{base: 1 << 24, perByte: 8 << 10, ceiling: maxWorldWords}.forSize(size)
}

// maxPrintedWords limits the values of a world that is being printed. A value that has always been zero takes no
// memory, and does not count.
func maxPrintedWords(size int64) int64 {
	return scaledLimit{base: 1 << 22, perByte: 1 << 10, ceiling: maxWorldWords}.forSize(size)
}

// editBytesPerByte is how many bytes of blobs edits may make for each byte of a file. The recorder stores a blob whole
// whenever edits would exceed that.
const editBytesPerByte = 4 << 10

// maxLineBytes limits the length of one line that [File.WriteJSON] prints.
func maxLineBytes(size int64) int64 {
	return scaledLimit{base: 24 << 20, perByte: 128, ceiling: 1 << 30}.forSize(size)
}

// maxPrintWork limits the total work of [File.WriteJSON], in the units of [layout.Limit].
func maxPrintWork(size int64) int64 {
	return scaledLimit{base: 256 << 20, perByte: 4 << 10, ceiling: 1 << 62}.forSize(size)
}

// tooLarge returns the error for a file that exceeds one of the limits.
func tooLarge(format string, args ...any) error {
	return fmt.Errorf("%w: %s", protocol.TooLarge, fmt.Sprintf(format, args...))
}
