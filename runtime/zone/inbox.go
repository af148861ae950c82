package zone

import (
	"maps"
	"slices"

	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// arrivalState is how far the receiving zone has got with one hand-off.
type arrivalState uint8

const (
	// notArrived means that the hand-off's entities are not in the zone.
	notArrived arrivalState = iota
	// imported means that the entities are in the zone, but the journal does not have the arrival yet.
	imported
	// journaled means that the journal has the arrival, so the entities would survive a crash.
	journaled
)

// inbox records which hand-offs have arrived from one other zone, so that no hand-off is imported twice.
type inbox struct {
	// floor is the lowest hand-off sequence number that the sender may still send. The sender has finished every
	// hand-off with a lower number.
	floor uint64
	// arrivals holds the state of each hand-off that has arrived, keyed by sequence number. Entries below floor are
	// deleted.
	arrivals map[uint64]arrivalState
}

// add records a hand-off, and raises in.floor to the floor that the sender sent with the hand-off.
func (in *inbox) add(serial, floor uint64, state arrivalState) {
	in.floor = max(in.floor, floor)
	in.arrivals[serial] = state
	maps.DeleteFunc(in.arrivals, func(serial uint64, _ arrivalState) bool { return serial < in.floor })
}

func (in *inbox) stateOf(serial uint64) arrivalState {
	if serial < in.floor {
		return journaled
	}
	return in.arrivals[serial]
}

// inboxes has an inbox for each zone that has sent a message to this zone.
type inboxes map[uint16]*inbox

// from returns the inbox for a sending zone, and creates the inbox if needed.
func (all inboxes) from(zone uint16) *inbox {
	if all[zone] == nil {
		all[zone] = &inbox{arrivals: map[uint64]arrivalState{}}
	}
	return all[zone]
}

// export returns the inboxes in the form that a checkpoint stores.
func (all inboxes) export() []record.Inbox {
	var exported []record.Inbox
	for _, zone := range slices.Sorted(maps.Keys(all)) {
		serials := slices.Sorted(maps.Keys(all[zone].arrivals))
		exported = append(exported, record.Inbox{From: zone, Floor: all[zone].floor, Serials: serials})
	}
	return exported
}
