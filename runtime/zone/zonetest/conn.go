package zonetest

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

const (
	// requestTimeout is how long a request takes to fail if the request or its reply is lost.
	requestTimeout = time.Second
	// maxPayload is NATS's default limit on the bytes of a message.
	maxPayload = 1 << 20
)

// Conn is a zone.Broker that is connected to a simulated [NATS]. Its methods are for package zone.
type Conn struct {
	// Cut makes the connection lose all traffic, in both directions. It may be changed at any time.
	Cut bool
	// Messages counts the connection's messages, in both directions.
	Messages int
	// Bytes counts the connection's bytes, in both directions.
	Bytes int

	nats *NATS
	// incoming holds the replies and messages that are on their way to this connection.
	incoming timeline
}

// transmit counts a message to or from the connection, and reports whether the message gets through.
func (c *Conn) transmit(size int) bool {
	c.Messages++
	c.Bytes += size
	return !c.Cut && !c.nats.Down
}

// reply is the server's answer to a request.
type reply[T any] struct {
	result T
	// size is the number of bytes that the reply adds to the connection's count.
	size int
	err  error
}

// request simulates a request of the given size in bytes. The serve function runs when the request reaches the server,
// and the done function runs when the reply comes back. The request or the reply may be lost.
func request[T any](c *Conn, size int, done func(T, error), serve func(at time.Time) reply[T]) {
	sentAt := c.nats.now()
	servedAt := sentAt.Add(c.nats.Delay)
	answeredAt := servedAt.Add(c.nats.Delay)
	finish := func(at time.Time, r reply[T]) {
		c.incoming.add(at, func() { done(r.result, r.err) })
	}
	timeOut := func() { finish(sentAt.Add(requestTimeout), reply[T]{err: context.DeadlineExceeded}) }
	if size > maxPayload {
		finish(sentAt, reply[T]{err: errors.New("maximum payload exceeded")})
		return
	}
	if !c.transmit(size) {
		timeOut()
		return
	}
	c.nats.incoming.add(servedAt, func() {
		r := serve(servedAt)
		if c.transmit(r.size) {
			finish(answeredAt, r)
		} else {
			timeOut()
		}
	})
}

// Get reads a key.
func (c *Conn) Get(key string, done func(broker.Entry, error)) {
	request(c, len(key), done, func(at time.Time) reply[broker.Entry] {
		entry := c.nats.get(key, at)
		return reply[broker.Entry]{result: entry, size: len(entry.Value)}
	})
}

// Put writes a key, but only if the key's current revision equals the after argument.
func (c *Conn) Put(key string, value []byte, after uint64, ttl time.Duration, done func(uint64, error)) {
	request(c, len(key)+len(value), done, func(at time.Time) reply[uint64] {
		revision, err := c.nats.put(key, value, after, ttl, at)
		return reply[uint64]{result: revision, err: err}
	})
}

// Append adds an entry to a log, but only if the revision of the log's last entry equals the after argument.
func (c *Conn) Append(log string, value []byte, after uint64, done func(uint64, error)) {
	request(c, len(log)+len(value), done, func(time.Time) reply[uint64] {
		revision, err := c.nats.appendToLog(log, value, after)
		return reply[uint64]{result: revision, err: err}
	})
}

// Last reads the last entry of a log.
func (c *Conn) Last(log string, done func(broker.Entry, error)) {
	request(c, len(log), done, func(time.Time) reply[broker.Entry] {
		entry := c.nats.lastOfLog(log)
		return reply[broker.Entry]{result: entry, size: len(entry.Value)}
	})
}

// Read reads every entry of a log.
func (c *Conn) Read(log string, done func([]broker.Entry, error)) {
	request(c, len(log), done, func(time.Time) reply[[]broker.Entry] {
		var r reply[[]broker.Entry]
		for _, entry := range c.nats.logs[log] {
			r.result = append(r.result, entry)
			r.size += len(entry.Value)
		}
		return r
	})
}

// Trim removes the entries of a log that come before a revision.
func (c *Conn) Trim(log string, before uint64) {
	ignoreResult := func(struct{}, error) {}
	request(c, len(log), ignoreResult, func(time.Time) reply[struct{}] {
		c.nats.trimLog(log, before)
		return reply[struct{}]{}
	})
}

// Publish sends a message to the subscribers of a subject.
func (c *Conn) Publish(subject string, message []byte) {
	n := c.nats
	size := len(subject) + len(message)
	servedAt := n.now().Add(n.Delay)
	deliveredAt := servedAt.Add(n.Delay)
	if !c.transmit(size) || len(message) > maxPayload {
		return
	}
	n.incoming.add(servedAt, func() {
		for _, s := range n.subscriptions[subject] {
			if s.conn.transmit(size) {
				s.conn.incoming.add(deliveredAt, func() { s.receive(message) })
			}
		}
	})
}

// Subscribe makes Poll call the receive function with each message on a subject, until cancel is called.
func (c *Conn) Subscribe(subject string, receive func([]byte)) (cancel func()) {
	all := c.nats.subscriptions
	s := &subscription{conn: c, receive: receive}
	all[subject] = append(all[subject], s)
	return func() {
		s.receive = func([]byte) {} // Messages that are already on their way must not be delivered.
		all[subject] = slices.DeleteFunc(all[subject], func(other *subscription) bool { return other == s })
	}
}

// Poll lets the server handle what has reached it by now, and then runs this connection's callbacks that are due.
func (c *Conn) Poll() {
	now := c.nats.now()
	c.nats.incoming.runUntil(now)
	c.incoming.runUntil(now)
}

// Ready returns a channel that never signals. In virtual time, a test calls Update itself and does not use Run.
func (c *Conn) Ready() <-chan struct{} { return nil }
