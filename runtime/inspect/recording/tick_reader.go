package recording

import (
	"errors"
	"fmt"
	"io"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// tickReader steps through a file's start and tick chunks, and applies each chunk to its copy of the world. It reads
// one chunk ahead, so that a caller can see when the next chunk is due before applying it.
type tickReader struct {
	chunks *chunkReader
	// events decodes the chunks. Its world is the recorded world as of the last chunk that was applied.
	events eventCodec
	// current is the playing time and snapshot number of the last chunk that was applied.
	current playhead

	// next is the playing time and snapshot number of the chunk that has been read ahead.
	next playhead
	// nextKind is startChunk or tickChunk, or 0 at the end of the file.
	nextKind byte
	// nextEvents reads the events of the chunk that has been read ahead.
	nextEvents wire.Reader
}

// world returns the recorded world as of the last chunk that was applied.
func (r *tickReader) world() *worldState { return &r.events.world }

func (r *tickReader) atEnd() bool { return r.nextKind == 0 }

// seek moves to a seek point, and reads its chunk ahead. A keyframe there is treated as a start chunk.
func (r *tickReader) seek(f *File, to seekPoint) error {
	r.events.version = f.version
	r.events.editCredit = editBytesPerByte * f.end
	r.chunks = newChunkReader(f.from, to.offset, f.end)
	return r.readAhead(true)
}

// readAhead finds the next start or tick chunk. If acceptKeyframe is true, a keyframe counts as a start chunk.
// Otherwise keyframes are skipped, because they only repeat what the reader already has.
func (r *tickReader) readAhead(acceptKeyframe bool) error {
	for {
		kind, body, err := r.chunks.next()
		r.nextKind = 0
		r.nextEvents = wire.ReaderOn(body)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case kind == startChunk, kind == keyframeChunk && acceptKeyframe:
			r.nextKind = startChunk
			r.next = readPlayhead(&r.nextEvents)
			return r.nextEvents.Err()
		case kind == tickChunk:
			r.nextKind = tickChunk
			r.next = r.current
			r.next.readAdvance(&r.nextEvents)
			return r.nextEvents.Err()
		}
	}
}

// applyNext applies the chunk that has been read ahead, and reads another. It calls the visit function with each event
// just before applying that event.
func (r *tickReader) applyNext(visit func(*event) error) error {
	r.current = r.next
	if r.nextKind == startChunk {
		r.world().reset()
	}
	r.world().logs.discardIfTooLarge()

	err := r.events.readAll(&r.nextEvents, visit)
	switch {
	case err == nil:
		return r.readAhead(false)
	case errors.Is(err, protocol.TooLarge):
		return fmt.Errorf("the recording is too large at %v: %w", r.current.position, err)
	default:
		return fmt.Errorf("the recording is malformed at %v: %w", r.current.position, err)
	}
}

// ignoreEvent is the visit function for a caller of [tickReader.applyNext] that needs only the resulting world.
func ignoreEvent(*event) error { return nil }
