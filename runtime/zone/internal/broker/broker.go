// Package broker declares what zones need from NATS, in a form that a simulation can provide too.
package broker

import (
	"errors"
	"time"
)

// ErrConflict is the result of a write that named a revision which is no longer the latest.
var ErrConflict = errors.New("it has been written since")

// MaxValue is the most bytes in a value or a message. It leaves room for headers within NATS's default limit of 1 MiB.
const MaxValue = 1000 << 10

// Entry is the value of a key, or one entry of a log. The zero Entry means that there is no such value.
type Entry struct {
	Value []byte
	// Revision is higher for each later write.
	Revision uint64
}

// Broker provides keys, logs and messages. No method blocks: a later Poll delivers each result.
// A write that fails with any error except [ErrConflict] may still take effect.
type Broker interface {
	// Get reads a key. The result may be a value that has recently been replaced.
	Get(key string, done func(Entry, error))
	// Put writes a key, but only if the key's current revision equals the after argument. Pass 0 to create the key.
	// With a ttl, which must be whole seconds, the key expires unless it is written again in that time.
	Put(key string, value []byte, after uint64, ttl time.Duration, done func(revision uint64, err error))

	// Append adds an entry to a log, but only if the revision of the log's last entry equals the after argument. Pass 0
	// for an empty log.
	Append(log string, value []byte, after uint64, done func(revision uint64, err error))
	// Last reads the last entry of a log.
	Last(log string, done func(Entry, error))
	// Read reads every entry of a log, oldest first.
	Read(log string, done func([]Entry, error))
	// Trim tries to remove the entries of a log that come before a revision. A failure is not reported.
	Trim(log string, before uint64)

	// Publish sends a message to the subscribers of a subject. Each subscriber gets the message at most once.
	Publish(subject string, message []byte)
	// Subscribe calls the receive function with each message on a subject, until cancel is called.
	Subscribe(subject string, receive func(message []byte)) (cancel func())

	// Poll runs the callbacks that are due.
	Poll()
	// Ready returns a channel that signals when Poll has callbacks to run.
	Ready() <-chan struct{}
}
