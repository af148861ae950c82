package bot

import (
	"encoding/binary"
	"slices"
	"testing"
)

func TestPiecesAreCountedHoweverTheStreamIsSplit(t *testing.T) {
	var stream []byte
	for _, size := range []int{1, 300, 16 << 10, 40} {
		stream = binary.AppendUvarint(stream, uint64(size<<2|1))
		stream = append(stream, slices.Repeat([]byte{0xff}, size)...)
	}
	for _, chunkSize := range []int{1, 2, 7, len(stream)} {
		var tracker streamTracker
		// The last piece lacks a byte, so it does not count.
		for chunk := range slices.Chunk(stream[:len(stream)-1], chunkSize) {
			tracker.add(chunk)
		}
		if want := uint64(1 + 300 + 16<<10); tracker.read != want {
			t.Errorf("in chunks of %d, read %d bytes, want %d", chunkSize, tracker.read, want)
		}
	}
}
