// Package zonetest simulates NATS in virtual time, so that a world of several zones can be
// tested on the machines of a nettest network. Everything in this package belongs to one goroutine.
//
//net:layer adapter
package zonetest

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

// NATS is a simulated NATS server.
type NATS struct {
	// Delay is how long a message takes to or from the server. It may be changed at any time.
	Delay time.Duration
	// Down makes the server lose all traffic. The server keeps what it has stored. It may be changed at any time.
	Down bool

	now func() time.Time
	// lastRevision is the revision of the latest write to any key or log.
	lastRevision uint64
	keys         map[string]storedKey
	logs         map[string][]broker.Entry
	// subscriptions lists the subscriptions to each subject.
	subscriptions map[string][]*subscription
	// incoming holds the requests and messages that are on their way to the server.
	incoming timeline
}

// storedKey is the current value of a key.
type storedKey struct {
	entry broker.Entry
	// expires is zero for a key that has no time to live.
	expires time.Time
}

type subscription struct {
	conn    *Conn
	receive func([]byte)
}

// New returns a server that takes its time from a clock, such as a nettest network's Now. It panics if now is nil.
func New(now func() time.Time) *NATS {
	if now == nil {
		panic("zonetest.New: the clock is nil")
	}
	return &NATS{
		now:           now,
		keys:          map[string]storedKey{},
		logs:          map[string][]broker.Entry{},
		subscriptions: map[string][]*subscription{},
	}
}

// Connect returns a new connection.
func (n *NATS) Connect() *Conn { return &Conn{nats: n} }

// get returns the value that a key has at a time.
func (n *NATS) get(key string, at time.Time) broker.Entry {
	if stored := n.keys[key]; stored.expires.IsZero() || at.Before(stored.expires) {
		return stored.entry
	}
	return broker.Entry{}
}

func (n *NATS) put(key string, value []byte, after uint64, ttl time.Duration, at time.Time) (uint64, error) {
	if n.get(key, at).Revision != after {
		return 0, broker.ErrConflict
	}
	stored := storedKey{entry: n.newEntry(value)}
	if ttl > 0 {
		stored.expires = at.Add(ttl)
	}
	n.keys[key] = stored
	return stored.entry.Revision, nil
}

// newEntry gives a value the next revision.
func (n *NATS) newEntry(value []byte) broker.Entry {
	n.lastRevision++
	return broker.Entry{Value: value, Revision: n.lastRevision}
}

func (n *NATS) lastOfLog(log string) broker.Entry {
	if entries := n.logs[log]; len(entries) > 0 {
		return entries[len(entries)-1]
	}
	return broker.Entry{}
}

func (n *NATS) appendToLog(log string, value []byte, after uint64) (uint64, error) {
	if n.lastOfLog(log).Revision != after {
		return 0, broker.ErrConflict
	}
	entry := n.newEntry(value)
	n.logs[log] = append(n.logs[log], entry)
	return entry.Revision, nil
}

func (n *NATS) trimLog(log string, before uint64) {
	n.logs[log] = slices.DeleteFunc(n.logs[log], func(e broker.Entry) bool { return e.Revision < before })
}
