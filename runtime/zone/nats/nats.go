// Package nats connects a zone's server or a lobby to NATS JetStream, version 2.11 or later.
//
// Whoever can read a world's keys in NATS can sign the world's tickets, so keep NATS private.
//
//net:layer adapter
package nats

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/netgen-go/netgen/runtime/internal/natsclient"
)

// Options says where NATS is. Only URL is required.
type Options struct {
	// URL is one URL, or several that are separated by commas, such as "tls://a.example:4222,tls://b.example:4222".
	// A URL may hold a token, or a user and a password.
	URL string
	// Credentials is the path of a .creds file. The file is read again for each new connection.
	Credentials string
	// TLS holds the certificate authorities to trust, and any client certificate. If TLS is set, an unencrypted
	// connection is refused.
	TLS *tls.Config
	// World names the world, so that several worlds can share one NATS.
	// It consists of letters, digits and hyphens. The default is "world".
	World string
	// Replicas is how many NATS servers keep a copy of a new world. The default is 3 in a cluster, and 1 otherwise.
	Replicas int
	// Logger is told when the connection is lost and regained. The default is [slog.Default].
	Logger *slog.Logger
}

func (o *Options) validate() error {
	switch {
	case !regexp.MustCompile(`^[A-Za-z0-9-]{1,64}$`).MatchString(o.World):
		return fmt.Errorf("the World %q must be 1 to 64 letters, digits and hyphens", o.World)
	case o.URL == "":
		return errors.New("there is no URL for NATS; package embedded has one that needs no installing")
	case o.Replicas < 0 || o.Replicas > natsclient.MaxReplicas:
		return fmt.Errorf("there are %d Replicas; NATS keeps from 1 to %d", o.Replicas, natsclient.MaxReplicas)
	default:
		return nil
	}
}

// Conn is a zone.Broker. It reconnects by itself for as long as it is open.
// A game calls only Close. The other methods are for package zone.
//
// Nothing that can block runs on the goroutine that calls Poll. Each request has a goroutine
// of its own, and one writer goroutine publishes and subscribes, which keeps the messages in order.
type Conn struct {
	options Options
	dialer  *natsclient.Dialer
	// link is the current NATS client. It is replaced when that client stops reconnecting.
	link atomic.Pointer[link]

	// ctx is done once Close has been called.
	ctx    context.Context
	cancel context.CancelFunc
	// goroutines counts every goroutine of the Conn, so that Close can wait for them.
	goroutines sync.WaitGroup
	// callbacks holds the results and the messages that Poll delivers.
	callbacks *workQueue
	// writes holds the work of the writer goroutine.
	writes *workQueue
	// subscriptions is the set of open subscriptions. Only the writer goroutine uses it.
	subscriptions map[*subscription]bool
}

// Connect returns once the world's storage exists, and creates the storage if needed. If the cluster is still starting,
// Connect keeps trying until ctx is done. It fails at once if NATS cannot be reached, or if the storage has settings
// that would keep a lease past its expiry or lose stored data.
func Connect(ctx context.Context, o Options) (*Conn, error) {
	if ctx == nil {
		return nil, errors.New("connect to NATS: the context is nil")
	}
	o.World = cmp.Or(o.World, "world")
	o.Logger = cmp.Or(o.Logger, slog.Default())
	if err := o.validate(); err != nil {
		return nil, err
	}
	c := &Conn{
		options: o,
		dialer: &natsclient.Dialer{
			URL:         o.URL,
			Name:        "netgen " + o.World,
			Credentials: o.Credentials,
			TLS:         o.TLS,
			Logger:      o.Logger,
		},
		callbacks:     newWorkQueue(),
		writes:        newWorkQueue(),
		subscriptions: map[*subscription]bool{},
	}
	first, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	c.link.Store(first)
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.goroutines.Go(func() { c.writes.serve(c.ctx) })
	c.goroutines.Go(func() { c.dialer.StayConnected(c.ctx, first.client, c.replaceLink) })
	return c, nil
}

// Poll runs the callbacks that are due.
func (c *Conn) Poll() { c.callbacks.runAll() }

// Ready returns a channel that signals when Poll has callbacks to run.
func (c *Conn) Ready() <-chan struct{} { return c.callbacks.ready }

// Close ends the connection, and waits for the requests that are in progress.
func (c *Conn) Close() {
	c.cancel()
	c.goroutines.Wait()
}
