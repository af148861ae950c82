package websocket

import (
	"context"
	"errors"
	"io"

	"github.com/netgen-go/netgen/runtime/transport/internal/async"
)

// The first byte of each WebSocket message gives the message's kind.
const (
	// kindStreamData is followed by the next bytes of the stream.
	kindStreamData byte = iota
	// kindDatagram is followed by one datagram.
	kindDatagram
	// kindStreamEnd says that the sender has hung up, and that the stream is complete.
	kindStreamEnd
)

const (
	// maxMessageData is the most stream data in one WebSocket message.
	maxMessageData = 16 << 10
	// packetOverhead estimates the bytes that are added to a message: 52 for IP and TCP, 22 for TLS, and 4 for the
	// WebSocket's frame.
	packetOverhead = 78
)

// socket is an open WebSocket. It is a browserSocket in a js/wasm build, and a librarySocket in any other build.
type socket interface {
	// receive blocks until the next message arrives. It returns an error only after returning every message that
	// arrived. The message is valid until the next call.
	receive(ctx context.Context) ([]byte, error)
	// send blocks while the other end is not reading.
	send(ctx context.Context, message []byte) error
	close()
}

// link is an [async.Link] that carries both the stream and the datagrams over one WebSocket.
type link struct {
	*async.Datagrams
	async.Estimate
	socket socket
	// ctx is cancelled by Abort, to end the calls that are blocked on the socket.
	ctx    context.Context
	cancel context.CancelFunc
	// unread holds the part of the last stream message that did not fit in the caller's buffer.
	unread []byte
	// datagramMessage is scratch memory for the goroutine that sends datagrams.
	datagramMessage []byte
}

func newLink(socket socket) *link {
	l := &link{socket: socket, Estimate: async.Estimate{Path: "websocket", Overhead: packetOverhead}}
	l.Datagrams = async.NewDatagrams(l.sendDatagram)
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l
}

// Read returns the next stream bytes. Any datagram that arrives before those bytes is queued for ReceiveDatagram.
func (l *link) Read(p []byte) (int, error) {
	for len(l.unread) == 0 {
		message, err := l.socket.receive(l.ctx)
		l.CountReceived(len(message))
		switch {
		case errors.Is(err, io.EOF):
			// The socket closed without a kindStreamEnd message, so part of the stream may be missing.
			return 0, io.ErrUnexpectedEOF
		case err != nil:
			return 0, err
		case len(message) == 0 || message[0] > kindStreamEnd:
			return 0, errors.New("a WebSocket message is of no known kind")
		case message[0] == kindStreamEnd:
			return 0, io.EOF
		case message[0] == kindStreamData:
			l.unread = message[1:]
		default:
			l.Received.Push(message[1:])
		}
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// send sends one message. It blocks while the other end is not reading.
func (l *link) send(message []byte) error {
	l.CountSent(len(message))
	return l.socket.send(l.ctx, message)
}

func (l *link) Write(p []byte) (int, error) {
	for sent := 0; sent < len(p); sent += maxMessageData {
		piece := p[sent:min(sent+maxMessageData, len(p))]
		if err := l.send(append([]byte{kindStreamData}, piece...)); err != nil {
			return sent, err
		}
	}
	return len(p), nil
}

func (l *link) CloseWrite() error { return l.send([]byte{kindStreamEnd}) }

func (l *link) sendDatagram(p []byte) error {
	l.datagramMessage = append(append(l.datagramMessage[:0], kindDatagram), p...)
	return l.send(l.datagramMessage)
}

func (l *link) Abort() {
	l.cancel()
	l.socket.close()
}
