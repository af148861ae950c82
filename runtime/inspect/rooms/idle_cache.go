package rooms

import (
	"sync"
	"time"
)

// maxIdle is how long a value is kept after a page last asked for it. A world's bandwidth meter stops after the same
// time.
const maxIdle = 10 * time.Second

// idleCache keeps values for as long as open pages go on asking for them. The zero idleCache is ready to use, and any
// goroutine may use it.
type idleCache[V any] struct {
	mu      sync.Mutex
	entries map[string]*idleEntry[V]
}

type idleEntry[V any] struct {
	value V
	// expiry removes the entry once it has gone unused for maxIdle.
	expiry *time.Timer
}

// get returns the value of a key. If there is none, it stores the result of create.
func (c *idleCache[V]) get(key string, create func() V) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.entries[key]; entry != nil {
		entry.expiry.Reset(maxIdle)
		return entry.value
	}

	if c.entries == nil {
		c.entries = map[string]*idleEntry[V]{}
	}
	entry := &idleEntry[V]{value: create(), expiry: time.AfterFunc(maxIdle, func() { c.remove(key) })}
	c.entries[key] = entry
	return entry.value
}

// remove forgets the value of a key, if there is one.
func (c *idleCache[V]) remove(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.entries[key]; entry != nil {
		entry.expiry.Stop()
		delete(c.entries, key)
	}
}
