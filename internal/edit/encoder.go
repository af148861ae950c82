package edit

import (
	"sync"

	"github.com/netgen-go/netgen/runtime/wire"
)

// A blob that is smaller than these sizes is always sent whole, because a search could save very little.
const (
	minBytes         = 8
	minBytesFromZero = 32
)

// Encoder is a [wire.BlobEncoder] that writes each blob as edits, or whole if that is smaller. One goroutine may use it
// at a time.
type Encoder struct {
	// Cache holds the edits that have been found. Several encoders may share it. It may be nil if Room is zero.
	Cache *Cache
	// Room is how many more bytes of blobs may be sent as edits. It must match the receiver's [Decoder.Room].
	Room int
	// Frugal limits the search to a few comparisons for each byte, and so may miss some short moves. Set it for a blob
	// that a peer may have chosen in order to be slow. Every encoder must set it alike for one blob.
	Frugal bool

	finder finder
}

// WriteBlob implements [wire.BlobEncoder].
func (e *Encoder) WriteBlob(w *wire.Writer, blob, base []byte) {
	var found *cacheEntry
	isLarge := len(blob) >= minBytesFromZero || len(blob) >= minBytes && len(base) > 0
	if isLarge && len(blob) <= e.Room {
		found = e.Cache.entryFor(blob, base)
		found.once.Do(func() { e.finder.write(&found.edits, blob, base, e.Frugal) })
	}
	wholeBits := wire.CountBits(uint64(len(blob))) + 8*len(blob)
	asEdits := found != nil && found.edits.Len() < wholeBits
	w.Bool(asEdits)
	if asEdits {
		e.Room -= len(blob)
		w.Splice(&found.edits, 0, found.edits.Len())
		return
	}
	w.Count(uint64(len(blob)))
	w.Raw(blob)
}

// Cache holds the edits between pairs of blobs, so that they are found once for all the receivers that have the same
// earlier blob. The zero Cache is empty and ready to use. Its methods are safe for concurrent use, apart from Clear.
type Cache struct {
	mutex   sync.Mutex
	entries map[blobPair]*cacheEntry
	// spare holds the entries that Clear has removed, whose memory is reused.
	spare []*cacheEntry
}

// blobPair identifies two blobs by their addresses. A blob is never modified, and these pointers keep its memory from
// being reused.
type blobPair struct {
	blob *byte
	// base is nil for an empty blob.
	base *byte
}

type cacheEntry struct {
	// once lets one goroutine find the edits, while any other that needs them waits.
	once  sync.Once
	edits wire.Writer
}

func (c *Cache) entryFor(blob, base []byte) *cacheEntry {
	pair := blobPair{blob: &blob[0]}
	if len(base) > 0 {
		pair.base = &base[0]
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if entry := c.entries[pair]; entry != nil {
		return entry
	}
	if c.entries == nil {
		c.entries = map[blobPair]*cacheEntry{}
	}
	if len(c.spare) == 0 {
		c.spare = append(c.spare, &cacheEntry{})
	}
	last := len(c.spare) - 1
	c.entries[pair] = c.spare[last]
	c.spare = c.spare[:last]
	return c.entries[pair]
}

// Clear forgets the edits, and lets go of the blobs.
func (c *Cache) Clear() {
	// These bound the memory that one busy snapshot leaves behind.
	const maxSpare, maxSpareBits = 256, 8 << 10
	for _, entry := range c.entries {
		if len(c.spare) < maxSpare && entry.edits.Len() <= maxSpareBits {
			entry.once = sync.Once{}
			entry.edits.Reset()
			c.spare = append(c.spare, entry)
		}
	}
	if len(c.entries) > maxSpare {
		c.entries = nil
	}
	clear(c.entries)
}
