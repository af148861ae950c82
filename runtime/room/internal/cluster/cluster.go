// Package cluster declares what servers of rooms need in order to work together, and implements that in memory.
package cluster

import (
	"context"
	"time"
)

const (
	// Lifetime is how long an entry lasts unless it is put again. Entries are only copies of what their servers know,
	// so a cluster may lose all of them when it restarts.
	Lifetime = time.Minute
	// MaxMessage is the most bytes in an entry, a request or an answer. It leaves room for headers within NATS's
	// default limit of 1 MiB.
	MaxMessage = 1000 << 10
)

// Entry is the value of one key.
type Entry struct {
	Key string
	// Value is nil if the key has been deleted.
	Value []byte
	// Replayed is true if the entry was put before the watch began.
	Replayed bool
}

// Cluster shares entries between processes, and carries calls from one process to another. It is safe for concurrent
// use. A key or a process's ID consists of letters, digits and dots.
type Cluster interface {
	// Put stores an entry. A nil value deletes the key.
	Put(ctx context.Context, key string, value []byte) error
	// Watch calls ready, and then calls visit with each existing entry and each later change, its own process's
	// included. Every watcher sees the changes in the same order. An entry that expires is not reported. Watch returns
	// when ctx is done, or when it may have missed a change.
	Watch(ctx context.Context, ready func(), visit func(Entry)) error
	// Call sends a request to a process, and returns its answer. After an error the process may still get the request.
	Call(ctx context.Context, process string, request []byte) (answer []byte, err error)
	// Serve answers the calls to a process, each on a goroutine of its own, until stop is called.
	Serve(process string, answer func(request []byte) []byte) (stop func())
}
