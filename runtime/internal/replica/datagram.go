package replica

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// ErrLate is the error for a datagram that is a duplicate, or too old to use. That is routine, and not a fault.
var ErrLate = errors.New("it is late")

var (
	errTooLong   = errors.New("it is too long")
	errEmptySlot = errors.New("it has a record for an empty slot")
)

// CheckEarlyDatagram returns the reason for ignoring a datagram that has overtaken the server's welcome.
func CheckEarlyDatagram(data []byte) error {
	if len(data) > protocol.MaxDatagram {
		return errTooLong
	}
	r := wire.ReaderOn(data)
	message.ReadHeader(&r, 0, func(uint64) (message.Mark, bool) { return message.Mark{}, false })
	return cmp.Or(r.Err(), ErrLate)
}

// ReadDatagram reads and checks a whole datagram into d, and keeps its records for [Source.ApplyDatagram]. It does not
// change the world.
func (s *Source) ReadDatagram(data []byte, d *message.SnapshotDatagram) error {
	if len(data) > protocol.MaxDatagram {
		return errTooLong
	}
	r := s.staging.begin(data)
	newestSeq := s.Acks.received.Newest
	header, echoKnown := message.ReadHeader(r, newestSeq, s.Acks.acknowledged)
	switch {
	case r.Err() != nil:
		return r.Err()
	case !echoKnown || !s.Acks.isNew(header.Seq) || header.Snapshot+limits.History <= s.Newest:
		return ErrLate
	case header.Seq > newestSeq+message.MaxUnacked+limits.MaxDatagramsPerSnapshot:
		return message.ErrFuture
	}

	d.Header = header
	d.ReadBody(r, s.version)
	if header.Absolute {
		return r.Finish()
	}
	acked := s.Acks.sentWith(header.Echo.Seq)
	for slot := range message.ReadRecordList(r) {
		ep := s.epochs.during(slot, header.Snapshot)
		if ep == nil {
			return fmt.Errorf("%w: %d", errEmptySlot, slot)
		}
		newer, older := ep.baselines(header.Snapshot, acked)
		s.staging.readRecord(ep, header.Snapshot, newer, older, ep.farBaseline(header.Snapshot, newer, acked))
	}
	return r.Finish()
}

// ApplyDatagram applies the records of the datagram that was last read, and returns how many there were.
func (s *Source) ApplyDatagram(header message.Header) (records int) {
	mark := header.Mark
	if !header.Absolute {
		s.Acks.noteEcho(header.Echo.Seq)
	}
	s.Acks.add(mark)
	for _, staged := range s.staging.records {
		lanes := s.staging.lanesOf(staged)
		staged.epoch.keepFromDatagram(mark, lanes)
		s.applyRecord(staged.epoch, mark.Snapshot, lanes)
	}
	s.noteSnapshot(mark.Snapshot)
	return len(s.staging.records)
}

// applyRecord gives an entity's datagram channels their states at a snapshot. If a newer record has been applied
// already, the older states are used only for interpolation.
func (s *Source) applyRecord(ep *epoch, at timeline.Snapshot, lanes []uint32) {
	if ep.entity == nil {
		return
	}
	overtaken := at <= ep.appliedAt
	ep.appliedAt = max(ep.appliedAt, at)
	tick := s.world.Clock.TickOf(at)
	display := s.world.Prediction.Display
	state := &s.staging.state
	for _, table := range ep.datagramTables {
		size := table.Channel.Shape.Lanes
		*state = wire.State{Lanes: lanes[:size]}
		lanes = lanes[size:]
		cell := ep.entity.Cell(table.Channel)
		if overtaken {
			display.AddLateSample(cell, tick, state.Lanes)
			continue
		}
		s.replica.receive(cell, state, ep.fields)
		display.AddSample(cell, tick)
		s.world.Taps.Changed(cell, at)
	}
}
