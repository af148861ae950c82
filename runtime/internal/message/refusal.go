package message

import (
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// maxCode is the most bytes in a refusal's code.
const maxCode = 64

func refusal(code protocol.Code, format string, args ...any) error {
	return &protocol.Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// Malformed returns the error for input that breaks the protocol.
func Malformed(format string, args ...any) error { return refusal(protocol.Malformed, format, args...) }

// WriteRefusal writes a code and its reason, each cut to its limit.
func WriteRefusal(w *wire.Writer, reason *protocol.Refusal) {
	w.Text(Cut(string(reason.Code), maxCode))
	w.Text(Cut(reason.Reason, limits.MaxReason))
}

func readRefusal(r *wire.Reader) *protocol.Refusal {
	return &protocol.Refusal{
		Code:   protocol.Code(Printable(r.Text(maxCode, "code"))),
		Reason: Printable(r.Text(limits.MaxReason, "reason")),
	}
}

// ParseRefusal reads bytes that hold only what [WriteRefusal] wrote, such as the payload of an [End] frame.
func ParseRefusal(data []byte) (*protocol.Refusal, error) {
	r := wire.ReaderOn(data)
	reason := readRefusal(&r)
	return reason, r.Finish()
}

// WriteNotice writes the payload of a [Notice] frame: the name of what the server refused, and why.
func WriteNotice(w *wire.Writer, subject string, reason *protocol.Refusal) {
	w.Text(subject)
	WriteRefusal(w, reason)
}

// ParseNotice reads what [WriteNotice] wrote.
func ParseNotice(payload []byte) (subject string, reason *protocol.Refusal, err error) {
	r := wire.ReaderOn(payload)
	subject = Printable(r.Text(limits.MaxReason, "subject"))
	reason = readRefusal(&r)
	return subject, reason, r.Finish()
}

// Goodbye is the error for a connection that the other end closed on purpose.
type Goodbye struct{ Refusal *protocol.Refusal }

func (g *Goodbye) Error() string { return g.Refusal.Error() }

func (g *Goodbye) Unwrap() error { return g.Refusal }

// AppendGoodbye appends the last piece of a stream, which says why the stream ends.
func AppendGoodbye(buf []byte, reason *protocol.Refusal) []byte {
	var w wire.Writer
	WriteRefusal(&w, reason)
	return appendPiece(buf, goodbyePiece, w.Bytes())
}

func parseGoodbye(body []byte) error {
	reason, err := ParseRefusal(body)
	if err != nil {
		return Malformed("goodbye: %v", err)
	}
	return &Goodbye{reason}
}
