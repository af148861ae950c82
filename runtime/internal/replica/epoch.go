package replica

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// recordRingSize is how many snapshots of records an epoch keeps. A datagram may arrive [limits.History] snapshots
// late, and its baselines may be another [limits.History] snapshots older.
const recordRingSize = 2 * limits.History

// epoch is one entity's stay in one slot. It begins with a message that sends the entity whole, and ends with the
// message that closes the slot or sends an entity whole again. Throughout an epoch the entity has the same channels and
// the same owner.
type epoch struct {
	slot int
	id   protocol.ID
	// entity is nil once the epoch has ended, or once another server has taken the entity over.
	entity *entity.Entity
	// fields says whether the client is sent the owner fields.
	fields   wire.View
	openedAt timeline.Snapshot
	// endedAt is zero until the epoch has ended.
	endedAt timeline.Snapshot
	// earlier is the slot's previous epoch, for as long as a late datagram may belong to it.
	earlier *epoch

	// streamTables lists the entity's stream channels.
	streamTables []*entity.Table
	// detachedStates holds the state of each of streamTables after another server has taken the entity over. This
	// server goes on sending deltas from those states until it closes the slot.
	detachedStates []wire.State

	// datagramTables lists the entity's datagram channels. In a record, their lanes lie end to end.
	datagramTables []*entity.Table
	// usesFar says that one of those channels has smooth fields.
	usesFar bool
	// opening is the state of the datagram channels in the message that sent the entity whole.
	opening record
	// streamed holds the last two records that came on the stream, newer first. The opening field's record counts as
	// one.
	streamed [2]record
	// ring holds the records that came in datagrams, indexed by snapshot. It is nil until the first one comes.
	ring []record
	// appliedAt is the newest snapshot whose record has been applied.
	appliedAt timeline.Snapshot
}

// record is the state of all an entity's datagram channels at one snapshot.
type record struct {
	// at is zero if there is no record.
	at timeline.Snapshot
	// seq is the number of the datagram that carried the record, or zero if the stream did.
	seq   uint64
	lanes []uint32
}

// set copies the lanes into the record's own memory.
func (r *record) set(at timeline.Snapshot, seq uint64, lanes []uint32) {
	*r = record{at: at, seq: seq, lanes: append(r.lanes[:0], lanes...)}
}

// lanesFrom returns the record's lanes from an offset on, or nil if there is no record.
func (r *record) lanesFrom(offset int) []uint32 {
	if r == nil {
		return nil
	}
	return r.lanes[offset:]
}

// asBaselineFor returns the record if it can be a baseline for a record of snapshot now. Otherwise it returns nil.
func (r *record) asBaselineFor(now timeline.Snapshot) *record {
	if r.at == 0 || r.at >= now || now-r.at >= limits.History {
		return nil
	}
	return r
}

// recordLanes returns the number of lanes in each of the epoch's records.
func (ep *epoch) recordLanes() int { return len(ep.opening.lanes) }

// streamState returns the last state that this server sent of ep.streamTables[i].
func (ep *epoch) streamState(i int) *wire.State {
	if ep.entity == nil {
		return &ep.detachedStates[i]
	}
	return &ep.entity.Cell(ep.streamTables[i].Channel).State
}

// detach unlinks the epoch from its entity. It copies the states of the stream channels, because this server's later
// messages may hold deltas from those states.
func (ep *epoch) detach() {
	ep.detachedStates = make([]wire.State, len(ep.streamTables))
	for i := range ep.detachedStates {
		ep.detachedStates[i].Set(ep.streamState(i))
	}
	ep.entity = nil
}

// baselines returns the baselines of a record in a datagram of snapshot now. It applies the same rule as the server.
// The baselines are the two newest records among the datagrams in acked, which the server knew to have arrived. If
// there is no such record, the baseline is ep.opening.
func (ep *epoch) baselines(now timeline.Snapshot, acked message.Received) (newer, older *record) {
	for at := now - 1; ep.ring != nil && at > ep.openedAt && now-at < limits.History; at-- {
		r := &ep.ring[at%recordRingSize]
		if r.at != at || !acked.Has(r.seq) {
			continue
		}
		if newer != nil {
			return newer, r
		}
		newer = r
	}
	if newer == nil {
		newer = ep.opening.asBaselineFor(now)
	}
	return newer, nil
}

// farBaseline returns the far baseline of a record in a datagram of snapshot now, or nil: see [message.Baselines].
func (ep *epoch) farBaseline(now timeline.Snapshot, newer *record, acked message.Received) *record {
	if !ep.usesFar || newer == nil || newer.at <= ep.openedAt+limits.FarSpan {
		return nil
	}
	for at := newer.at - limits.FarSpan; at > ep.openedAt && now-at < limits.History; at-- {
		if r := &ep.ring[at%recordRingSize]; r.at == at && acked.Has(r.seq) {
			return r
		}
	}
	return nil
}

// keepFromDatagram keeps a record as a possible baseline.
func (ep *epoch) keepFromDatagram(from message.Mark, lanes []uint32) {
	if ep.ring == nil {
		size := ep.recordLanes()
		memory := make([]uint32, recordRingSize*size)
		ep.ring = make([]record, recordRingSize)
		for i := range ep.ring {
			ep.ring[i].lanes = memory[i*size:][:0:size]
		}
	}
	ep.ring[from.Snapshot%recordRingSize].set(from.Snapshot, from.Seq, lanes)
}

// keepFromStream keeps a record as the next baseline on the stream.
func (ep *epoch) keepFromStream(at timeline.Snapshot, lanes []uint32) {
	ep.streamed[0], ep.streamed[1] = ep.streamed[1], ep.streamed[0]
	ep.streamed[0].set(at, 0, lanes)
}
