package nats

import (
	"context"
	"errors"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
)

const (
	// openTimeout is how long it may take to open the bucket at the start of a watch.
	openTimeout = 2 * time.Second
	// watchSilence is how long a watch may see no change. A server watches its own heartbeats, so a longer silence
	// means that the watch is broken.
	watchSilence = 4 * time.Second
)

var (
	errDisconnected = errors.New("the connection to NATS was lost")
	errSilentWatch  = errors.New("NATS has reported no change for too long")
)

// openEntries opens the bucket of the directory and the queue, and creates it if needed. The bucket is kept in memory,
// because it changes often, and the servers can fill it again.
func (c *Conn) openEntries(ctx context.Context, l *link) (jetstream.KeyValue, error) {
	name := "netgen-rooms-" + c.options.Game
	entries, err := l.js.KeyValue(ctx, name)
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return entries, err
	}
	return l.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{
		Bucket:   name,
		Storage:  jetstream.MemoryStorage,
		TTL:      cluster.Lifetime,
		Replicas: l.replicas,
	})
}

// Put implements room.Cluster.
func (c *Conn) Put(ctx context.Context, key string, value []byte) error {
	entries := c.link.Load().entries
	if value == nil {
		return entries.Delete(ctx, key)
	}
	_, err := entries.Put(ctx, key, value)
	return err
}

// Watch implements room.Cluster.
func (c *Conn) Watch(ctx context.Context, ready func(), visit func(cluster.Entry)) error {
	l := c.link.Load()
	lost := l.client.StatusChanged(natsgo.RECONNECTING, natsgo.DISCONNECTED, natsgo.CLOSED)
	defer l.client.RemoveStatusListener(lost)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The start needs a time limit, and a deadline on ctx would also end the watch.
	startLimit := time.AfterFunc(openTimeout, cancel)
	watcher, err := c.startWatcher(ctx, l)
	startLimit.Stop()
	if err != nil {
		return err
	}
	defer func() { go discardUpdates(watcher) }()
	ready()

	replaying := true
	silence := time.NewTimer(watchSilence)
	defer silence.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-lost:
			return errDisconnected
		case <-silence.C:
			return errSilentWatch
		case update, isOpen := <-watcher.Updates():
			if !isOpen {
				return errDisconnected
			}
			silence.Reset(watchSilence)
			if update == nil { // The watcher marks the end of the existing entries with nil.
				replaying = false
			} else {
				visit(entryOf(update, replaying))
			}
		}
	}
}

// startWatcher opens the bucket again before it watches, because a restart of NATS loses a bucket that is in memory.
// The watcher stops when ctx is done.
func (c *Conn) startWatcher(ctx context.Context, l *link) (jetstream.KeyWatcher, error) {
	entries, err := c.openEntries(ctx, l)
	if err != nil {
		return nil, err
	}
	return entries.WatchAll(ctx)
}

// discardUpdates lets the goroutine of a stopped watcher exit, which it cannot while its channel is full.
func discardUpdates(watcher jetstream.KeyWatcher) {
	for isOpen := true; isOpen; {
		_, isOpen = <-watcher.Updates()
	}
}

func entryOf(update jetstream.KeyValueEntry, replayed bool) cluster.Entry {
	entry := cluster.Entry{Key: update.Key(), Replayed: replayed}
	if update.Operation() == jetstream.KeyValuePut {
		entry.Value = update.Value()
	}
	return entry
}
