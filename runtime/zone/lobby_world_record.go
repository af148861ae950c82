package zone

import (
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// worldRecord does what a lobby must do first. It reads or creates the [record.World]
// in NATS, and then stores the lobby's address there, where the zone servers look for it.
type worldRecord struct {
	loop         *updateLoop
	keys         *keyWriter
	terms        record.Terms
	lobbyAddress string

	// stored is the world's record. It is nil until this lobby has written the record.
	stored *record.World
	// key is the world's signing key, parsed from the stored record.
	key sign.Key
	// addressStored is true once lobbyAddress is in NATS.
	addressStored bool
	// writing is true while a key is being updated.
	writing bool
}

func (w *worldRecord) isStored() bool { return w.stored != nil }

// update starts the next write, unless a write is in progress or both writes are done.
func (w *worldRecord) update() {
	if w.writing || w.addressStored {
		return
	}
	w.writing = true
	if w.isStored() {
		w.storeAddress()
	} else {
		w.storeRecord()
	}
}

func (w *worldRecord) storeRecord() {
	var updated record.World
	w.keys.update(keyUpdate{
		key:              worldKey,
		neededByJournals: true,
		newValue: func(stored broker.Entry) (value []byte, err error) {
			updated, err = w.adopt(stored)
			return encodeSummed(record.WorldCodec, updated), err
		},
		onDone: func(written bool) {
			w.writing = false
			if written {
				w.stored = &updated
			}
		},
	})
}

func (w *worldRecord) storeAddress() {
	w.keys.update(keyUpdate{
		key:      lobbyKey,
		newValue: func(broker.Entry) ([]byte, error) { return []byte(w.lobbyAddress), nil },
		onDone: func(written bool) {
			w.writing = false
			w.addressStored = written
		},
	})
}

// adopt checks that this lobby fits the stored world, and takes the world's
// signing key. It returns the world's record with this lobby's list of zones.
func (w *worldRecord) adopt(stored broker.Entry) (record.World, error) {
	adopted, err := w.decodeOrCreate(stored)
	if err != nil {
		return record.World{}, err
	}
	if int32(adopted.TickRate) != w.terms.TickRate {
		const format = "%w: the TickRate is %d, and the world was made with %d"
		return record.World{}, fmt.Errorf(format, ErrMismatch, w.terms.TickRate, adopted.TickRate)
	}
	var names []string
	for _, z := range w.terms.Zones {
		names = append(names, z.Name)
	}
	if len(names) < len(adopted.Zones) || !slices.Equal(names[:len(adopted.Zones)], adopted.Zones) {
		const format = "%w: the Zones must start with %q, which hold its entities"
		return record.World{}, fmt.Errorf(format, ErrMismatch, adopted.Zones)
	}
	adopted.Zones = names
	w.key, err = sign.ParseKey(adopted.Key)
	return adopted, err
}

func (w *worldRecord) decodeOrCreate(stored broker.Entry) (record.World, error) {
	if stored.Revision != 0 {
		return record.Decode(record.WorldCodec, stored.Value)
	}
	privateKey, _ := sign.NewKey().PEM()
	return record.World{
		Start:    w.loop.now.UnixNano(),
		TickRate: uint16(w.terms.TickRate),
		Key:      string(privateKey),
	}, nil
}
