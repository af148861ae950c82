package cluster

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// RefreshInterval is how often a [Publisher] puts every entry again. It lets an entry survive one failed refresh.
	RefreshInterval = Lifetime / 3
	// putTimeout is how long one Put may take.
	putTimeout = 2 * time.Second
	// retryWait is the pause after a Put has failed.
	retryWait = 250 * time.Millisecond
	// parallelPuts is how many calls of Put run at once, so that the cluster's round trip does not limit their rate.
	parallelPuts = 32
)

// Publisher keeps one process's entries in a cluster up to date, in the background. If a key changes faster than it can
// be put, only its latest value is put. Any goroutine may use a Publisher.
type Publisher struct {
	cluster Cluster
	// changed is signalled when stale grows.
	changed chan struct{}

	mu     sync.Mutex
	values map[string][]byte
	// stale holds the keys whose values in the cluster may be out of date.
	stale map[string]bool
}

// NewPublisher returns a publisher that puts nothing until [Publisher.Run] is called.
func NewPublisher(cluster Cluster) *Publisher {
	return &Publisher{
		cluster: cluster,
		changed: make(chan struct{}, 1),
		values:  map[string][]byte{},
		stale:   map[string]bool{},
	}
}

// Set gives a key a value, which must never change. A nil value deletes the key.
func (p *Publisher) Set(key string, value []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if value == nil {
		delete(p.values, key)
	} else {
		p.values[key] = value
	}
	p.markStale(key)
}

// Refresh has every entry put again.
func (p *Publisher) Refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key := range p.values {
		p.markStale(key)
	}
}

func (p *Publisher) markStale(key string) {
	p.stale[key] = true
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// Run puts the entries that change until ctx is done.
func (p *Publisher) Run(ctx context.Context) {
	refreshes := time.Tick(RefreshInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-refreshes:
			p.Refresh()
		case <-p.changed:
			if p.Flush(ctx) != nil {
				Sleep(ctx, retryWait)
			}
		}
	}
}

// Flush puts the entries that have changed. It stops at the first error, and leaves the rest for later. It must not be
// called while Run is running.
func (p *Publisher) Flush(ctx context.Context) error {
	p.mu.Lock()
	keys := p.stale
	p.stale = map[string]bool{}
	p.mu.Unlock()

	puts, ctx := errgroup.WithContext(ctx)
	puts.SetLimit(parallelPuts)
	for key := range keys {
		puts.Go(func() error { return p.put(ctx, key) })
	}
	return puts.Wait()
}

func (p *Publisher) put(ctx context.Context, key string) error {
	p.mu.Lock()
	value := p.values[key]
	p.mu.Unlock()

	err := ctx.Err()
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, putTimeout)
		defer cancel()
		err = p.cluster.Put(ctx, key, value)
	}
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.markStale(key)
	}
	return err
}

// Sleep waits for a time, or until ctx is done. It reports whether the whole time passed.
func Sleep(ctx context.Context, d time.Duration) (slept bool) {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
