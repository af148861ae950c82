package zone

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// insistAfter is how long a hand-off waits for its players to connect to the receiver, and for both servers to be
	// on time. After that time the hand-off goes ahead anyway.
	insistAfter = 2 * time.Second
	// redeliverEvery is how often the state of handed-off entities is sent again, until the receiving zone confirms it.
	redeliverEvery = 400 * time.Millisecond
	// maxNotice is how many ticks in advance, at most, the sender schedules a hand-off.
	maxNotice = 32
)

// handOffSender hands entities and players off to other zones. [departurePhase] lists
// the steps of a hand-off, and [handOffReceiver] is the other end.
type handOffSender struct {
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

	// departures lists the unfinished hand-offs, oldest first.
	departures []*departure
	// lastSerial is the sequence number of the zone's newest hand-off.
	lastSerial uint64
	// leaving is the set of entities that are still in this zone, but that the journal lists as leaving.
	leaving map[world.ID]bool
	// departed counts the hand-offs whose entities or players have left this server.
	departed uint64
}

// resume takes over the hand-offs for which the zone's previous server got no receipt.
func (s *handOffSender) resume(outbox map[uint64]record.Parcel) error {
	for _, serial := range slices.Sorted(maps.Keys(outbox)) {
		parcel := outbox[serial]
		if _, err := termsOf(s.core, parcel.Build); err != nil {
			return err
		}
		s.departures = append(s.departures, &departure{parcel: parcel, phase: released})
	}
	return nil
}

// isLeaving reports whether an entity of this zone is part of a hand-off that is being arranged.
func (s *handOffSender) isLeaving(id world.ID) bool { return s.leaving[id] }

// isMovingHome reports whether a hand-off that is being arranged will make another zone the player's home.
func (s *handOffSender) isMovingHome(peer world.Peer) bool {
	return slices.ContainsFunc(s.departures, func(d *departure) bool {
		return d.isStillHere() && slices.Contains(d.party.players, peer)
	})
}

// destinationsFor returns the receiving zone of each open hand-off that affects a player.
func (s *handOffSender) destinationsFor(peer world.Peer) []uint16 {
	var zones []uint16
	for _, d := range s.departures {
		if d.phase != closing && d.affects(peer) {
			zones = append(zones, d.parcel.To)
		}
	}
	return zones
}

// hasInTransit reports whether an entity that the viewer could see has left this zone, and its arrival has not been
// confirmed yet. Hand-offs with a sequence number above lastSerial are ignored.
func (s *handOffSender) hasInTransit(viewer world.Peer, lastSerial uint64) bool {
	return slices.ContainsFunc(s.departures, func(d *departure) bool {
		return d.phase == released && d.parcel.Serial <= lastSerial && slices.Contains(d.viewers, viewer)
	})
}

// checkBorders cancels the hand-offs of entities that have turned back,
// and begins a hand-off for each entity that has crossed a border.
func (s *handOffSender) checkBorders() {
	parties := partyFinder{core: s.core}
	for _, d := range s.departures {
		if d.isStillHere() && !s.isStillValid(d, &parties) {
			s.cancel(d)
		}
	}
	here := s.zone.area()
	for e := range s.core.Entities() {
		if e.IsChild() {
			continue
		}
		at, known := e.Position()
		if !known || here.Contains(at.X, at.Y) || s.isLeaving(e.ID()) {
			continue
		}
		to := s.zone.layout.nearest(at, s.zone.number)
		pastBorder := here.distance(at) - s.zone.layout[to].distance(at)
		if pastBorder > s.zone.terms.Hysteresis {
			if p, ok := parties.partyLedBy(e); ok {
				s.begin(p, to)
			}
		}
	}
}

// moveHome starts a hand-off that makes another zone the player's home. It does so only if claimedRank, which says how
// strongly the player is tied to that zone, is higher than the player's [anchorRank] in this zone.
func (s *handOffSender) moveHome(peer world.Peer, to uint16, claimedRank anchorRank) {
	if !s.core.IsHome(peer) || !s.journal.hasCheckpoint || s.isMovingHome(peer) {
		return
	}
	parties := partyFinder{core: s.core}
	if p, ok := parties.partyWithoutLead(peer, claimedRank); ok {
		s.begin(p, to)
	}
}

// begin starts a hand-off, unless a member of the party is already in another hand-off.
func (s *handOffSender) begin(p party, to uint16) {
	if slices.ContainsFunc(p.entities, s.isLeaving) || slices.ContainsFunc(p.players, s.isMovingHome) {
		return
	}
	d := &departure{
		party: p,
		parcel: record.Parcel{
			From:   s.zone.number,
			To:     to,
			Serial: s.lastSerial + 1,
			Began:  s.loop.now.UnixNano(),
			Owner:  p.leadOwner,
		},
	}
	if !s.exportParty(d) {
		return
	}
	s.lastSerial++
	s.departures = append(s.departures, d)
	for _, id := range p.entities {
		s.leaving[id] = true
	}
	for _, owner := range p.owners {
		if p.lead != 0 && !slices.Contains(s.players.ensure(owner).neededZones, to) {
			s.refreshes.reset() // The entity has jumped, so its owner has yet to be told to connect to the receiver.
		}
	}
	s.journal.writeNow(record.Change{Step: record.Leaving, Parcel: d.parcel}, func() {
		if d.phase == recording {
			d.phase = asking
		}
	})
}

// exportParty puts the party's current state in the parcel. It reports a failure to OnError, and then returns false.
func (s *handOffSender) exportParty(d *departure) bool {
	state, err := s.transfer.export(d.party.entities, d.party.players, forHandOff)
	if size := encodedSizeBound(&state); err == nil && size > maxHandOffSize {
		const format = "%w: the entities %v take %d bytes, and the limit is %d"
		err = fmt.Errorf(format, protocol.TooLarge, d.party.entities, size, maxHandOffSize)
	}
	if err != nil {
		s.loop.report("handing off", err)
		return false
	}
	d.parcel.Cargo = state
	d.parcel.Tick = s.core.Tick()
	return true
}

// isStillValid reports whether a hand-off that began now would move the same entities and players to the same zone as d
// does.
func (s *handOffSender) isStillValid(d *departure, parties *partyFinder) bool {
	if d.party.lead == 0 {
		current, ok := parties.partyWithoutLead(d.party.players[0], d.party.claimedRank)
		return ok && current.hasSameMembers(&d.party)
	}
	lead, found := s.core.Find(d.party.lead)
	if !found {
		return false
	}
	at, known := lead.Position()
	if !known || s.zone.layout.nearest(at, s.zone.number) != d.parcel.To {
		return false
	}
	current, ok := parties.partyLedBy(lead)
	return ok && current.hasSameMembers(&d.party)
}

// cancelFor cancels the hand-offs that are being arranged and that affect a player.
func (s *handOffSender) cancelFor(peer world.Peer) {
	for _, d := range s.departures {
		if d.isStillHere() && d.affects(peer) {
			s.cancel(d)
		}
	}
}

func (s *handOffSender) cancel(d *departure) {
	if d.phase != recording {
		s.messenger.send(d.parcel.To, record.Message{Topic: record.Withdraw, Serial: d.parcel.Serial})
	}
	s.clearLeaving(d)
	s.close(d, record.Stayed)
}

func (s *handOffSender) clearLeaving(d *departure) {
	for _, id := range d.party.entities {
		delete(s.leaving, id)
	}
}

// close writes the outcome of a hand-off to the journal, and forgets the hand-off once the outcome is stored.
func (s *handOffSender) close(d *departure, outcome record.Step) {
	d.phase = closing
	change := record.Change{Step: outcome, Parcel: record.Parcel{Serial: d.parcel.Serial}}
	s.journal.writeSoon(change, func() {
		s.departures = slices.DeleteFunc(s.departures, func(other *departure) bool { return other == d })
	})
}

// advance takes each hand-off as far as it can go before the next tick.
func (s *handOffSender) advance() {
	parties := partyFinder{core: s.core}
	for _, d := range s.departures {
		if !s.loop.checkRunning(s.core) {
			return
		}
		if d.phase == agreed && d.agreedTick <= s.core.Tick() {
			switch {
			case s.hasMissedAgreedTick(d):
				d.askAgain()
			case s.isStillValid(d, &parties):
				s.release(d)
				parties = partyFinder{core: s.core} // The release has changed the world.
			default:
				s.cancel(d)
			}
		}
		if d.phase == asking && d.resends.due(s.loop.now, retryEvery) {
			s.ask(d)
		}
		if d.phase == released && d.resends.due(s.loop.now, redeliverEvery) {
			s.deliver(d)
		}
	}
}

// mustInsist reports whether a hand-off has waited so long that it goes ahead even if players would notice.
func (s *handOffSender) mustInsist(d *departure) bool {
	return s.loop.since(time.Unix(0, d.parcel.Began)) > insistAfter
}

// hasMissedAgreedTick reports whether it is too late to hand off at the agreed tick, so that the two zones must agree
// on a new tick.
func (s *handOffSender) hasMissedAgreedTick(d *departure) bool {
	if d.agreedTick < s.core.Tick() && d.notice < maxNotice {
		return true
	}
	// If this server is running late, the receiver will have stopped waiting by the time that the parcel comes.
	lateness := s.loop.since(s.zone.timeOf(d.agreedTick + 1))
	return lateness > maxTickHold/2 && !s.mustInsist(d)
}

// ask sends the receiving zone an Ask message, which proposes the tick at which to hand off.
func (s *handOffSender) ask(d *departure) {
	message := record.Message{
		Topic:  record.Ask,
		Serial: d.parcel.Serial,
		Tick:   max(s.core.Tick(), s.zone.tickAt(s.loop.now)) + d.notice,
	}
	if !s.mustInsist(d) {
		disconnected := func(peer world.Peer) bool { return !s.core.Connected(peer) }
		message.Players = slices.DeleteFunc(d.affectedPlayers(), disconnected)
	}
	s.messenger.send(d.parcel.To, message)
}

// handleReady handles the receiving zone's answer to an Ask message, which fixes the tick of the hand-off.
func (s *handOffSender) handleReady(m *record.Message) {
	if d := s.departureFor(m); d != nil && (d.phase == asking || d.phase == agreed) {
		d.phase = agreed
		d.agreedTick = m.Tick
	}
}

// release removes a hand-off's entities and players from this zone. From this moment on, this server no longer
// simulates them.
func (s *handOffSender) release(d *departure) {
	if !s.exportParty(d) {
		s.cancel(d)
		return
	}
	s.clearLeaving(d)
	d.phase = released
	d.resends.reset()
	s.departed++
	s.recordViewers(d)
	for _, peer := range d.party.players {
		s.core.RemoveResident(peer)
	}
	if lead, found := s.core.Find(d.party.lead); found {
		s.keepViewpoint(d, lead)
	}
	s.removeEntities(d.party.entities, s.zone.layout[d.parcel.To])
}

func (s *handOffSender) recordViewers(d *departure) {
	for _, id := range d.party.entities {
		e, found := s.core.Find(id)
		if !found {
			continue
		}
		viewers := e.SettleViewers()
		d.viewers = append(d.viewers, viewers...)
		if id == d.party.lead {
			d.leadViewers = viewers
		}
	}
}

// keepViewpoint keeps the last position of the departing entity, lead, as a viewpoint of the affected players. They
// then still see what is near that position while the entity is between zones.
func (s *handOffSender) keepViewpoint(d *departure, lead hooks.ZoneEntity) {
	at, _ := lead.Position()
	for _, peer := range d.affectedPlayers() {
		p := s.players.ensure(peer)
		p.view.addInTransit(at, d.parcel.To, d.parcel.Serial)
		s.players.applyRemoteViewpoints(p)
	}
}

// removeEntities calls OnDepart for every entity before it removes any, so that the game sees whole families.
func (s *handOffSender) removeEntities(ids []world.ID, to Zone) {
	for _, id := range ids {
		if e, found := s.core.Find(id); found && s.config.OnDepart != nil {
			s.core.RunCallback(func() { s.config.OnDepart(e.Handle(), to) })
		}
	}
	for _, id := range ids {
		// OnDepart may have despawned the entity.
		if e, found := s.core.Find(id); found {
			e.RemoveAsHandedOff()
		}
	}
}

// deliver sends the parcel to the receiver.
func (s *handOffSender) deliver(d *departure) {
	message := record.Message{
		Topic:  record.Deliver,
		Serial: d.parcel.Serial,
		Parcel: &d.parcel,
		Floor:  s.floorFor(d.parcel.To),
	}
	for _, peer := range d.leadViewers[:min(len(d.leadViewers), maxMessageViewpoints)] {
		message.Eyes = append(message.Eyes, record.Eye{Peer: peer})
	}
	if d.firstDeliveredAt.IsZero() {
		d.firstDeliveredAt = s.loop.now
	}
	// The receiver holds its receipt back until these players have connected, or the grace period is over.
	if s.loop.since(d.firstDeliveredAt) < s.config.Grace {
		message.Players = slices.DeleteFunc(d.affectedPlayers(), s.players.hasLeft)
	}
	s.messenger.send(d.parcel.To, message)
}

// floorFor returns the sequence number of the oldest unfinished hand-off to a zone. At least one such hand-off must
// exist. Neither this server nor a later server will send that zone a lower number again.
func (s *handOffSender) floorFor(to uint16) uint64 {
	oldest := slices.IndexFunc(s.departures, func(d *departure) bool { return d.parcel.To == to })
	return s.departures[oldest].parcel.Serial
}

// handleReceipt finishes a hand-off when the receiving zone confirms that it has stored the parcel.
func (s *handOffSender) handleReceipt(m *record.Message) {
	d := s.departureFor(m)
	if d == nil || d.phase != released {
		return
	}
	for _, peer := range d.affectedPlayers() {
		if p := s.players.find(peer); p != nil {
			p.view.markReceived(d.parcel.Serial, s.loop.now)
		}
	}
	s.close(d, record.Settled)
}

// departureFor returns the hand-off that a receiver's message is about, or nil.
func (s *handOffSender) departureFor(m *record.Message) *departure {
	for _, d := range s.departures {
		if d.parcel.Serial == m.Serial && d.parcel.To == m.From {
			return d
		}
	}
	return nil
}

// exportOutbox returns the parcel of each open hand-off, for a checkpoint.
// A party that is still in this zone is exported again, unless it has grown too large for a hand-off.
func (s *handOffSender) exportOutbox() ([]record.Parcel, error) {
	var outbox []record.Parcel
	for _, d := range s.departures {
		if d.phase == closing {
			continue
		}
		parcel := d.parcel
		if d.isStillHere() {
			state, err := s.transfer.export(d.party.entities, d.party.players, forStorage)
			if err != nil {
				return nil, err
			}
			if encodedSizeBound(&state) <= maxHandOffSize {
				parcel.Cargo = state
				parcel.Tick = s.core.Tick()
			}
		}
		outbox = append(outbox, parcel)
	}
	return outbox, nil
}
