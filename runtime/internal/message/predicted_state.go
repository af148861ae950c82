package message

import (
	"iter"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// A client's predicted state is the exact value of every reconcile channel of the entities that it predicts, together
// with the relayed commands of those entities.
//
// From version 2 a state is sent as changes from its baseline, which is an earlier state that the client has whole.
// The changes are a [PredictedHeader] and then a list of slots, each with a [PredictedOp] and what that operation
// needs. A state that has no bytes at all is empty, and has no baseline.

// MaxPredictedBytes is the most bytes of predicted state in one datagram. It leaves room for the header.
const MaxPredictedBytes = 1000

// PredictedEntity introduces one entity of a predicted state.
type PredictedEntity struct {
	ID protocol.ID
	// Own says that the client owns the entity.
	Own bool
	// Teleported says that the entity has lately jumped. The stream says so too, but this datagram may arrive first.
	Teleported bool
	// TeleportAge is how many snapshots ago the entity jumped. It is sent only if Teleported is set.
	TeleportAge timeline.Snapshot
	// Parent is as in [Opening]. Version 1 does not have it.
	Parent protocol.ID
}

// Fields returns which fields the entity's values have.
func (e PredictedEntity) Fields() wire.View {
	if e.Own {
		return wire.Whole
	}
	return wire.Whole.Public()
}

// Write writes the entity. A list of its channels must follow.
func (e PredictedEntity) Write(w *wire.Writer, version Version) {
	w.Count(uint64(e.ID))
	w.Bool(e.Own)
	w.Bool(e.Teleported)
	if e.Teleported {
		w.Count(uint64(e.TeleportAge))
	}
	writeParent(w, version, e.ID, e.Parent)
}

// ReadPredictedEntity reads what [PredictedEntity.Write] wrote.
func ReadPredictedEntity(r *wire.Reader, version Version) PredictedEntity {
	e := PredictedEntity{ID: protocol.ID(r.Count()), Own: r.Bool(), Teleported: r.Bool()}
	if e.Teleported {
		e.TeleportAge = timeline.Snapshot(r.Below(limits.History))
	}
	e.Parent = readParent(r, version, e.ID)
	return e
}

// PredictedHeader starts the changes to a predicted state.
type PredictedHeader struct {
	// BaselineAge is how many snapshots older the baseline is. Zero means that the changes are from an empty state.
	BaselineAge timeline.Snapshot
	// LeftOut is the number of entities that the client would predict if the state had room for them.
	LeftOut int
}

// Write writes the header.
func (h PredictedHeader) Write(w *wire.Writer) {
	w.Count(uint64(h.BaselineAge))
	w.Count(uint64(h.LeftOut))
}

// ReadPredictedHeader reads what [PredictedHeader.Write] wrote, or nothing if the state has no bytes.
func ReadPredictedHeader(r *wire.Reader) PredictedHeader {
	if r.Remaining() == 0 {
		return PredictedHeader{}
	}
	return PredictedHeader{
		BaselineAge: timeline.Snapshot(r.Below(limits.History)),
		LeftOut:     r.Below(limits.MaxVisible + 1),
	}
}

// PredictedOp is what the changes to a predicted state say about one slot. A slot that they do not name is as it is in
// the baseline.
type PredictedOp uint8

// The operations.
const (
	// PredictedChange changes the entity that the baseline has in the slot. Each of the entity's channels follows, as
	// in a record.
	PredictedChange PredictedOp = iota
	// PredictedPut puts an entity in the slot, in place of any other. A [PredictedEntity] follows, and then a list of
	// channels, each with its value as a delta from zero.
	PredictedPut
	// PredictedRemove empties the slot, if the baseline has an entity there.
	PredictedRemove
)

// PredictedSlots writes the list of slots in the changes to a predicted state. The zero PredictedSlots is at the start
// of the list.
type PredictedSlots struct {
	// next is one more than the last slot that was written.
	next int
}

// Add starts what the changes say about a slot. Slots must come in rising order.
func (l *PredictedSlots) Add(w *wire.Writer, slot int, op PredictedOp) {
	w.Count(uint64(slot - l.next))
	l.next = slot + 1
	w.Bool(op != PredictedChange)
	if op != PredictedChange {
		w.Bool(op == PredictedRemove)
	}
}

// ReadPredictedSlots visits what [PredictedSlots] wrote. The loop must read what follows each operation.
func ReadPredictedSlots(r *wire.Reader) iter.Seq2[int, PredictedOp] {
	return func(yield func(int, PredictedOp) bool) {
		for slot := range ReadRecordList(r) {
			op := PredictedChange
			if r.Bool() {
				op = PredictedPut + PredictedOp(r.Take(1))
			}
			if slot >= limits.MaxVisible {
				r.Fail(wire.ErrRange)
			}
			if r.Err() != nil || !yield(slot, op) {
				return
			}
		}
	}
}

// PredictedPiece is the part of a predicted state that one datagram carries.
type PredictedPiece struct {
	// Count is how many pieces the state has. It is zero if the datagram has no piece.
	Count int
	// Index is the piece's place among them.
	Index int
	// Bytes is the piece itself. The pieces, joined in order, are the state. Each but the last has
	// [MaxPredictedBytes] bytes.
	Bytes []byte
	// Unchanged says that the state is the same as the newest one that the client has, and so has no Bytes.
	Unchanged bool
}

// CutPredictedPiece returns one piece of a state. If the state has no such piece, the result's Count is zero.
func CutPredictedPiece(state []byte, index int) PredictedPiece {
	count := max((len(state)+MaxPredictedBytes-1)/MaxPredictedBytes, 1)
	if index >= count {
		return PredictedPiece{}
	}
	rest := state[index*MaxPredictedBytes:]
	return PredictedPiece{Count: count, Index: index, Bytes: rest[:min(len(rest), MaxPredictedBytes)]}
}

// These codes say what a datagram has of the predicted state.
const (
	stateAbsent = iota
	stateUnchanged
	stateWhole
	// stateInPieces is sent only from version 2.
	stateInPieces

	stateCodeBits = 2
)

func (p PredictedPiece) write(w *wire.Writer) {
	switch {
	case p.Count == 0:
		w.Bits(stateAbsent, stateCodeBits)
	case p.Unchanged:
		w.Bits(stateUnchanged, stateCodeBits)
	case p.Count == 1:
		w.Bits(stateWhole, stateCodeBits)
	default:
		w.Bits(stateInPieces, stateCodeBits)
		w.Count(uint64(p.Count - 2))
		w.Count(uint64(p.Index))
	}
	if p.Count > 0 && !p.Unchanged {
		writeSized(w, p.Bytes)
	}
}

func readPredictedPiece(r *wire.Reader, version Version) (p PredictedPiece) {
	switch code := r.Take(stateCodeBits); {
	case code == stateInPieces && version >= Version2:
		p.Count = 2 + r.Below(maxPredictedPieces-1)
		p.Index = r.Below(p.Count)
	case code != stateAbsent:
		p = PredictedPiece{Count: 1, Unchanged: code != stateWhole}
	}
	if p.Count > 0 && !p.Unchanged {
		p.Bytes = readSized(r)
	}
	isShort := p.Index < p.Count-1 && len(p.Bytes) < MaxPredictedBytes
	if isShort || len(p.Bytes) > MaxPredictedBytes {
		r.Fail(wire.ErrMalformed)
	}
	return p
}

// maxPredictedPieces is the most pieces of one state. Each piece is in a datagram of its own.
const maxPredictedPieces = limits.MaxDatagramsPerSnapshot

// MaxPredictedChanges is the most bytes that the changes to a predicted state may have.
const MaxPredictedChanges = maxPredictedPieces * MaxPredictedBytes
