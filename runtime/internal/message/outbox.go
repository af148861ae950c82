package message

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/wire"
)

// Outbox holds one message while it is handed to the stream in pieces. The unsent bytes of the message are those in
// parts, followed by the unsent bytes in writer.
type Outbox struct {
	// Sent counts the bytes of messages that the transport has taken, without the headers of their pieces.
	Sent uint64

	// begunAt is what Sent was when the current message began.
	begunAt uint64
	// parts holds the finished parts of the message that have yet to be sent.
	parts [][]byte
	// partBytes is the total size of parts.
	partBytes int
	// writer holds the end of the message.
	writer wire.Writer
	// writerSent is how many of the writer's bytes have gone.
	writerSent int
	// suspended says that more of the message is still to be written.
	suspended bool
	// piece is scratch memory for the piece that is being sent.
	piece []byte
}

// Busy reports whether part of a message is still to go.
func (o *Outbox) Busy() bool { return o.suspended || o.Waiting() > 0 }

// Begin returns the writer for the next message. Call it only when the outbox is not busy.
func (o *Outbox) Begin() *wire.Writer {
	if o.writerSent > keptBuffer {
		o.writer = wire.Writer{}
	}
	o.writer.Reset()
	o.writer.Reserve(8 * usualMessage)
	o.writerSent = 0
	o.parts = nil
	o.piece = slices.Grow(o.piece[:0], usualMessage)
	o.begunAt = o.Sent
	return &o.writer
}

// Suspend lets the bytes that have been written so far be sent, although the message is unfinished. Call
// [Outbox.Resume] to write the rest.
func (o *Outbox) Suspend() {
	o.seal()
	o.suspended = true
}

// Resume returns the writer of a suspended message. At least one more bit must be written.
func (o *Outbox) Resume() *wire.Writer {
	o.suspended = false
	return &o.writer
}

// Borrow pads the message to a whole byte, and adds data to it without a copy. The data must never change.
func (o *Outbox) Borrow(data []byte) {
	o.writer.Align()
	o.seal()
	o.addPart(data)
}

// seal moves the writer's whole bytes to o.parts, and leaves the writer with only the bits that follow them.
func (o *Outbox) seal() {
	written := o.writer.Bytes()
	wholeBytes := o.writer.Len() / 8
	spareBits := uint(o.writer.Len() % 8)
	if wholeBytes == 0 {
		return
	}
	o.addPart(written[:wholeBytes])
	o.writer = wire.Writer{}
	if spareBits > 0 {
		o.writer.Bits(uint64(written[wholeBytes]), spareBits)
	}
}

func (o *Outbox) addPart(part []byte) {
	if len(part) > 0 {
		o.parts = append(o.parts, part)
		o.partBytes += len(part)
	}
}

// Waiting returns how many bytes of the current message are ready to go.
func (o *Outbox) Waiting() int {
	if o.suspended {
		return o.partBytes
	}
	return o.partBytes + len(o.writer.Bytes()) - o.writerSent
}

// End returns what Sent will be when all the waiting bytes have gone.
func (o *Outbox) End() uint64 { return o.Sent + uint64(o.Waiting()) }

// Size returns the length of the current message so far.
func (o *Outbox) Size() uint64 { return o.End() - o.begunAt }

// Flush hands about budget bytes to a stream, and returns how many bytes the stream took.
func (o *Outbox) Flush(stream Stream, budget int) (spent int) {
	for o.Waiting() > 0 && spent < budget {
		size := min(o.Waiting(), budget-spent, maxPiece)
		kind := lastPiece
		if size < o.Waiting() || o.suspended {
			kind = morePieces
		}
		o.piece = appendPieceHeader(o.piece[:0], kind, size)
		o.piece = o.appendNext(o.piece, size)
		if !stream.Write(o.piece) {
			break
		}
		o.discard(size)
		spent += len(o.piece)
	}
	return spent
}

// appendNext appends the next size bytes of the message to buf.
func (o *Outbox) appendNext(buf []byte, size int) []byte {
	for _, part := range o.parts {
		if size <= len(part) {
			return append(buf, part[:size]...)
		}
		buf = append(buf, part...)
		size -= len(part)
	}
	return append(buf, o.writer.Bytes()[o.writerSent:][:size]...)
}

// discard drops the next size bytes of the message, which the stream has taken.
func (o *Outbox) discard(size int) {
	o.Sent += uint64(size)
	for size > 0 && len(o.parts) > 0 {
		taken := min(size, len(o.parts[0]))
		size -= taken
		o.partBytes -= taken
		o.parts[0] = o.parts[0][taken:]
		if len(o.parts[0]) == 0 {
			o.parts[0] = nil
			o.parts = o.parts[1:]
		}
	}
	o.writerSent += size
}
