package replica

import (
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

// maxUnfinished is how many predicted states may be arriving at once. A state that a few later ones have overtaken is
// too old to be worth waiting for.
const maxUnfinished = 4

// pieceJoiner joins the pieces of predicted states, which may arrive in any order.
type pieceJoiner struct {
	// states holds the states that are arriving, indexed by snapshot.
	states [maxUnfinished]unfinishedState
}

type unfinishedState struct {
	at timeline.Snapshot
	// count is how many pieces the state has.
	count int
	// missing has bit i set until piece i has arrived.
	missing uint64
	// bytes has room for every piece, and ends where the last piece does once that has arrived.
	bytes []byte
}

// add takes one piece of the state of a snapshot. It returns the state's bytes once they have all arrived. They are
// valid until the next call.
func (j *pieceJoiner) add(at timeline.Snapshot, piece message.PredictedPiece) (state []byte, isWhole bool) {
	if piece.Count == 1 {
		return piece.Bytes, true
	}
	s := &j.states[at%maxUnfinished]
	if at > s.at {
		size := piece.Count * message.MaxPredictedBytes
		bytes := append(s.bytes[:0], make([]byte, size)...)
		*s = unfinishedState{at: at, count: piece.Count, missing: 1<<piece.Count - 1, bytes: bytes}
	}
	if at != s.at || piece.Count != s.count || s.missing>>piece.Index&1 == 0 {
		return nil, false
	}

	start := piece.Index * message.MaxPredictedBytes
	copy(s.bytes[start:], piece.Bytes)
	if piece.Index == piece.Count-1 {
		s.bytes = s.bytes[:start+len(piece.Bytes)]
	}
	s.missing &^= 1 << piece.Index
	return s.bytes, s.missing == 0
}
