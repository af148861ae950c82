package message

import (
	"encoding/binary"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// A message goes on the stream in pieces. Each piece starts with a varint that holds 4*length + kind. With pieces, a
// large message can be sent a little in each snapshot, and a goodbye can interrupt a message.
const (
	lastPiece    = iota // the piece ends its message
	morePieces          // more of the message follows
	goodbyePiece        // the piece is a goodbye, and ends the stream

	pieceKindBits = 2
	// maxPiece is the most bytes in one piece.
	maxPiece = 16 << 10
)

const (
	// MaxClientMessage is the most bytes in a client's message: one largest payload, and room for its header.
	MaxClientMessage = protocol.MaxPayload + 2<<10
	// keptBuffer is the most memory that a buffer keeps after one large message or burst has passed through it.
	keptBuffer = 64 << 10
	// usualMessage is enough room for nearly any message, so that a running match does not allocate.
	usualMessage = 8 << 10
)

// Stream is the writing end of a transport's stream. Write takes all of p or, if the stream is full, none of it.
type Stream interface{ Write(p []byte) bool }

// Buffer is a [Stream] that takes whatever is written.
type Buffer []byte

// Write implements [Stream].
func (b *Buffer) Write(p []byte) bool {
	*b = append(*b, p...)
	return true
}

func appendPieceHeader(buf []byte, kind, size int) []byte {
	return binary.AppendUvarint(buf, uint64(size<<pieceKindBits|kind))
}

func appendPiece(buf []byte, kind int, body []byte) []byte {
	return append(appendPieceHeader(buf, kind, len(body)), body...)
}

// AppendMessage appends a whole message, which must not be empty, as pieces.
func AppendMessage(buf, data []byte) []byte {
	for len(data) > maxPiece {
		buf = appendPiece(buf, morePieces, data[:maxPiece])
		data = data[maxPiece:]
	}
	return appendPiece(buf, lastPiece, data)
}

// Inbox joins the pieces on a stream into messages. Its memory grows only with the bytes that have really arrived,
// whatever a header claims.
type Inbox struct {
	// Read counts the bytes of messages that have arrived, without the headers of their pieces.
	Read uint64

	// input holds the bytes from the stream, including some that have been parsed already.
	input []byte
	// parsed is where the next piece starts in input.
	parsed int
	// message holds the pieces so far of the current message.
	message []byte
	// returned says that Next has returned the bytes in the message field, so the next piece starts a new message.
	returned bool
}

// Feed adds bytes from the stream.
func (in *Inbox) Feed(data []byte) {
	if len(data) == 0 {
		return
	}
	left := copy(in.input, in.input[in.parsed:])
	in.input = append(in.input[:left], data...)
	in.parsed = 0
}

// Unparsed returns the bytes that follow the last message that Next returned. They are valid until the next Feed.
func (in *Inbox) Unparsed() []byte { return in.input[in.parsed:] }

// Next returns the next whole message, or nil if none has arrived. The message is valid until the next call.
// A message of more than limit bytes is an error, and the other end's goodbye is a [*Goodbye] error.
func (in *Inbox) Next(limit int) ([]byte, error) {
	if in.returned {
		in.returned = false
		in.message = in.message[:0]
		if cap(in.message) > keptBuffer {
			in.message = nil
		}
	}
	for {
		input := in.input[in.parsed:]
		header, headerSize := binary.Uvarint(input)
		size := header >> pieceKindBits
		kind := header & (1<<pieceKindBits - 1)
		switch {
		case headerSize == 0 && len(input) < binary.MaxVarintLen32:
			return nil, nil
		case headerSize <= 0 || size == 0 || size > maxPiece || kind > goodbyePiece:
			return nil, Malformed("the stream has a bad header")
		case kind != goodbyePiece && len(in.message)+int(size) > limit:
			return nil, refusal(protocol.TooLarge, "a message is over the limit of %d bytes", limit)
		case len(input)-headerSize < int(size):
			return nil, nil
		}

		body := input[headerSize:][:size]
		in.parsed += headerSize + int(size)
		if kind == goodbyePiece {
			return nil, parseGoodbye(body)
		}
		in.message = append(in.message, body...)
		in.Read += size
		if kind == lastPiece {
			in.returned = true
			return in.message, nil
		}
	}
}
