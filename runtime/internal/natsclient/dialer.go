// Package natsclient holds what zones and rooms share in their use of NATS: how to connect and stay connected, and how
// to read JetStream's errors and settings.
package natsclient

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	natsgo "github.com/nats-io/nats.go"
)

const (
	// reconnectWait is the pause between two attempts to reach NATS.
	reconnectWait = 100 * time.Millisecond
	// flushTimeout is how long one write to NATS's socket may take.
	flushTimeout = time.Second
)

// Dialer makes NATS clients, and logs what becomes of their connections.
type Dialer struct {
	// URL is one URL, or several that are separated by commas.
	URL string
	// Name is the name by which NATS's operator sees the client.
	Name string
	// Credentials is the path of a .creds file, or empty.
	Credentials string
	// TLS may be nil.
	TLS    *tls.Config
	Logger *slog.Logger

	// lastWarning is the text of the last error that was logged since NATS was last reached.
	lastWarning atomic.Value
}

// Client is one NATS client. It reconnects by itself, except after an error from the server that it does not recognise.
type Client struct {
	*natsgo.Conn
	// closed is closed once the client has stopped reconnecting.
	closed chan struct{}
}

// Dial returns a client that is connected.
func (d *Dialer) Dial() (*Client, error) {
	closed := make(chan struct{})
	onClosed := natsgo.ClosedHandler(func(*natsgo.Conn) { close(closed) })
	conn, err := natsgo.Connect(d.URL, append(d.options(), onClosed)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	return &Client{Conn: conn, closed: closed}, nil
}

func (d *Dialer) options() []natsgo.Option {
	options := []natsgo.Option{
		natsgo.Name(d.Name),
		natsgo.MaxReconnects(-1),
		natsgo.ReconnectWait(reconnectWait),
		natsgo.ReconnectJitter(reconnectWait/2, reconnectWait/2),
		// Keep trying when NATS refuses a token or an account, because an operator may yet correct it.
		natsgo.IgnoreAuthErrorAbort(),
		// Buffer nothing during an outage. The messages would be stale, and their senders repeat them anyway.
		natsgo.ReconnectBufSize(-1),
		// Notice a silent server quickly, so that there is time to move to another server before a lease expires.
		natsgo.PingInterval(500 * time.Millisecond),
		natsgo.MaxPingsOutstanding(2),
		natsgo.FlusherTimeout(flushTimeout),
		natsgo.DisconnectErrHandler(d.logLost),
		natsgo.ReconnectHandler(d.logRegained),
		natsgo.ErrorHandler(func(_ *natsgo.Conn, _ *natsgo.Subscription, err error) { d.warn(err) }),
	}
	if d.Credentials != "" {
		options = append(options, checkedCredentials(d.Credentials, d.warn))
	}
	if d.TLS != nil {
		options = append(options, natsgo.Secure(d.TLS))
	}
	return options
}

// StayConnected calls replace whenever the current client has stopped reconnecting, until replace returns the next
// client. When ctx is done, StayConnected closes the last client and returns.
func (d *Dialer) StayConnected(ctx context.Context, current *Client, replace func() (*Client, error)) {
	for {
		select {
		case <-ctx.Done():
			current.Close()
			return
		case <-current.closed:
			d.warn(current.LastError())
		}
		if next := d.redial(ctx, replace); next != nil {
			current = next
		}
	}
}

// redial returns the next client, or nil if ctx is done first.
func (d *Dialer) redial(ctx context.Context, replace func() (*Client, error)) *Client {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(reconnectWait):
		}
		next, err := replace()
		if err == nil {
			d.logRegained(next.Conn)
			return next
		}
		d.warn(err)
	}
}

// warn logs an error unless it repeats the previous error, since every attempt to reconnect may fail in the same way.
func (d *Dialer) warn(err error) {
	text := fmt.Sprint(err)
	if d.lastWarning.Swap(text) != text {
		d.Logger.Warn("NATS", "error", err)
	}
}

func (d *Dialer) logLost(conn *natsgo.Conn, err error) {
	if !conn.IsClosed() {
		d.Logger.Warn("lost NATS", "error", err)
	}
}

func (d *Dialer) logRegained(conn *natsgo.Conn) {
	d.lastWarning.Store("")
	d.Logger.Info("regained NATS", "address", conn.ConnectedAddr())
}
