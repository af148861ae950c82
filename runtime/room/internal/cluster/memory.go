package cluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// errNoProcess is the result of a call to a process that is not serving.
var errNoProcess = errors.New("no such process is running")

// Memory is a [Cluster] within one process. A server that is alone uses it, and so do tests. The zero Memory is ready
// to use.
type Memory struct {
	mu      sync.Mutex
	entries map[string]storedEntry
	// puts counts the calls of Put.
	puts uint64
	// sweptAt is when expired entries were last removed.
	sweptAt   time.Time
	watchers  map[*watcher]bool
	processes map[string]func([]byte) []byte
}

type storedEntry struct {
	value []byte
	// order is what puts was when the entry was put.
	order   uint64
	expires time.Time
}

type watcher struct {
	// unseen holds the changes that have yet to be visited. The Memory's mutex guards it.
	unseen []Entry
	// changed is signalled when unseen grows.
	changed chan struct{}
}

// Put implements [Cluster].
func (m *Memory) Put(_ context.Context, key string, value []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if now.Sub(m.sweptAt) > Lifetime {
		m.sweep(now)
	}
	m.puts++
	if value == nil {
		delete(m.entries, key)
	} else {
		m.entries[key] = storedEntry{value: value, order: m.puts, expires: now.Add(Lifetime)}
	}

	for w := range m.watchers {
		w.unseen = append(w.unseen, Entry{Key: key, Value: value})
		select {
		case w.changed <- struct{}{}:
		default:
		}
	}
	return nil
}

func (m *Memory) sweep(now time.Time) {
	m.sweptAt = now
	if m.entries == nil {
		m.entries = map[string]storedEntry{}
	}
	maps.DeleteFunc(m.entries, func(_ string, e storedEntry) bool { return now.After(e.expires) })
}

// Watch implements [Cluster].
func (m *Memory) Watch(ctx context.Context, ready func(), visit func(Entry)) error {
	w := m.addWatcher()
	defer m.removeWatcher(w)
	ready()
	for {
		for _, entry := range m.takeUnseen(w) {
			visit(entry)
		}
		select {
		case <-w.changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *Memory) addWatcher() *watcher {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sweep(time.Now())
	w := &watcher{changed: make(chan struct{}, 1)}
	oldestFirst := func(a, b string) int { return cmp.Compare(m.entries[a].order, m.entries[b].order) }
	for _, key := range slices.SortedFunc(maps.Keys(m.entries), oldestFirst) {
		w.unseen = append(w.unseen, Entry{Key: key, Value: m.entries[key].value, Replayed: true})
	}
	if m.watchers == nil {
		m.watchers = map[*watcher]bool{}
	}
	m.watchers[w] = true
	return w
}

func (m *Memory) removeWatcher(w *watcher) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.watchers, w)
}

func (m *Memory) takeUnseen(w *watcher) []Entry {
	m.mu.Lock()
	defer m.mu.Unlock()
	unseen := w.unseen
	w.unseen = nil
	return unseen
}

// Call implements [Cluster].
func (m *Memory) Call(ctx context.Context, process string, request []byte) ([]byte, error) {
	m.mu.Lock()
	answer := m.processes[process]
	m.mu.Unlock()
	if answer == nil {
		return nil, errNoProcess
	}

	answered := make(chan []byte, 1)
	go func() { answered <- answer(request) }()
	select {
	case data := <-answered:
		return data, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Serve implements [Cluster].
func (m *Memory) Serve(process string, answer func([]byte) []byte) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.processes == nil {
		m.processes = map[string]func([]byte) []byte{}
	}
	m.processes[process] = answer
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.processes, process)
	}
}
