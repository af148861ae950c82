package zone

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// leaseTable is the lobby's copy of every zone's lease.
type leaseTable struct {
	loop *updateLoop
	// fingerprint is a hash of the settings that this lobby gives to every server. A lease with another fingerprint is
	// from an earlier lobby that had another build or layout.
	fingerprint uint64
	// ttl is how long NATS keeps a lease that is not renewed.
	ttl time.Duration
	// zones is indexed by zone number.
	zones []*zoneLease
}

// zoneLease is what the lobby knows of one zone's lease.
type zoneLease struct {
	// number is the zone's number.
	number uint16
	// name is the zone's name.
	name string
	// value is the lease as it was last read or written. It is zero if the zone has no lease.
	value record.Lease
	// revision is the revision of value in NATS, or 0 if the key does not exist or the write has not succeeded.
	revision uint64
	// known is true once the lease has been read.
	known bool
	// awaitingBroker is true while the lease is being read or written.
	awaitingBroker bool
}

func (z *zoneLease) isVacant() bool { return z.value.Server == "" || z.value.Released }

func newLeaseTable(loop *updateLoop, terms record.Terms) *leaseTable {
	t := &leaseTable{loop: loop, fingerprint: fingerprint(terms), ttl: leaseTTL(time.Duration(terms.Lease))}
	for i, z := range terms.Zones {
		t.zones = append(t.zones, &zoneLease{number: uint16(i), name: z.Name})
	}
	return t
}

// hasOurTerms reports whether a lease was granted by a lobby with the same build and settings as this lobby.
func (t *leaseTable) hasOurTerms(zone *zoneLease) bool { return zone.value.Terms == t.fingerprint }

// placeOf returns where a zone's server is. The epoch is 0 if the zone has no server that this lobby's players can use.
func (t *leaseTable) placeOf(number uint16) record.Place {
	if zone := t.zones[number]; t.hasOurTerms(zone) {
		return placeOfLease(number, zone.value)
	}
	return record.Place{Zone: number}
}

// heldBy returns the lease that the given server holds, or nil if the server holds none.
func (t *leaseTable) heldBy(serverID string) *zoneLease {
	for _, zone := range t.zones {
		if zone.value.Server == serverID {
			return zone
		}
	}
	return nil
}

// firstVacant returns the first lease that can be given to a spare now, or nil.
func (t *leaseTable) firstVacant() *zoneLease {
	for _, zone := range t.zones {
		if zone.isVacant() && !zone.awaitingBroker {
			return zone
		}
	}
	return nil
}

// readAll starts to read every lease from NATS.
func (t *leaseTable) readAll() {
	for _, zone := range t.zones {
		if !zone.awaitingBroker {
			t.read(zone)
		}
	}
}

func (t *leaseTable) read(zone *zoneLease) {
	zone.awaitingBroker = true
	t.loop.broker.Get(leaseKey(zone.number), func(stored broker.Entry, err error) {
		zone.awaitingBroker = false
		var value record.Lease
		if err == nil && stored.Revision != 0 {
			value, err = record.Decode(record.LeaseCodec, stored.Value)
		}
		if err != nil {
			t.loop.report("reading a lease", fmt.Errorf("zone %q: %w", zone.name, err))
			return
		}
		zone.value = value
		zone.revision = stored.Revision
		zone.known = true
	})
}

// assign writes a lease for a spare, and calls onStored if the write succeeds.
func (t *leaseTable) assign(zone *zoneLease, to *record.Application, onStored func()) {
	previousRevision := zone.revision
	zone.value = record.Lease{Server: to.Server, Address: to.Address, Terms: t.fingerprint}
	zone.revision = 0
	zone.awaitingBroker = true
	encoded := encode(record.LeaseCodec, zone.value)
	t.loop.broker.Put(leaseKey(zone.number), encoded, previousRevision, t.ttl, func(revision uint64, err error) {
		// After an error, the next read shows whether the write took effect.
		zone.revision = revision
		zone.awaitingBroker = false
		if err == nil {
			onStored()
		} else if !errors.Is(err, broker.ErrConflict) {
			t.loop.report("giving out a lease", err)
		}
	})
}
