// Package conformance checks that a transport behaves as the runtime expects. Its tests run in a [synctest] bubble, so
// their waits take no real time.
package conformance

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Await polls done until it reports true, and fails the test after a minute. In a synctest bubble the wait is in
// virtual time.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited a minute for " + what)
		}
	}
}

// ExpectPanic fails the test unless misuse panics with a string that contains phrase.
func ExpectPanic(t testing.TB, phrase string, misuse func()) {
	t.Helper()
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, phrase) {
			t.Errorf("want a panic with %q, got %q", phrase, message)
		}
	}()
	misuse()
}

// Connect returns both ends of a new connection.
func Connect(t testing.TB, l transport.Listener, d transport.Dialer) (client, server transport.Conn) {
	t.Helper()
	client = d.Dial()
	t.Cleanup(func() { _ = client.Close() })
	client.Write([]byte("hello"))
	Await(t, "a connection", func() bool {
		server = l.Accept()
		return server != nil
	})
	if got, _ := read(t, server, 5); string(got) != "hello" {
		t.Fatalf("what was written while dialling arrived as %q", got)
	}
	return client, server
}

// AwaitPath polls both ends, discarding their datagrams, until both report the given path.
func AwaitPath(t testing.TB, path string, client, server transport.Conn) {
	t.Helper()
	Await(t, "the path "+path, func() bool {
		for client.ReceiveDatagram() != nil || server.ReceiveDatagram() != nil {
			continue
		}
		return transport.TrafficOf(client).Path == path && transport.TrafficOf(server).Path == path
	})
}

// read collects stream data until it has at least n bytes or the stream ends.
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

// connTest is a test of one established connection.
type connTest func(t *testing.T, l transport.Listener, client, server transport.Conn)

// Run tests the transport that open creates. A synctest bubble ends only when all of its goroutines have ended, so each
// test also shows that Close leaves no goroutine running.
func Run(t *testing.T, open func(t *testing.T) (transport.Listener, transport.Dialer)) {
	RunOnPath(t, "", open)
}

// RunOnPath is like [Run], but each test first waits until its connection's datagrams take the given path.
func RunOnPath(t *testing.T, path string, open func(t *testing.T) (transport.Listener, transport.Dialer)) {
	closeConn := func(_ transport.Listener, c transport.Conn) error { return c.Close() }
	closeListener := func(l transport.Listener, _ transport.Conn) error { return l.Close() }
	for name, test := range map[string]connTest{
		"datagrams":                           datagrams,
		"a burst of datagrams":                burst,
		"back pressure":                       backPressure,
		"hangup":                              hangup,
		"listener closes":                     listenerCloses,
		"delivery before the server closes":   delivery(false, closeConn),
		"delivery before the client closes":   delivery(true, closeConn),
		"delivery before the listener closes": delivery(false, closeListener),
		"delivery to a late reader":           lateReader,
		"delivery to a slow reader":           slowReader,
		"close with no reader":                closeWithNoReader,
		"close with unread bytes":             closeWithUnreadBytes,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l, d := open(t)
				t.Cleanup(func() { _ = l.Close() })
				client, server := Connect(t, l, d)
				if path != "" {
					AwaitPath(t, path, client, server)
				}
				test(t, l, client, server)
			})
		})
	}
	t.Run("never accepted", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			l, d := open(t)
			t.Cleanup(func() { _ = l.Close() })
			neverAccepted(t, l, d)
		})
	})
}

func datagrams(t *testing.T, _ transport.Listener, client, server transport.Conn) {
	for _, ends := range [][2]transport.Conn{{client, server}, {server, client}} {
		Await(t, "room", func() bool { return ends[0].Room(time.Second/20) > 0 })
		sent := bytes.Repeat([]byte{7}, protocol.MaxDatagram)
		ends[0].SendDatagram(sent)
		clear(sent)
		var got []byte
		Await(t, "a datagram", func() bool {
			got = ends[1].ReceiveDatagram()
			return got != nil
		})
		if !bytes.Equal(got, bytes.Repeat([]byte{7}, protocol.MaxDatagram)) || ends[1].ReceiveDatagram() != nil {
			t.Errorf("got %d bytes, or more than one datagram", len(got))
		}
	}
}

// burst tests that datagrams which are sent all at once, without regard to Room, are queued and not dropped.
func burst(t *testing.T, _ transport.Listener, client, server transport.Conn) {
	const count = 25
	for range count {
		client.SendDatagram(make([]byte, protocol.MaxDatagram))
	}
	arrived := 0
	Await(t, "the whole burst", func() bool {
		client.ReceiveDatagram()
		for server.ReceiveDatagram() != nil {
			arrived++
		}
		return arrived == count
	})
}

func backPressure(t *testing.T, _ transport.Listener, client, server transport.Conn) {
	random := rand.NewChaCha8([32]byte{})
	piece := make([]byte, 10_000)
	var written []byte
	for range 1000 {
		_, _ = random.Read(piece)
		if server.Write(piece) {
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

func neverAccepted(t *testing.T, l transport.Listener, d transport.Dialer) {
	start := time.Now()
	client := d.Dial()
	client.Write([]byte("hello"))
	_, err := read(t, client, 1)
	waited := time.Since(start)
	endedOnTime := waited >= limits.HandshakeTimeout && waited <= limits.HandshakeTimeout+time.Second
	if err == nil || !endedOnTime {
		t.Errorf("after %v it got %v", waited, err)
	}
	if err := client.Close(); err != nil || l.Accept() != nil {
		t.Errorf("the listener still offers it, or Close failed: %v", err)
	}
}
