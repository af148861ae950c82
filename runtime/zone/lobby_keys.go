package zone

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

// keyWriter changes the keys in NATS that belong to the lobby.
type keyWriter struct {
	loop *updateLoop
	// firstZoneName is the name of zone 0, for an error message.
	firstZoneName string
}

// keyUpdate is one attempt to read a key and write a new value over the revision that was read.
type keyUpdate struct {
	key string
	// neededByJournals makes a missing key an error if the world already has a journal. Creating the lost key again
	// could give the world a new clock, or give out the same player numbers twice.
	neededByJournals bool
	// newValue returns the value to write. The stored entry is zero if the key does not exist. An error ends the lobby.
	newValue func(stored broker.Entry) ([]byte, error)
	// onDone is called with true if the value was written, and with false if the attempt failed and may be repeated. It
	// is not called after an error that ends the lobby.
	onDone func(written bool)
}

func (w *keyWriter) update(u keyUpdate) {
	w.loop.broker.Get(u.key, func(stored broker.Entry, err error) {
		switch {
		case err != nil:
			w.finish(u, err)
		case stored.Revision == 0 && u.neededByJournals:
			w.createIfWorldIsNew(u)
		default:
			w.put(u, stored)
		}
	})
}

func (w *keyWriter) createIfWorldIsNew(u keyUpdate) {
	w.loop.broker.Last(journalLog(0), func(last broker.Entry, err error) {
		switch {
		case err != nil:
			w.finish(u, err)
		case last.Revision != 0:
			const format = "the stored key %q has been lost, and zone %q has a journal that needs it"
			w.loop.err = fmt.Errorf(format, u.key, w.firstZoneName)
		default:
			w.put(u, broker.Entry{})
		}
	})
}

func (w *keyWriter) put(u keyUpdate, stored broker.Entry) {
	value, err := u.newValue(stored)
	if err != nil {
		w.loop.err = fmt.Errorf("the stored key %q: %w", u.key, err)
		return
	}
	w.loop.broker.Put(u.key, value, stored.Revision, 0, func(_ uint64, err error) { w.finish(u, err) })
}

func (w *keyWriter) finish(u keyUpdate, err error) {
	u.onDone(err == nil)
	if err != nil && !errors.Is(err, broker.ErrConflict) {
		w.loop.report("writing to NATS", err)
	}
}
