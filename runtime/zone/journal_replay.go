package zone

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// storedZone is the state of a zone according to its journal: the last whole checkpoint, and the changes since.
type storedZone struct {
	// hasCheckpoint is false for a zone that has never been played.
	hasCheckpoint bool
	// epoch is the highest epoch of any entry.
	epoch uint64
	// tick is the latest tick of the checkpoint or of any change.
	tick world.Tick
	// lastID is the highest ID that the zone is known to have used for a spawn.
	lastID world.ID
	// lastSerial is the sequence number of the zone's newest hand-off.
	lastSerial uint64
	// ownOnly is the setting of [world.World.PredictOwnOnly].
	ownOnly bool
	// entities holds each entity in a Cargo of its own, because different builds may have exported the entities.
	entities map[world.ID]record.Cargo
	// residents holds the players whose home is the zone.
	residents map[world.Peer]record.Player
	// outbox holds the hand-offs that their receiving zones have not confirmed yet, keyed by sequence number.
	outbox  map[uint64]record.Parcel
	inboxes inboxes
	// usedTickets holds, for each player who has joined the world in this zone, when their first ticket expires, in
	// seconds since 1970.
	usedTickets map[world.Peer]int64
}

// replayJournal returns the state that the entries of a zone's journal describe.
func replayJournal(log []broker.Entry) (*storedZone, error) {
	var scan journalScan
	for _, stored := range log {
		if err := scan.add(stored); err != nil {
			return nil, fmt.Errorf("entry %d: %w", stored.Revision, err)
		}
	}
	// Entries before a whole checkpoint may have been trimmed. A later gap means that NATS dropped a damaged entry.
	if scan.whole.gapAt != 0 {
		return nil, fmt.Errorf("entry %d: an entry is missing before it", scan.whole.gapAt)
	}
	z := &storedZone{
		epoch:       scan.epoch,
		lastID:      scan.lastID,
		entities:    map[world.ID]record.Cargo{},
		residents:   map[world.Peer]record.Player{},
		outbox:      map[uint64]record.Parcel{},
		inboxes:     inboxes{},
		usedTickets: map[world.Peer]int64{},
	}
	if scan.whole.checkpoint == nil {
		if len(scan.whole.changes) > 0 {
			return nil, errors.New("it has hand-offs, and no checkpoint")
		}
		return z, nil
	}
	checkpoint, err := record.Decode(record.CheckpointCodec, scan.whole.checkpoint)
	if err != nil {
		return nil, fmt.Errorf("the checkpoint: %w", err)
	}
	z.applyCheckpoint(&checkpoint)
	for i := range scan.whole.changes {
		z.applyChange(&scan.whole.changes[i])
	}
	return z, nil
}

// journalScan reads a journal from its start, to find the last whole checkpoint and the changes that follow.
type journalScan struct {
	// epoch is the highest epoch of any entry so far.
	epoch uint64
	// lastID is the highest LastID of any entry so far. Only a server's first entry sets that field.
	lastID world.ID
	// previous is the entry that was read last.
	previous record.Entry
	// whole is the journal from the newest complete checkpoint onwards. Every piece of that checkpoint has been read.
	whole journalSuffix
	// newest is the journal from the newest checkpoint onwards, even if some pieces of that checkpoint have not been
	// read.
	newest journalSuffix
	// newestPieces is how many pieces of the newest checkpoint have been read.
	newestPieces uint32
}

// journalSuffix is the part of a journal that starts at the first piece of a checkpoint.
type journalSuffix struct {
	// checkpoint holds the checkpoint's pieces, joined together.
	checkpoint []byte
	// changes lists the changes that follow the checkpoint's first piece.
	changes []record.Change
	// gapAt is the revision of the last entry whose predecessor is missing, or 0 if no entry is missing.
	gapAt uint64
}

func (s *journalScan) add(stored broker.Entry) error {
	entry, err := record.Decode(record.EntryCodec, stored.Value)
	if err != nil {
		return err
	}
	if !canFollow(&entry, &s.previous) {
		s.whole.gapAt = stored.Revision
		s.newest.gapAt = stored.Revision
	}
	s.previous = entry
	s.epoch = max(s.epoch, entry.Epoch)
	s.lastID = max(s.lastID, entry.LastID)
	s.whole.changes = append(s.whole.changes, entry.Changes...)
	s.newest.changes = append(s.newest.changes, entry.Changes...)
	if entry.Piece == nil {
		return nil
	}
	return s.addPiece(entry.Piece)
}

func (s *journalScan) addPiece(piece *record.Piece) error {
	if piece.Index == 0 {
		s.newest = journalSuffix{}
		s.newestPieces = 0
	}
	if piece.Index != s.newestPieces {
		return errors.New("a piece of a checkpoint is missing before it")
	}
	s.newest.checkpoint = append(s.newest.checkpoint, piece.Data...)
	s.newestPieces++
	if s.newestPieces == piece.Count {
		s.whole = s.newest
		s.whole.changes = slices.Clone(s.newest.changes)
	}
	return nil
}

// canFollow reports whether an entry can come directly after the previous entry. A server's first entry, its claim, can
// follow any entry. Each later entry must have the same epoch as the previous entry, and the next number.
func canFollow(entry, previous *record.Entry) bool {
	isClaim := len(entry.Changes) == 0 && entry.Piece == nil
	return isClaim || entry.Epoch == previous.Epoch && entry.Number == previous.Number+1
}

func (z *storedZone) applyCheckpoint(c *record.Checkpoint) {
	z.hasCheckpoint = true
	z.tick = c.Tick
	z.lastID = max(z.lastID, c.LastID)
	z.lastSerial = c.Serial
	z.ownOnly = c.OwnOnly
	z.add(c.Cargo)
	for _, parcel := range c.Outbox {
		z.outbox[parcel.Serial] = parcel
	}
	for _, stored := range c.Inboxes {
		in := z.inboxes.from(stored.From)
		for _, serial := range stored.Serials {
			in.add(serial, stored.Floor, journaled)
		}
		in.floor = stored.Floor
	}
	for _, used := range c.Entered {
		z.usedTickets[used.Peer] = used.Until
	}
}

func (z *storedZone) applyChange(c *record.Change) {
	z.tick = max(z.tick, c.Tick)
	switch c.Step {
	case record.Leaving:
		z.remove(c.Cargo)
		z.outbox[c.Serial] = c.Parcel
		z.lastSerial = max(z.lastSerial, c.Serial)
	case record.Stayed:
		z.add(z.outbox[c.Serial].Cargo)
		delete(z.outbox, c.Serial)
	case record.Settled:
		delete(z.outbox, c.Serial)
	case record.Arrived:
		z.add(c.Cargo)
		z.inboxes.from(c.From).add(c.Serial, c.Floor, journaled)
	case record.Left:
		z.remove(c.Cargo)
	case record.Joined:
		z.add(c.Cargo)
		for _, p := range c.Players {
			z.usedTickets[p.Peer] = c.Until
		}
	}
}

func (z *storedZone) add(state record.Cargo) {
	for i, e := range state.Entities {
		z.entities[e.ID] = record.Cargo{Build: state.Build, Entities: state.Entities[i : i+1]}
	}
	for _, p := range state.Players {
		z.residents[p.Peer] = p
	}
}

func (z *storedZone) remove(state record.Cargo) {
	for _, e := range state.Entities {
		delete(z.entities, e.ID)
	}
	for _, p := range state.Players {
		delete(z.residents, p.Peer)
	}
}

// validate returns an error for a state that no server of the zone could have written.
// Records of format 1 have no checksum, so this check is the only way to notice some damage to them.
func (z *storedZone) validate(zone *assignment) error {
	if _, found := z.residents[world.Server]; found {
		return errors.New("it is damaged: it has a player numbered 0")
	}
	if z.lastID>>zoneShift != world.ID(zone.number) {
		return fmt.Errorf("it is damaged: its last ID, %d, is not of this zone", z.lastID)
	}
	for _, serial := range slices.Sorted(maps.Keys(z.outbox)) {
		if to := z.outbox[serial].To; !zone.worldHasZone(to) || to == zone.number {
			return fmt.Errorf("it is damaged: hand-off %d is to zone %d", serial, to)
		}
	}
	return nil
}

// contents returns the zone's entities in order of ID, followed by the zone's residents.
func (z *storedZone) contents() []record.Cargo {
	var all []record.Cargo
	for _, id := range slices.Sorted(maps.Keys(z.entities)) {
		all = append(all, z.entities[id])
	}
	var residents record.Cargo
	for _, peer := range slices.Sorted(maps.Keys(z.residents)) {
		residents.Players = append(residents.Players, z.residents[peer])
	}
	return append(all, residents)
}
