package recording

import (
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// op is the kind of an event. Its values are stored in files.
type op uint8

const (
	// opEnd ends a chunk's list of events.
	opEnd op = iota
	// opPeers says that players have joined or left.
	opPeers
	// opOpen gives an entity's owner and all of its channels. It occurs when the entity comes into view, and again
	// when the owner, the parent or the set of channels changes.
	opOpen
	// opChange gives a new value for one channel of an entity.
	opChange
	// opClose says that an entity has despawned or left the client's view.
	opClose
	// opRPC holds one RPC frame: a call, a reply, or an entry of a retained log.
	opRPC
)

// event is one thing that the recorded client received. Its op determines which of the other fields are used.
type event struct {
	op op
	// id is the entity that the event is about.
	id protocol.ID
	// peers lists the players in an opPeers event. A listed player leaves if already present, and otherwise joins.
	peers []protocol.Peer
	// values holds every channel of the entity in an opOpen event, and the one changed channel in an opChange event.
	values []value
	// owner is the entity's owner in an opOpen event.
	owner protocol.Peer
	// prefab identifies the entity's prefab in an opOpen event. It is 0 if the entity has no prefab.
	prefab uint32
	// parent is the entity's parent in an opOpen event, or 0.
	parent protocol.ID
	// teleported is true in an opOpen event if the entity must not be interpolated from its previous values.
	teleported bool
	// unchanged is true if an opChange event that was read from a file leaves the value as it was.
	unchanged bool
	// rpc is the content of an opRPC event.
	rpc rpcFrame
}

// rpcFrame is a recorded call, reply or entry of a retained log.
type rpcFrame struct {
	kind message.Kind
	// method is the RPC's index in the file's header.
	method int
	// baseMethod is the header index of the RPC type that holds a retained log's base (the state that its events start
	// from), or 0 if that type is unknown.
	baseMethod int
	// isRequest is true if the frame had a serial number, as a call that expects a reply does.
	isRequest bool
	// payload is the encoded value, as the client received it.
	payload []byte
}

// isLogEntry reports whether the frame is the base or an event of a retained log.
func (f *rpcFrame) isLogEntry() bool {
	return f.kind == message.LogBase || f.kind == message.LogEvent
}

// value is one entity's value of one channel.
type value struct {
	// channel is the channel's index in the file's header.
	channel int
	state   wire.State
	// isSharedZero is true if state points into the memory of a [zeroStates], and so must not be modified.
	isSharedZero bool
	// blobBytes is the total size of the state's blobs. It is set only for a value that was read from a file.
	blobBytes int64
}

// openEventOf returns the opOpen event for an entity.
func openEventOf(e hooks.EntityState, teleported bool) event {
	open := event{op: opOpen, id: e.ID, owner: e.Owner, prefab: e.Prefab, parent: e.Parent, teleported: teleported}
	for _, c := range e.Channels {
		open.values = append(open.values, value{channel: c.Channel, state: c.State})
	}
	return open
}
