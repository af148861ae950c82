// Package ledger stores the records that outlast a match: a player's progression, and a dedicated server's state and
// match logs. Each record has an ID and is written at most once, so a write is always safe to repeat. A [Mutable]
// keeps the other kind of record, which can be replaced.
package ledger

import (
	"context"
	"errors"
)

// Store keeps records in named collections, which are called books. A Store is safe for concurrent use. Package bolt
// implements a Store on disk.
type Store interface {
	// Add stores a record unless the book already has a record with that ID, and reports whether the record was added.
	// The record is durable by the time Add returns.
	Add(ctx context.Context, book, id string, value []byte) (added bool, err error)
	// Get returns a record's value, or nil if the book has no record with that ID.
	Get(ctx context.Context, book, id string) ([]byte, error)
	// Each calls visit with a book's records in the order in which they were added, and stops at the first error. The
	// visit function must not use the store.
	Each(ctx context.Context, book string, visit func(id string, value []byte) error) error
}

// ErrConflict is returned by [Mutable.Replace] if the record has been replaced since the caller read it.
var ErrConflict = errors.New("the record has been replaced since it was read")

// Mutable keeps records that can be replaced, such as the data of the players of package room. It is safe for
// concurrent use. [Memory], package bolt and package room/nats implement it, and so can a game's own database.
//
// Each record has a revision, which is 0 if the record does not exist and is different after each replacement.
type Mutable interface {
	// Load returns a record's value and its revision. It returns nil and 0 if there is no such record.
	Load(ctx context.Context, key string) (value []byte, revision uint64, err error)
	// Replace stores a value if the record's revision still equals after, and returns the new revision. Otherwise it
	// returns [ErrConflict]. The value is durable by the time Replace returns. After any other error, the value may or
	// may not have been stored.
	Replace(ctx context.Context, key string, value []byte, after uint64) (revision uint64, err error)
}
