package conformance

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
)

// Noise returns pseudo-random bytes, which are the same on every call.
func Noise(size int) []byte {
	p := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(p) // ChaCha8.Read never fails.
	return p
}

// fill writes to the stream until Write refuses, and returns the bytes that Write accepted.
func fill(c transport.Conn) []byte {
	const piece = 10_000
	all := Noise(10 * transport.StreamBuffer)
	size := 0
	for size+piece <= len(all) && c.Write(all[size:size+piece]) {
		size += piece
	}
	return all[:size]
}

// ExpectAll reads a stream to its end, with a pause before each read. It fails the test unless the stream equals want
// and ends with io.EOF.
func ExpectAll(t *testing.T, c transport.Conn, want []byte, pause time.Duration) {
	t.Helper()
	var got []byte
	var err error
	Await(t, "the end of the stream", func() bool {
		time.Sleep(pause)
		c.SendDatagram([]byte("a game goes on sending"))
		var data []byte
		data, err = c.Receive()
		got = append(got, data...)
		return err != nil
	})
	if !bytes.Equal(got, want) || !errors.Is(err, io.EOF) {
		t.Errorf("read %d bytes of %d, or other bytes, and then %v", len(got), len(want), err)
	}
}

// delivery returns a test that fills the sender's stream and calls end straight away. Every byte that Write accepted
// must arrive, even though the sender is never polled again.
func delivery(fromClient bool, end func(transport.Listener, transport.Conn) error) connTest {
	return func(t *testing.T, l transport.Listener, client, server transport.Conn) {
		sender, receiver := server, client
		if fromClient {
			sender, receiver = client, server
		}
		written := fill(sender)
		ended := make(chan error)
		go func() { ended <- end(l, sender) }()
		ExpectAll(t, receiver, written, 0)
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}
}

// lateReader tests that a client can read the whole stream after the listener has closed, as when the server's process
// has exited.
func lateReader(t *testing.T, l transport.Listener, client, server transport.Conn) {
	written := Noise(transport.StreamBuffer - 1)
	server.Write(written[:1000])
	server.Hangup(written[1000:])
	if err := l.Close(); err != nil {
		t.Error(err)
	}
	time.Sleep(time.Minute)
	ExpectAll(t, client, written, 0)
}

// slowReader tests that a client which reads only once a second still gets the largest queue that a server can have for
// it. That takes about 15 seconds.
func slowReader(t *testing.T, _ transport.Listener, client, server transport.Conn) {
	written := Noise(4 << 20)
	server.Hangup(written)
	ExpectAll(t, client, written, time.Second)
}

// closeWithNoReader tests that Close gives up on a client that never reads.
func closeWithNoReader(t *testing.T, l transport.Listener, _, server transport.Conn) {
	start := time.Now()
	server.Hangup(Noise(4 << 20))
	if err := l.Close(); err != nil || time.Since(start) > 10*time.Second {
		t.Errorf("Close took %v: %v", time.Since(start), err)
	}
}

// closeWithUnreadBytes tests that a connection closes promptly even if it has received data that nobody has read.
func closeWithUnreadBytes(t *testing.T, _ transport.Listener, client, server transport.Conn) {
	client.Write(Noise(2 * transport.StreamBuffer))
	time.Sleep(5 * time.Second)
	start := time.Now()
	server.Write([]byte("enough"))
	if err := server.Close(); err != nil || time.Since(start) > 3*time.Second {
		t.Errorf("Close took %v: %v", time.Since(start), err)
	}
	ExpectAll(t, client, []byte("enough"), 0)
}
