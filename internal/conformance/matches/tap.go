package main

import (
	"bytes"

	"github.com/netgen-go/netgen/runtime/transport"
)

// tap is a dialer whose connections record their traffic in the current update.
type tap struct {
	dialer  transport.Dialer
	current *update
	// onePacket makes a connection give each update at most one datagram, or else some of the stream.
	onePacket bool
}

// Dial implements [transport.Dialer].
func (t *tap) Dial() transport.Conn { return tappedConn{Conn: t.dialer.Dial(), tap: t} }

func (t *tap) hasReceived() bool {
	return len(t.current.Received.Stream)+len(t.current.Received.Datagrams) > 0
}

type tappedConn struct {
	transport.Conn
	tap *tap
}

func (c tappedConn) Receive() ([]byte, error) {
	data, err := c.Conn.Receive()
	current := c.tap.current
	current.Received.Stream = append(current.Received.Stream, data...)
	current.IsCut = current.IsCut || err != nil
	return data, err
}

func (c tappedConn) ReceiveDatagram() []byte {
	if c.tap.onePacket && c.tap.hasReceived() {
		return nil
	}
	data := c.Conn.ReceiveDatagram()
	if data != nil {
		received := &c.tap.current.Received
		received.Datagrams = append(received.Datagrams, bytes.Clone(data))
	}
	return data
}

func (c tappedConn) SendDatagram(p []byte) {
	sent := &c.tap.current.Sent
	sent.Datagrams = append(sent.Datagrams, bytes.Clone(p))
	c.Conn.SendDatagram(p)
}

func (c tappedConn) Write(p []byte) bool {
	if !c.Conn.Write(p) {
		panic("the stream is full, which a match's file cannot say")
	}
	c.noteWritten(p)
	return true
}

func (c tappedConn) Hangup(last []byte) {
	c.noteWritten(last)
	c.Conn.Hangup(last)
}

func (c tappedConn) noteWritten(p []byte) {
	sent := &c.tap.current.Sent
	sent.Stream = append(sent.Stream, p...)
}
