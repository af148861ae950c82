package nats

import (
	"context"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/natsclient"
)

// link is one NATS client, together with that client's handles to the world's storage.
type link struct {
	client *natsclient.Client
	storage
}

func (c *Conn) dial(ctx context.Context) (*link, error) {
	client, err := c.dialer.Dial()
	if err != nil {
		return nil, err
	}
	opened, err := awaitStorage(ctx, client, c.options)
	if err != nil {
		client.Close()
		return nil, fmt.Errorf("open the world %q in NATS: %w", c.options.World, err)
	}
	return &link{client: client, storage: opened}, nil
}

// replaceLink makes a new link, after the last link's client has stopped reconnecting.
func (c *Conn) replaceLink() (*natsclient.Client, error) {
	next, err := c.dial(c.ctx)
	if err != nil {
		return nil, err
	}
	c.link.Store(next)
	c.writes.add(c.resubscribe)
	return next.client, nil
}
