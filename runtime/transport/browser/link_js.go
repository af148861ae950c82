package browser

import (
	"context"
	"io"
	"syscall/js"

	"github.com/netgen-go/netgen/runtime/transport/internal/async"
)

// packetOverhead estimates the bytes that are added to a message: 28 for IP and UDP, and 32 for QUIC and HTTP/3.
const packetOverhead = 60

// link is an [async.Link] on the browser's WebTransport API.
type link struct {
	*async.Datagrams
	async.Estimate
	// session is the JavaScript WebTransport object.
	session js.Value
	// streamIn is the reader of the session's stream.
	streamIn js.Value
	// streamOut is the writer of the session's stream.
	streamOut js.Value
	// datagramsIn is the reader of the session's datagrams.
	datagramsIn js.Value
	// datagramsOut is the writer of the session's datagrams.
	datagramsOut js.Value

	// ctx is cancelled by Abort, to end the calls that are waiting for promises.
	ctx    context.Context
	cancel context.CancelFunc
	// unread holds the part of the last stream chunk that did not fit in the caller's buffer.
	unread []byte
}

// read returns the next chunk from the reader of a JavaScript ReadableStream, or io.EOF at the stream's end.
func read(ctx context.Context, reader js.Value) ([]byte, error) {
	result, err := await(ctx, reader.Call("read"))
	if err != nil {
		return nil, err
	}
	if result.Get("done").Bool() {
		return nil, io.EOF
	}
	p := make([]byte, result.Get("value").Length())
	js.CopyBytesToGo(p, result.Get("value"))
	return p, nil
}

func (l *link) Read(p []byte) (n int, err error) {
	if len(l.unread) == 0 {
		l.unread, err = read(l.ctx, l.streamIn)
		l.CountReceived(len(l.unread))
	}
	n = copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, err
}

func (l *link) Write(p []byte) (int, error) {
	l.CountSent(len(p))
	if _, err := await(l.ctx, l.streamOut.Call("write", toUint8Array(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (l *link) CloseWrite() error {
	_, err := await(l.ctx, l.streamOut.Call("close"))
	return err
}

func (l *link) sendDatagram(p []byte) error {
	l.CountSent(len(p))
	_, err := await(l.ctx, l.datagramsOut.Call("write", toUint8Array(p)))
	return err
}

func (l *link) receiveDatagram(ctx context.Context) ([]byte, error) {
	p, err := read(ctx, l.datagramsIn)
	l.CountReceived(len(p))
	return p, err
}

func (l *link) Abort() {
	l.cancel()
	l.session.Call("close")
}

func toUint8Array(p []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(p))
	js.CopyBytesToJS(array, p)
	return array
}
