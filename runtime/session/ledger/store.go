// Package ledger keeps what outlasts a match: a player's progression, and a dedicated server's
// state and match logs. Each write has an ID and is made at most once, so it is safe to repeat.
package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"
)

// Store keeps records in named books. Any goroutine may use it. Package bolt has one on disk.
type Store interface {
	// Add keeps a record unless the book has its ID already, and reports whether it did. Once it returns, the record is safe.
	Add(ctx context.Context, book, id string, value []byte) (added bool, err error)
	// Get returns a record, or nil.
	Get(ctx context.Context, book, id string) ([]byte, error)
	// Each visits a book's records in the order in which they were added, until visit fails. visit must not use the store.
	Each(ctx context.Context, book string, visit func(id string, value []byte) error) error
}

// Memory is a [Store] that lasts as long as the program. The zero Memory is empty.
type Memory struct {
	mu    sync.Mutex
	books map[string]map[string]numbered
}

type numbered struct {
	number int
	value  []byte
}

// Add implements [Store].
func (m *Memory) Add(ctx context.Context, book, id string, value []byte) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.books[book][id]; known || ctx.Err() != nil {
		return false, ctx.Err()
	}
	if m.books == nil {
		m.books = map[string]map[string]numbered{}
	}
	if m.books[book] == nil {
		m.books[book] = map[string]numbered{}
	}
	m.books[book][id] = numbered{len(m.books[book]), append([]byte{}, value...)}
	return true, nil
}

// Get implements [Store].
func (m *Memory) Get(ctx context.Context, book, id string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return bytes.Clone(m.books[book][id].value), ctx.Err()
}

// Each implements [Store].
func (m *Memory) Each(ctx context.Context, book string, visit func(string, []byte) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	records := m.books[book]
	for _, id := range slices.SortedFunc(maps.Keys(records), func(a, b string) int { return records[a].number - records[b].number }) {
		if err := visit(id, bytes.Clone(records[id].value)); err != nil {
			return err
		}
	}
	return ctx.Err()
}
