package session

import "github.com/netgen-go/netgen/runtime/world"

// stateReceiver reassembles the migration states that the host sends to a successor, and keeps the latest one.
type stateReceiver struct {
	// encoded is the latest migration state that has arrived in full, or nil if none has.
	encoded []byte
	// version is the version of the state in the encoded field.
	version stateVersion
	// partial holds the pieces of the next state that have arrived so far.
	partial []byte
}

func (r *stateReceiver) hasState() bool { return r.encoded != nil }

// receive handles one piece of a migration state.
func (r *stateReceiver) receive(_ world.Call, message succession) (kept, error) {
	if message.First {
		r.partial = nil
	}
	if len(r.partial)+len(message.Piece) > maxStateBytes {
		return kept{}, world.Refuse("the state is too large")
	}
	r.partial = append(r.partial, message.Piece...)

	if message.Last {
		r.encoded = r.partial
		r.version = decodeStateVersion(r.encoded)
		r.partial = nil
	}
	return kept{}, nil
}
