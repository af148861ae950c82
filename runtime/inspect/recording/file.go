package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/wire"
)

// ErrNotRecording is returned for a file that does not begin with a recording's magic string.
var ErrNotRecording = errors.New("it is not a recording")

// File is a recording that is open for reading.
type File struct {
	from   io.ReaderAt
	header header
	// version is the file's format.
	version byte
	// bodyStart is the offset of the first chunk after the header.
	bodyStart int64
	// end is the offset at which the last undamaged chunk ends.
	end int64
	// seekPoints lists the start and keyframe chunks, in file order.
	seekPoints []seekPoint
	duration   time.Duration
	// complete is true if the end chunk was reached without meeting any damage.
	complete bool
}

// seekPoint locates a chunk that holds the whole world, and from which reading can therefore begin.
type seekPoint struct {
	// offset is where the chunk starts in the file.
	offset int64
	// position is the chunk's playing time.
	position time.Duration
}

// Open scans a recording that is size bytes long. The reader, which is usually an [os.File], must stay open for as
// long as the File is used. A truncated or damaged recording is accepted up to its last whole tick.
func Open(from io.ReaderAt, size int64) (*File, error) {
	if from == nil {
		return nil, errors.New("open a recording: the reader is nil")
	}
	fileVersion, err := readVersion(from, size)
	if err != nil {
		return nil, err
	}

	f := &File{from: from, version: fileVersion}
	chunks := newChunkReader(from, int64(len(magic)+1), size)
	if err := f.readHeader(chunks); err != nil {
		return nil, fmt.Errorf("the recording's header: %w", err)
	}
	f.bodyStart = chunks.offset
	if err := f.index(chunks); err != nil {
		return nil, err
	}
	return f, nil
}

// readVersion checks the start of a file, and returns the file's format.
func readVersion(from io.ReaderAt, size int64) (byte, error) {
	prefix := make([]byte, len(magic)+1)
	n, err := from.ReadAt(prefix, 0)
	switch {
	case n < len(prefix) && !errors.Is(err, io.EOF):
		return 0, err
	case string(prefix) == strings.Replace(magic, "\n", "\r\n", 1):
		return 0, fmt.Errorf("%w any more: it was copied as text, which changed its bytes", ErrNotRecording)
	case size < int64(len(prefix)) || string(prefix[:len(magic)]) != magic:
		return 0, ErrNotRecording
	case prefix[len(magic)] == 0 || prefix[len(magic)] > version:
		return 0, fmt.Errorf("the recording has format %d, and this build reads up to %d", prefix[len(magic)], version)
	}
	return prefix[len(magic)], nil
}

func (f *File) readHeader(chunks *chunkReader) error {
	kind, body, err := chunks.next()
	switch {
	case errors.Is(err, io.EOF):
		return errDamaged
	case err != nil:
		return err
	case kind != headerChunk:
		return errDamaged
	}
	return json.Unmarshal(body, &f.header)
}

// index scans the chunks after the header to find the seek points, the duration and the end of the usable part.
// A damaged or misplaced chunk ends the scan without an error, so index fails only if the file cannot be read.
func (f *File) index(chunks *chunkReader) error {
	var now playhead
	f.end = chunks.offset
	for !f.complete {
		kind, body, err := chunks.next()
		if errors.Is(err, io.EOF) || errors.Is(err, errDamaged) {
			return nil
		}
		if err != nil {
			return err
		}

		r := wire.ReaderOn(body)
		switch kind {
		case startChunk, keyframeChunk:
			now = readPlayhead(&r)
			if r.Err() != nil || now.position < f.duration {
				return nil
			}
			f.seekPoints = append(f.seekPoints, seekPoint{offset: f.end, position: now.position})
		case tickChunk:
			if f.seekPoints == nil {
				return nil
			}
			now.readAdvance(&r)
			if r.Err() != nil {
				return nil
			}
		case endChunk:
			f.complete = true
		}
		f.duration = now.position
		f.end = chunks.offset
	}
	return nil
}

// seekPointBefore returns the last seek point at or before a position, or the first seek point if all are later.
// The file must have a seek point.
func (f *File) seekPointBefore(position time.Duration) seekPoint {
	firstLater := sort.Search(len(f.seekPoints), func(i int) bool { return f.seekPoints[i].position > position })
	return f.seekPoints[max(firstLater-1, 0)]
}

// Duration returns how long the recording plays for.
func (f *File) Duration() time.Duration { return f.duration }

// Complete reports whether the recorder was closed properly and no part of the file is damaged.
func (f *File) Complete() bool { return f.complete }
