package message

import (
	"encoding/binary"
	"iter"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Kind says what an RPC frame is.
type Kind uint8

// The kinds of frame. Each of the first eight is its own code on the wire. Recordings store those codes too.
const (
	Call     Kind = iota // a message, or a request if the frame has a serial
	Reply                // a value for a request, which ends the request unless it is a stream
	End                  // the end of a request, with a refusal or with no payload
	Cancel               // the caller no longer waits for an answer
	Notice               // from the server: the refusal of something that expects no reply
	Write                // from a client: its value for a channel
	LogBase              // from the server: the start of a retained log
	LogEvent             // from the server: the next event of a retained log

	RollbackCount // from a client: its serial is the client's number of rollbacks; see [Correction]

	// The remaining kinds are used only between a zone and its clients. See zone.go.

	RoutedCall      // from a client: a call that follows its subject from zone to zone
	Receipt         // from a zone: it has run the routed calls about a subject, up to a serial
	ControlToZone   // from a client: a control message of package zone
	ControlToClient // from a zone: a control message of package zone
	HandOffQuery    // from a client: a request for a HandOffAnswer
	HandOffAnswer   // from a zone: the entities that the client saw leave it have reached their new zones
)

const (
	kindBits = 3
	// maxNumber bounds the number of a method or a channel.
	maxNumber = 1 << 20
)

// FrameHeader starts every frame.
type FrameHeader struct {
	Kind Kind
	// Number is the number of the method, or in a Write the number of the channel.
	Number int
	// About is the entity that the frame is about, or zero.
	About protocol.ID
	// Serial numbers a request, or a write, among those of its sender.
	Serial uint64
}

// Frame is one RPC frame: a call, an answer, a write or an entry of a log. Frames travel in runs, one after another.
type Frame struct {
	FrameHeader
	Payload []byte
}

// appendFrame appends one frame to a run. The writer is scratch memory for the header.
func appendFrame(run []byte, h FrameHeader, payload []byte, w *wire.Writer) []byte {
	h = toWire(h)
	w.Reset()
	w.Bits(uint64(h.Kind), kindBits)
	w.Count(uint64(h.Number))
	w.Count(uint64(h.About))
	w.Count(h.Serial)
	run = binary.AppendUvarint(run, uint64(len(w.Bytes())+len(payload)))
	run = append(run, w.Bytes()...)
	return append(run, payload...)
}

// cutFrame cuts the first frame off a run. The frame's kind is its code on the wire.
func cutFrame(run []byte) (f Frame, rest []byte, err error) {
	size, sizeBytes := binary.Uvarint(run)
	if sizeBytes <= 0 || size > uint64(len(run)-sizeBytes) {
		return f, nil, wire.ErrMalformed
	}
	run = run[sizeBytes:]
	r := wire.ReaderOn(run[:size])
	f.Kind = Kind(r.Take(kindBits))
	f.Number = r.Below(maxNumber)
	f.About = protocol.ID(r.Count())
	f.Serial = r.Count()
	f.Payload = r.Raw(uint64(max(r.Remaining(), 0) / 8))
	return f, run[size:], r.Err()
}

// CutClientFrame cuts the first frame off a run that a client sent.
func CutClientFrame(run []byte) (f Frame, rest []byte, err error) {
	f, rest, err = cutFrame(run)
	if err != nil {
		return f, nil, Malformed("a frame: %v", err)
	}
	if f.Kind == clientExtension {
		f.Kind = clientExtensionKind(f)
	}
	return f, rest, nil
}

// CutServerFrame cuts the first frame off a run that a server sent.
func CutServerFrame(run []byte) (f Frame, rest []byte, err error) {
	f, rest, err = cutFrame(run)
	if err != nil {
		return f, nil, Malformed("a frame: %v", err)
	}
	if f.Kind == serverExtension {
		f.Kind = serverExtensionKind(f)
	}
	return f, rest, nil
}

// CutQueuedFrame cuts the first frame off a run that a [Queue] on this machine wrote, so the run needs no checks. The
// frame's kind is its code on the wire, which is the real kind only for Call to LogEvent.
func CutQueuedFrame(run []byte) (f Frame, rest []byte) {
	f, rest, _ = cutFrame(run)
	return f, rest
}

// QueuedFrames visits the frames of a run, as [CutQueuedFrame] returns them.
func QueuedFrames(run []byte) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for rest := run; len(rest) > 0; {
			var f Frame
			f, rest = CutQueuedFrame(rest)
			if !yield(f) {
				return
			}
		}
	}
}

// WriteFrames writes a run of frames, which may be empty, as a part of a datagram or of a message of changes.
func WriteFrames(w *wire.Writer, run []byte) { writeSized(w, run) }

// BeginFrames is [WriteFrames] for a run that is in several parts. The caller must go on to write size bytes.
func BeginFrames(w *wire.Writer, size int) { w.Count(uint64(size)) }

// ReadFrames reads what [WriteFrames] wrote.
func ReadFrames(r *wire.Reader) []byte { return readSized(r) }

// writeSized writes a length and then that many bytes. The bytes start on a whole byte, if there are any.
func writeSized(w *wire.Writer, data []byte) {
	w.Count(uint64(len(data)))
	if len(data) > 0 {
		w.Raw(data)
	}
}

func readSized(r *wire.Reader) []byte {
	if size := r.Count(); size > 0 {
		return r.Raw(size)
	}
	return nil
}
