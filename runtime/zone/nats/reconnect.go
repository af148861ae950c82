package nats

import (
	"context"
	"fmt"
	"time"

	natsgo "github.com/nats-io/nats.go"
)

// reconnectWait is the pause between two attempts to reach NATS.
const reconnectWait = 100 * time.Millisecond

// link is one NATS client, together with that client's handles to the world's storage.
type link struct {
	client *natsgo.Conn
	// closed is closed once client has stopped reconnecting.
	closed chan struct{}
	storage
}

func (c *Conn) dial(ctx context.Context) (*link, error) {
	closed := make(chan struct{})
	onClosed := natsgo.ClosedHandler(func(*natsgo.Conn) { close(closed) })
	client, err := natsgo.Connect(c.options.URL, append(c.clientOptions(), onClosed)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	opened, err := awaitStorage(ctx, client, c.options)
	if err != nil {
		client.Close()
		return nil, fmt.Errorf("open the world %q in NATS: %w", c.options.World, err)
	}
	return &link{client: client, closed: closed, storage: opened}, nil
}

func (c *Conn) clientOptions() []natsgo.Option {
	options := []natsgo.Option{
		natsgo.Name("netgen " + c.options.World),
		natsgo.MaxReconnects(-1),
		natsgo.ReconnectWait(reconnectWait),
		natsgo.ReconnectJitter(reconnectWait/2, reconnectWait/2),
		// Keep trying when NATS refuses a token or an account, because an operator may yet correct it.
		natsgo.IgnoreAuthErrorAbort(),
		// Buffer nothing during an outage. The messages would be stale, and package zone repeats them anyway.
		natsgo.ReconnectBufSize(-1),
		// Notice a silent server quickly, so that there is time to move to another server before a lease expires.
		natsgo.PingInterval(500 * time.Millisecond),
		natsgo.MaxPingsOutstanding(2),
		natsgo.FlusherTimeout(requestTimeout),
		natsgo.DisconnectErrHandler(c.logLost),
		natsgo.ReconnectHandler(c.logRegained),
		natsgo.ErrorHandler(func(_ *natsgo.Conn, _ *natsgo.Subscription, err error) { c.warn(err) }),
	}
	if c.options.Credentials != "" {
		options = append(options, checkedCredentials(c.options.Credentials, c.warn))
	}
	if c.options.TLS != nil {
		options = append(options, natsgo.Secure(c.options.TLS))
	}
	return options
}

// stayConnected replaces the NATS client whenever that client stops reconnecting, which it does after any error
// from the server that it does not recognise. When the Conn is closed, stayConnected closes the last client.
func (c *Conn) stayConnected() {
	for {
		current := c.link.Load()
		select {
		case <-c.ctx.Done():
			current.client.Close()
			return
		case <-current.closed:
			c.warn(current.client.LastError())
			c.redial()
		}
	}
}

// redial returns once there is a new link, or the Conn is closed.
func (c *Conn) redial() {
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-time.After(reconnectWait):
		}
		next, err := c.dial(c.ctx)
		if err != nil {
			c.warn(err)
			continue
		}
		c.link.Store(next)
		c.writes.add(c.resubscribe)
		c.logRegained(next.client)
		return
	}
}

// warn logs an error unless it repeats the previous error, since every attempt to reconnect may fail in the same way.
func (c *Conn) warn(err error) {
	text := fmt.Sprint(err)
	if c.lastWarning.Swap(text) != text {
		c.options.Logger.Warn("NATS", "error", err)
	}
}

func (c *Conn) logLost(client *natsgo.Conn, err error) {
	if !client.IsClosed() {
		c.options.Logger.Warn("lost NATS", "error", err)
	}
}

func (c *Conn) logRegained(client *natsgo.Conn) {
	c.lastWarning.Store("")
	c.options.Logger.Info("regained NATS", "address", client.ConnectedAddr())
}
