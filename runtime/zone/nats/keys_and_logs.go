package nats

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/netgen-go/netgen/runtime/internal/natsclient"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

const (
	// requestTimeout is how long one request to JetStream may take.
	requestTimeout = time.Second
	// readLogTimeout is how long reading a whole log may take.
	readLogTimeout = 5 * time.Minute
)

// logSubject returns the subject under which the journals' stream keeps a log.
func logSubject(world, log string) string { return worldSubject(world, "journal."+log) }

// request runs the ask function on a goroutine of its own. A later Poll passes the result to done.
func request[T any](c *Conn, timeout time.Duration, done func(T, error), ask func(context.Context) (T, error)) {
	c.goroutines.Go(func() {
		ctx, cancel := context.WithTimeout(c.ctx, timeout)
		defer cancel()
		result, err := ask(ctx)
		c.callbacks.add(func() { done(result, err) })
	})
}

// Get reads a key.
func (c *Conn) Get(key string, done func(broker.Entry, error)) {
	request(c, requestTimeout, done, func(ctx context.Context) (broker.Entry, error) {
		entry, err := c.link.Load().keys.Get(ctx, key)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return broker.Entry{}, nil
		}
		if err != nil {
			return broker.Entry{}, err
		}
		return broker.Entry{Value: entry.Value(), Revision: entry.Revision()}, nil
	})
}

// Put writes a key, but only if the key's current revision equals the after argument.
func (c *Conn) Put(key string, value []byte, after uint64, ttl time.Duration, done func(uint64, error)) {
	request(c, requestTimeout, done, func(ctx context.Context) (uint64, error) {
		keys := c.link.Load().keys
		if after == 0 {
			// Create also replaces the marker that an expired key leaves behind.
			revision, err := keys.Create(ctx, key, value, jetstream.KeyTTL(ttl))
			return revision, markConflict(err)
		}
		// The bucket's Update method would drop the time to live, so publish to the key's subject instead.
		return c.compareAndPublish(ctx, "$KV."+keys.Bucket()+"."+key, value, after, jetstream.WithMsgTTL(ttl))
	})
}

// Append adds an entry to a log, but only if the revision of the log's last entry equals the after argument.
func (c *Conn) Append(log string, value []byte, after uint64, done func(uint64, error)) {
	request(c, requestTimeout, done, func(ctx context.Context) (uint64, error) {
		return c.compareAndPublish(ctx, logSubject(c.options.World, log), value, after)
	})
}

// Last reads the last entry of a log.
func (c *Conn) Last(log string, done func(broker.Entry, error)) {
	request(c, requestTimeout, done, func(ctx context.Context) (broker.Entry, error) {
		return entryOf(c.link.Load().journals.GetLastMsgForSubject(ctx, logSubject(c.options.World, log)))
	})
}

// Read reads every entry of a log.
func (c *Conn) Read(log string, done func([]broker.Entry, error)) {
	request(c, readLogTimeout, done, func(ctx context.Context) ([]broker.Entry, error) {
		var entries []broker.Entry
		var lastRevision uint64
		for {
			entry, err := c.entryAfter(ctx, log, lastRevision)
			if err != nil || entry.Revision == 0 {
				return entries, err
			}
			entries = append(entries, entry)
			lastRevision = entry.Revision
		}
	})
}

// entryAfter returns the first entry of a log that follows a revision, or the zero Entry at the end of the log.
func (c *Conn) entryAfter(ctx context.Context, log string, revision uint64) (broker.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	inLog := jetstream.WithGetMsgSubject(logSubject(c.options.World, log))
	return entryOf(c.link.Load().journals.GetMsg(ctx, revision+1, inLog))
}

// Trim tries to remove the entries of a log that come before a revision.
func (c *Conn) Trim(log string, before uint64) {
	// A failure does not matter, because the next Trim removes the same entries too.
	ignoreResult := func(struct{}, error) {}
	request(c, requestTimeout, ignoreResult, func(ctx context.Context) (struct{}, error) {
		inLog := jetstream.WithPurgeSubject(logSubject(c.options.World, log))
		return struct{}{}, c.link.Load().journals.Purge(ctx, inLog, jetstream.WithPurgeSequence(before))
	})
}

// compareAndPublish stores a message, but only if the revision of the subject's last message equals the after argument.
func (c *Conn) compareAndPublish(
	ctx context.Context, subject string, value []byte, after uint64, options ...jetstream.PublishOpt,
) (revision uint64, err error) {
	options = append(options, jetstream.WithExpectLastSequencePerSubject(after))
	ack, err := c.link.Load().js.Publish(ctx, subject, value, options...)
	if err != nil {
		return 0, markConflict(err)
	}
	return ack.Sequence, nil
}

// markConflict wraps the error of a failed compare-and-swap in [broker.ErrConflict]. It leaves other errors unchanged.
func markConflict(err error) error {
	if natsclient.IsConflict(err) {
		return fmt.Errorf("%w: %w", broker.ErrConflict, err)
	}
	return err
}

// entryOf converts the result of reading a stream's message. A missing message becomes the zero Entry.
func entryOf(message *jetstream.RawStreamMsg, err error) (broker.Entry, error) {
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return broker.Entry{}, nil
	}
	if err != nil {
		return broker.Entry{}, err
	}
	return broker.Entry{Value: message.Data, Revision: message.Sequence}, nil
}
