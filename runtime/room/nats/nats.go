// Package nats joins servers of rooms into a cluster through NATS JetStream, version 2.11 or later. NATS carries the
// directory, the queue, the players' data and the rooms that move. It never carries a game's traffic.
//
// Whoever can write to NATS can take any seat and change any player's data, so keep NATS private.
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

	"github.com/nats-io/nats.go/jetstream"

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
	// Game names the cluster, so that several games can share one NATS. It consists of letters, digits and hyphens. The
	// default is "game".
	Game string
	// Replicas is how many NATS servers keep a copy of a new game's storage. The default is 3 in a cluster of NATS
	// servers, and 1 otherwise.
	Replicas int
	// Logger is told when the connection is lost and regained. The default is [slog.Default].
	Logger *slog.Logger
}

func (o *Options) validate() error {
	switch {
	case !regexp.MustCompile(`^[A-Za-z0-9-]{1,64}$`).MatchString(o.Game):
		return fmt.Errorf("the Game %q must be 1 to 64 letters, digits and hyphens", o.Game)
	case o.URL == "":
		return errors.New("there is no URL for NATS; package zone/embedded has one that needs no installing")
	case o.Replicas < 0 || o.Replicas > natsclient.MaxReplicas:
		return fmt.Errorf("there are %d Replicas; NATS keeps from 1 to %d", o.Replicas, natsclient.MaxReplicas)
	default:
		return nil
	}
}

// Conn is a room.Cluster, and also a ledger.Mutable for the players' data. It reconnects by itself for as long as it is
// open. A game puts it in its room.Config, and calls only Close.
type Conn struct {
	options Options
	dialer  *natsclient.Dialer
	// link is the current NATS client. It is replaced when that client stops reconnecting.
	link atomic.Pointer[link]

	// ctx is done once Close has been called.
	ctx    context.Context
	cancel context.CancelFunc
	// reconnecting counts the goroutine that replaces the link.
	reconnecting sync.WaitGroup

	mu sync.Mutex
	// services holds the processes whose calls this Conn answers.
	services map[*service]bool
}

// link is one NATS client, together with that client's handles to the game's storage.
type link struct {
	client *natsclient.Client
	js     jetstream.JetStream
	// replicas is the number of replicas with which missing storage is created.
	replicas int
	entries  jetstream.KeyValue
	players  jetstream.Stream
}

// Connect returns once the game's storage exists, and creates the storage if needed. If a cluster of NATS servers is
// still starting, Connect keeps trying until ctx is done. It fails at once if NATS cannot be reached, or if the storage
// has settings that would lose players' data.
func Connect(ctx context.Context, o Options) (*Conn, error) {
	o.Game = cmp.Or(o.Game, "game")
	o.Logger = cmp.Or(o.Logger, slog.Default())
	if err := o.validate(); err != nil {
		return nil, err
	}
	c := &Conn{
		options:  o,
		services: map[*service]bool{},
		dialer: &natsclient.Dialer{
			URL:         o.URL,
			Name:        "netgen rooms " + o.Game,
			Credentials: o.Credentials,
			TLS:         o.TLS,
			Logger:      o.Logger,
		},
	}
	first, err := c.replaceLink(ctx)
	if err != nil {
		return nil, err
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	replace := func() (*natsclient.Client, error) { return c.replaceLink(c.ctx) }
	c.reconnecting.Go(func() { c.dialer.StayConnected(c.ctx, first, replace) })
	return c, nil
}

// replaceLink connects a new NATS client, and moves the services to it.
func (c *Conn) replaceLink(ctx context.Context) (*natsclient.Client, error) {
	client, err := c.dialer.Dial()
	if err != nil {
		return nil, err
	}
	var next *link
	open := func(ctx context.Context, js jetstream.JetStream, replicas int) (err error) {
		next = &link{client: client, js: js, replicas: replicas}
		next.players, err = c.openPlayers(ctx, next)
		if err == nil {
			next.entries, err = c.openEntries(ctx, next)
		}
		return err
	}
	if err := client.AwaitStorage(ctx, c.options.Replicas, c.options.Logger, open); err != nil {
		client.Close()
		return nil, fmt.Errorf("open the game %q in NATS: %w", c.options.Game, err)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.link.Store(next)
	for s := range c.services {
		s.subscribe(client)
	}
	return client, nil
}

// subject returns the subject of one of the game's things.
func (c *Conn) subject(thing string) string { return "netgen-rooms." + c.options.Game + "." + thing }

// Close ends the connection. Call it after the server's Run has returned.
func (c *Conn) Close() {
	c.cancel()
	c.reconnecting.Wait()
}
