package recording

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/netgen-go/netgen/internal/limits"
)

// A file consists of the magic string, the version byte and a sequence of chunks. docs/inspecting.md specifies the
// format, and the recordings in golden pin it.
const (
	magic = "netgen recording\n"
	// version is the format that is written. Format 2 added parents, and stores changes to blobs as edits.
	version = 2
)

// maxChunkBytes is the longest chunk body. It has room for the largest world that a client can be sent, together
// with that world's retained logs.
const maxChunkBytes = 4 * limits.MaxServerMessage

// These are the kinds of chunk. A chunk consists of its kind, the length of its body, the body and a checksum.
const (
	// headerChunk holds the layouts of the game's types, as JSON.
	headerChunk = 'H'
	// startChunk holds the whole world at the start of a connection.
	startChunk = 'S'
	// keyframeChunk repeats the whole world as the preceding tick chunk left it, so that a seek can start there.
	keyframeChunk = 'K'
	// tickChunk holds the events of one snapshot.
	tickChunk = 'T'
	// trafficChunk holds one second's bandwidth, by channel, RPC and field.
	trafficChunk = 'B'
	// endChunk has no body, and shows that the recorder was closed.
	endChunk = 'E'
)

var errDamaged = errors.New("it is cut short or damaged")

func appendChunk(buf []byte, kind byte, body []byte) []byte {
	start := len(buf)
	buf = append(buf, kind)
	buf = binary.AppendUvarint(buf, uint64(len(body)))
	buf = append(buf, body...)
	return binary.LittleEndian.AppendUint32(buf, crc32.ChecksumIEEE(buf[start:]))
}

// chunkReader reads consecutive chunks from a file, and verifies their checksums.
type chunkReader struct {
	from *bufio.Reader
	// offset is the file offset of the next chunk.
	offset int64
	// end is the file offset at which reading stops.
	end int64
	// buffer holds the most recent chunk, and is reused for the next one.
	buffer []byte
}

func newChunkReader(file io.ReaderAt, offset, end int64) *chunkReader {
	section := io.NewSectionReader(file, offset, end-offset)
	return &chunkReader{from: bufio.NewReader(section), offset: offset, end: end}
}

// next returns the next chunk, whose body is valid only until the following call. It returns io.EOF after the last
// chunk, and errDamaged for a chunk that is truncated or fails its checksum.
func (c *chunkReader) next() (kind byte, body []byte, err error) {
	remaining := c.end - c.offset
	if remaining == 0 {
		return 0, nil, io.EOF
	}

	head, err := c.from.Peek(int(min(1+binary.MaxVarintLen32, remaining)))
	if err != nil {
		return 0, nil, err
	}
	bodySize, varintSize := binary.Uvarint(head[1:])
	if varintSize <= 0 || bodySize > maxChunkBytes {
		return 0, nil, errDamaged
	}
	total := int64(1+varintSize+crc32.Size) + int64(bodySize)
	if total > remaining {
		return 0, nil, errDamaged
	}

	c.buffer = slices.Grow(c.buffer[:0], int(total))[:total]
	if _, err := io.ReadFull(c.from, c.buffer); err != nil {
		return 0, nil, err
	}
	content := c.buffer[:total-crc32.Size]
	if crc32.ChecksumIEEE(content) != binary.LittleEndian.Uint32(c.buffer[len(content):]) {
		return 0, nil, errDamaged
	}
	c.offset += total
	return content[0], content[1+varintSize:], nil
}
