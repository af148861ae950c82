package quic

import (
	"context"
	"errors"
	"io"

	quicgo "github.com/quic-go/quic-go"
)

// datagrams is what a QUIC connection and a WebTransport session have in common.
type datagrams interface {
	SendDatagram(p []byte) error
	ReceiveDatagram(ctx context.Context) ([]byte, error)
}

// link is a pump.Link on either of those.
type link struct {
	io.ReadWriteCloser // the stream, whose Close ends only the writing
	datagrams
	pacer
	release func()
}

func newLink(conn *quicgo.Conn, carrier datagrams, stream io.ReadWriteCloser) *link {
	return &link{ReadWriteCloser: stream, datagrams: carrier, pacer: pacer{conn: conn}, release: func() {}}
}

func (l *link) CloseWrite() error { return l.Close() }

func (l *link) SendDatagram(p []byte) error {
	err := l.datagrams.SendDatagram(p)
	if _, tooLarge := errors.AsType[*quicgo.DatagramTooLargeError](err); tooLarge {
		return nil // one more loss
	}
	return err
}

func (l *link) Abort() {
	_ = l.conn.CloseWithError(0, "") // it only ever returns nil
	l.release()
}
