package zone

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// maxTickHold is the longest that a tick waits for an expected hand-off, so that the entity does not miss the tick.
	maxTickHold = 100 * time.Millisecond
	// warmUpTime is how long a player must have been connected to this zone before a hand-off. By then the player's
	// commands arrive early enough for their ticks.
	warmUpTime = 250 * time.Millisecond
)

// handOffKey identifies a hand-off to this zone.
type handOffKey struct {
	// from is the sending zone.
	from uint16
	// serial is the number that the sending zone gave to the hand-off.
	serial uint64
}

func handOffKeyOf(m *record.Message) handOffKey { return handOffKey{from: m.From, serial: m.Serial} }

// handOffReceiver takes in the entities and players that the [handOffSender] of another zone hands off.
type handOffReceiver struct {
	config    *Config
	loop      *updateLoop
	zone      *assignment
	core      *hooks.Zone
	journal   *journal
	messenger *messenger
	players   *playerTable
	transfer  *stateTransfer
	// refreshes spaces out the calls of region.refreshPlayers. Resetting it makes the next call due at once.
	refreshes *throttle

	inboxes inboxes
	// expected has, for each hand-off that this zone has agreed to, the tick after which the parcel will come.
	expected map[handOffKey]world.Tick
	// deliveries holds the Deliver messages that have come and have not been imported yet.
	deliveries []record.Message
	// arrived counts the hand-offs that this server has imported.
	arrived uint64
}

func (r *handOffReceiver) stateOf(m *record.Message) arrivalState {
	return r.inboxes.from(m.From).stateOf(m.Serial)
}

// areWarmedUp reports whether all of the players have been connected to this zone for the warm-up time.
func (r *handOffReceiver) areWarmedUp(players []world.Peer) bool {
	for _, peer := range players {
		if !r.core.Connected(peer) {
			return false
		}
		greetedAt := r.players.find(peer).greetedAt
		if greetedAt.IsZero() || r.loop.since(greetedAt) < warmUpTime {
			return false
		}
	}
	return true
}

// handleAsk agrees on a tick for a hand-off. If this zone is not ready, it does not answer, and the sender asks again.
func (r *handOffReceiver) handleAsk(m *record.Message) {
	if r.stateOf(m) != notArrived || !r.journal.hasCheckpoint || !r.areWarmedUp(m.Players) {
		return
	}
	tick := max(m.Tick, r.core.Tick())
	r.expected[handOffKeyOf(m)] = tick
	r.messenger.send(m.From, record.Message{Topic: record.Ready, Serial: m.Serial, Tick: tick})
}

// handleWithdraw stops expecting a hand-off that the sender has cancelled.
func (r *handOffReceiver) handleWithdraw(m *record.Message) { delete(r.expected, handOffKeyOf(m)) }

// holdsNextTick reports whether the next tick must wait for a parcel. It forgets the hand-offs whose tick has passed.
func (r *handOffReceiver) holdsNextTick() bool {
	current := r.core.Tick()
	expectedNow := false
	for key, tick := range r.expected {
		if tick == current {
			expectedNow = true
		} else if tick < current {
			delete(r.expected, key)
		}
	}
	return expectedNow && r.loop.now.Before(r.zone.timeOf(current+1).Add(maxTickHold))
}

// handleDeliver queues a parcel for importDue. The sender repeats the parcel until it gets a receipt.
func (r *handOffReceiver) handleDeliver(m *record.Message) {
	switch r.stateOf(m) {
	case journaled:
		r.sendReceipt(m)
	case imported:
		// The receipt is sent when the journal has stored the arrival.
	case notArrived:
		isSame := func(queued record.Message) bool { return handOffKeyOf(&queued) == handOffKeyOf(m) }
		if r.journal.hasCheckpoint && !slices.ContainsFunc(r.deliveries, isSame) {
			r.deliveries = append(r.deliveries, *m)
		}
	}
}

// importDue imports each queued parcel once this zone has caught up with the last tick in which the sender simulated
// the parcel's entities.
func (r *handOffReceiver) importDue() {
	r.deliveries = slices.DeleteFunc(r.deliveries, func(m record.Message) bool {
		if m.Parcel.Tick > r.core.Tick() || !r.loop.checkRunning(r.core) {
			return false
		}
		r.importParcel(&m)
		return true
	})
}

// importParcel puts a hand-off's entities and players into the world. From this moment on, this server simulates them.
func (r *handOffReceiver) importParcel(m *record.Message) {
	delete(r.expected, handOffKeyOf(m))
	entities, err := r.transfer.importAll(m.Parcel.Cargo)
	if err != nil {
		r.loop.report("taking a hand-off", err) // Without a receipt, the sender keeps the parcel.
		return
	}
	r.arrived++
	r.recordArrival(m)
	if m.Parcel.Owner != world.Server || len(m.Parcel.Players)+len(m.Players) > 0 {
		r.refreshes.reset() // The new viewpoint must be reported before the receipt is sent.
	}
	if len(entities) > 0 {
		lead := entities[0]
		for _, viewer := range m.Eyes {
			if r.core.Connected(viewer.Peer) {
				r.core.KeepInView(viewer.Peer, lead)
			}
		}
	}
	for _, e := range entities {
		r.callOnArrive(e, m)
	}
}

// recordArrival notes a hand-off in the inbox and the journal, and sends the receipt once the journal has stored it.
func (r *handOffReceiver) recordArrival(m *record.Message) {
	in := r.inboxes.from(m.From)
	in.add(m.Serial, m.Floor, imported)
	change := record.Change{Step: record.Arrived, Parcel: *m.Parcel, Floor: m.Floor}
	change.From = m.From
	change.Serial = m.Serial
	r.journal.writeSoon(change, func() {
		in.add(m.Serial, m.Floor, journaled)
		r.sendReceipt(m)
	})
}

func (r *handOffReceiver) callOnArrive(e world.Entity, m *record.Message) {
	if r.config.OnArrive == nil || !e.Alive() {
		return
	}
	arrival := Arrival{
		Entity: e,
		From:   r.zone.layout[m.From],
		Took:   r.loop.since(time.Unix(0, m.Parcel.Began)),
		Missed: int(r.core.Tick() - m.Parcel.Tick),
	}
	r.core.RunCallback(func() { r.config.OnArrive(arrival) })
}

// sendReceipt confirms a hand-off, but only once its players have connected to this zone. Until they have connected,
// only the sender can tell them where their entities went, so the sender must not forget the hand-off.
func (r *handOffReceiver) sendReceipt(m *record.Message) {
	if !r.areWarmedUp(m.Players) {
		return
	}
	r.messenger.send(m.From, record.Message{Topic: record.Receipt, Serial: m.Serial})
	// The sender keeps the party's last position as a viewpoint until it gets a report, even an empty report.
	for _, peer := range m.Players {
		r.players.find(peer).view.keepReportingTo(m.From, r.loop.now)
	}
}
