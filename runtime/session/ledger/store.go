// Package ledger stores the records that outlast a match: a player's progression, and a dedicated server's state and
// match logs. Each record has an ID and is written at most once, so a write is always safe to repeat.
package ledger

import (
	"context"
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
