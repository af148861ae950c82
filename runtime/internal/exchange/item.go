package exchange

import (
	"encoding/binary"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Kind is what an item is.
type Kind uint8

// The kinds of item.
const (
	Call     Kind = iota // a message, or a request if it has a serial
	Reply                // a value for a request; the last one unless it streams
	End                  // the end of a request, with a refusal or with no payload
	Cancel               // the caller no longer waits
	Notice               // a refusal of something that expects no reply
	Write                // a client's value for a channel
	LogBase              // the start of a retained log
	LogEvent             // its next event

	kindBits = 3
)

// Header starts every item.
type Header struct {
	Kind Kind
	// Number is the method's, or for a write the channel's.
	Number int
	About  protocol.ID
	// Serial counts one end's requests, or its writes.
	Serial uint64
}

const maxNumber = 1 << 20

// Item is one entry of a queue.
type Item struct {
	Header
	Payload []byte
}

// Next cuts the first item off a run of them.
func Next(items []byte) (item Item, rest []byte, err error) {
	size, n := binary.Uvarint(items)
	if n <= 0 || size > uint64(len(items)-n) {
		return item, nil, wire.ErrMalformed
	}
	r := wire.ReaderOn(items[n:][:size])
	item.Header = Header{Kind: Kind(r.Take(kindBits)), Number: r.Below(maxNumber), About: protocol.ID(r.Count()), Serial: r.Count()}
	item.Payload = r.Raw(uint64(max(r.Remaining(), 0) / 8))
	return item, items[n:][size:], r.Err()
}

// Queue is a run of items that waits to be sent.
type Queue struct {
	items []byte
	head  wire.Writer
	// screened is how much has passed [Queue.Screen].
	screened int
}

// Push adds an item.
func (q *Queue) Push(h Header, payload []byte) {
	w := &q.head
	w.Reset()
	w.Bits(uint64(h.Kind), kindBits)
	w.Count(uint64(h.Number))
	w.Count(uint64(h.About))
	w.Count(h.Serial)
	q.items = binary.AppendUvarint(q.items, uint64(len(w.Bytes())+len(payload)))
	q.items = append(append(q.items, w.Bytes()...), payload...)
}

// Take moves every item of another queue to the end of q.
func (q *Queue) Take(other *Queue) {
	q.items = append(q.items, other.items...)
	other.Discard(other.Len())
}

// Len returns the bytes that are waiting.
func (q *Queue) Len() int { return len(q.items) }

// Peek returns as many whole items from the front as fit in limit bytes.
func (q *Queue) Peek(limit int) []byte {
	if len(q.items) <= limit {
		return q.items
	}
	rest := q.items
	for {
		_, after, _ := Next(rest) // a queue holds only what Push wrote
		if len(q.items)-len(after) > limit {
			return q.items[:len(q.items)-len(rest)]
		}
		rest = after
	}
}

// Fit drops the items that do not fit in limit bytes, and returns the size of the rest.
func (q *Queue) Fit(limit int) int {
	q.items = q.Peek(limit)
	q.screened = min(q.screened, len(q.items))
	return len(q.items)
}

// keepQueue is the most memory that a burst leaves behind.
const keepQueue = 64 << 10

// Discard removes the first n bytes.
func (q *Queue) Discard(n int) {
	q.items, q.screened = q.items[:copy(q.items, q.items[n:])], max(q.screened-n, 0)
	if len(q.items) == 0 && cap(q.items) > keepQueue {
		q.items = nil
	}
}

// Screen removes the new items that are about an entity which the receiver does not see.
func (q *Queue) Screen(sees func(protocol.ID) bool) {
	kept := q.items[:q.screened]
	for rest := q.items[q.screened:]; len(rest) > 0; {
		item, after, _ := Next(rest) // a queue holds only what Push wrote
		if item.Kind != Call || item.About == 0 || sees(item.About) {
			kept = append(kept, rest[:len(rest)-len(after)]...)
		}
		rest = after
	}
	q.items, q.screened = kept, len(kept)
}
