// Package conformance tests that a transport does what the runtime relies on.
// Its tests run in a [synctest] bubble, so their waits take no real time.
package conformance

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Await lets virtual time pass until done reports true.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited a minute for " + what)
		}
	}
}

// Connect returns both ends of a new connection.
func Connect(t testing.TB, l transport.Listener, d transport.Dialer) (client, server transport.Conn) {
	t.Helper()
	client = d.Dial()
	t.Cleanup(func() { _ = client.Close() })
	client.Write([]byte("hello"))
	Await(t, "a connection", func() bool { server = l.Accept(); return server != nil })
	if got, _ := read(t, server, 5); string(got) != "hello" {
		t.Fatalf("what was written while dialling arrived as %q", got)
	}
	return client, server
}

// read returns the next n or more bytes, or those before the stream's end.
func read(t testing.TB, c transport.Conn, n int) (all []byte, err error) {
	t.Helper()
	Await(t, "stream data", func() bool {
		var data []byte
		data, err = c.Receive()
		all = append(all, data...)
		return len(all) >= n || err != nil
	})
	return all, err
}

// Run tests the transport that open makes. A bubble ends only when its goroutines have, so each test also shows that Close leaves none.
func Run(t *testing.T, open func(t *testing.T) (transport.Listener, transport.Dialer)) {
	for name, test := range map[string]func(*testing.T, transport.Listener, transport.Conn, transport.Conn){
		"datagrams": datagrams, "back pressure": backPressure, "hangup": hangup, "listener closes": listenerCloses,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l, d := open(t)
				t.Cleanup(func() { _ = l.Close() })
				client, server := Connect(t, l, d)
				test(t, l, client, server)
			})
		})
	}
}

func datagrams(t *testing.T, _ transport.Listener, client, server transport.Conn) {
	for _, ends := range [][2]transport.Conn{{client, server}, {server, client}} {
		Await(t, "room", func() bool { return ends[0].Room(time.Second/20) > 0 })
		sent := bytes.Repeat([]byte{7}, protocol.MaxDatagram)
		ends[0].SendDatagram(sent)
		clear(sent)
		var got []byte
		Await(t, "a datagram", func() bool { got = ends[1].ReceiveDatagram(); return got != nil })
		if !bytes.Equal(got, bytes.Repeat([]byte{7}, protocol.MaxDatagram)) || ends[1].ReceiveDatagram() != nil {
			t.Errorf("got %d bytes, or more than one datagram", len(got))
		}
	}
}

func backPressure(t *testing.T, _ transport.Listener, client, server transport.Conn) {
	random, piece := rand.NewChaCha8([32]byte{}), make([]byte, 10_000)
	var written []byte
	for range 1000 {
		if _, _ = random.Read(piece); server.Write(piece) {
			written = append(written, piece...)
		}
		time.Sleep(5 * time.Millisecond)
	}
	if len(written) > 5*transport.StreamBuffer {
		t.Errorf("it took %d bytes that nobody read", len(written))
	}
	var got []byte
	Await(t, "what was written", func() bool {
		// A game polls both ends every frame, and a transport may rely on that.
		_, _ = server.Receive()
		data, err := client.Receive()
		got = append(got, data...)
		return err != nil || len(got) >= len(written)
	})
	if !bytes.Equal(got, written) {
		t.Errorf("read %d bytes of %d, or other bytes", len(got), len(written))
	}
}

func hangup(t *testing.T, _ transport.Listener, client, server transport.Conn) {
	server.Write([]byte("so "))
	server.Hangup([]byte("long"))
	server.Write([]byte("!"))
	if got, err := read(t, client, 100); string(got) != "so long" || !errors.Is(err, io.EOF) {
		t.Errorf("got %q, %v", got, err)
	}
}

func listenerCloses(t *testing.T, l transport.Listener, client, _ transport.Conn) {
	if err := l.Close(); err != nil {
		t.Error(err)
	}
	if _, err := read(t, client, 1); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
