package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"
)

// Memory is a [Store] and a [Mutable] that keeps its records in memory, for tests. The zero Memory is empty and ready
// to use.
type Memory struct {
	mu sync.Mutex
	// books holds the records, keyed first by the book's name and then by the record's ID.
	books map[string]map[string]memoryRecord
	// mutable holds the records that can be replaced, by key.
	mutable map[string]mutableRecord
}

type mutableRecord struct {
	revision uint64
	value    []byte
}

type memoryRecord struct {
	// position is how many records the book had when this record was added.
	position int
	value    []byte
}

// Add implements [Store].
func (m *Memory) Add(ctx context.Context, book, id string, value []byte) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.books[book][id]; known || ctx.Err() != nil {
		return false, ctx.Err()
	}
	if m.books == nil {
		m.books = map[string]map[string]memoryRecord{}
	}
	if m.books[book] == nil {
		m.books[book] = map[string]memoryRecord{}
	}
	m.books[book][id] = memoryRecord{position: len(m.books[book]), value: append([]byte{}, value...)}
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
	if visit == nil {
		return errNoVisit
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	records := m.books[book]
	byPosition := func(a, b string) int { return records[a].position - records[b].position }
	for _, id := range slices.SortedFunc(maps.Keys(records), byPosition) {
		if err := visit(id, bytes.Clone(records[id].value)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Load implements [Mutable].
func (m *Memory) Load(ctx context.Context, key string) ([]byte, uint64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	record := m.mutable[key]
	return bytes.Clone(record.value), record.revision, ctx.Err()
}

// Replace implements [Mutable].
func (m *Memory) Replace(ctx context.Context, key string, value []byte, after uint64) (uint64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if m.mutable[key].revision != after {
		return 0, ErrConflict
	}
	if m.mutable == nil {
		m.mutable = map[string]mutableRecord{}
	}
	m.mutable[key] = mutableRecord{revision: after + 1, value: append([]byte{}, value...)}
	return after + 1, nil
}
