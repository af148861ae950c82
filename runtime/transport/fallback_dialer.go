package transport

import (
	"log/slog"
	"runtime/debug"
	"slices"
)

// Fallback is a [Dialer] that tries a second transport if the first cannot connect. It has no part in a
// connection that is already up: one whose lean UDP path is blocked goes back to its carrier by itself.
type Fallback struct {
	// First is the dialer that is tried first. It is required.
	First Dialer
	// Second is dialled if First's connection fails before any stream data has arrived. It may be nil.
	Second Dialer
	// OnFallback, if set, is called with First's error. It runs inside the client's Update. If OnFallback panics, the
	// panic is logged and Second is still tried.
	OnFallback func(cause error)
}

// Dial implements [Dialer]. It panics if First is nil. If Second is nil, Dial returns First's connection.
func (f Fallback) Dial() Conn {
	if f.First == nil {
		panic("transport.Fallback needs a First dialer")
	}
	if f.Second == nil {
		return f.First.Dial()
	}
	return &fallbackConn{Conn: f.First.Dial(), fallback: f, mayFallBack: true}
}

// Transports implements [Named].
func (f Fallback) Transports() []string {
	first, _ := f.First.(Named)
	second, _ := f.Second.(Named)
	return slices.Concat(NamesOf(first), NamesOf(second))
}

// fallbackConn is the connection that a [Fallback] returns. Until the server answers, it keeps a copy of all stream
// data, so that it can write that data again on the second connection.
type fallbackConn struct {
	// Conn is the first dialer's connection, until that connection fails and the second dialer's replaces it.
	Conn
	fallback Fallback
	// mayFallBack is true until the first connection delivers data, fails or is closed.
	mayFallBack bool
	// written holds a copy of the stream data that was written while mayFallBack was true.
	written []byte
}

func (c *fallbackConn) Write(p []byte) bool {
	ok := c.Conn.Write(p)
	if ok && c.mayFallBack {
		c.written = append(c.written, p...)
	}
	return ok
}

func (c *fallbackConn) Receive() ([]byte, error) {
	data, err := c.Conn.Receive()
	stillWaiting := len(data) == 0 && err == nil
	if !c.mayFallBack || stillWaiting {
		return data, err
	}

	written := c.written
	c.mayFallBack = false
	c.written = nil
	if err == nil {
		return data, nil
	}

	c.Conn.Hangup(nil)
	c.Conn = c.fallback.Second.Dial()
	c.Conn.Write(written)
	if c.fallback.OnFallback != nil {
		c.report(err)
	}
	return nil, nil
}

// report calls the game's OnFallback, and logs any panic instead of letting it reach the client.
func (c *fallbackConn) report(cause error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			slog.Error("OnFallback panicked", "panic", thrown, "stack", string(debug.Stack()))
		}
	}()
	c.fallback.OnFallback(cause)
}

// Traffic implements [Measured].
func (c *fallbackConn) Traffic() Traffic { return TrafficOf(c.Conn) }

func (c *fallbackConn) Close() error {
	c.mayFallBack = false
	return c.Conn.Close()
}

func (c *fallbackConn) Hangup(last []byte) {
	c.mayFallBack = false
	c.Conn.Hangup(last)
}
