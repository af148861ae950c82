package message

import (
	"errors"
	"iter"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// A message of ordered changes is what the server sends on the stream for one snapshot. The client applies the whole
// message at once. It holds, in this order:
//
//  1. the snapshot, and the players who have joined or left;
//  2. a list of slots, each with an [Op] and what that operation needs;
//  3. a run of RPC frames.

// Op is what a message of ordered changes says about one slot.
type Op uint8

// The operations.
const (
	// OpClose says that the slot's entity has gone, or is out of view.
	OpClose Op = iota
	// OpOpen sends an entity whole, which starts an epoch. An [Opening] follows, and then a list of channels, each with
	// its value: see [ChangesWriter.Channel].
	OpOpen
	// OpUpdate changes the entity that is in the slot. A [StreamChange] follows for each of its stream channels, and
	// then perhaps a record of its datagram channels.
	OpUpdate
	// OpHandOff says that the entity goes on in another zone.
	OpHandOff

	opBits = 2
)

// Opening is what an [OpOpen] says about an entity, apart from its channels.
type Opening struct {
	ID    protocol.ID
	Owner protocol.Peer
	// Prefab is the ID of the prefab that the entity was spawned from, or zero.
	Prefab uint32
	// Teleported says that the entity jumped to this state, and must not be drawn on the way.
	Teleported bool
	// Parent is zero unless the entity has a parent that the client sees. Version 1 does not have it.
	Parent protocol.ID
	// Cause is zero unless the client may have predicted the spawn. In version 1 it is the entity that spawned this
	// one. From version 2 it is the first entity up the chain of causes that is not a predicted spawn itself.
	Cause protocol.ID
	// Path tells apart the spawns that have the same Cause on one tick. It is sent only with a Cause, and is then at
	// least 1. Version 1 does not have it.
	Path uint32
	// Age is how many ticks ago the entity was spawned. It is sent only with a Cause.
	Age protocol.Tick
}

// StreamChange is what an [OpUpdate] says about one stream channel.
type StreamChange uint8

// The changes.
const (
	Unchanged       StreamChange = iota // no value follows
	ChangedFromZero                     // a value follows, as a delta from zero
	ChangedFromLast                     // a value follows, as a delta from the last value on the stream
)

// ChangesWriter writes one connection's messages of ordered changes. Each message is relative to the one before.
type ChangesWriter struct {
	version Version
	// snapshot is the snapshot of the current or last message.
	snapshot timeline.Snapshot
	// peers lists the players as the client knows them.
	peers []protocol.Peer
	// lastID is the last entity ID that was written.
	lastID   protocol.ID
	slots    List
	channels List
}

// ChangesReader reads what a [ChangesWriter] wrote.
type ChangesReader struct {
	version Version
	// snapshot is the snapshot of the current or last message.
	snapshot timeline.Snapshot
	// lastID is the last entity ID that was read.
	lastID protocol.ID
}

// NewChangesWriter returns the writer for the messages that follow a welcome.
func NewChangesWriter(version Version, welcome Welcome) ChangesWriter {
	return ChangesWriter{version: version, snapshot: welcome.Snapshot}
}

// NewChangesReader returns the reader for the messages that follow a welcome.
func NewChangesReader(version Version, welcome Welcome) ChangesReader {
	return ChangesReader{version: version, snapshot: welcome.Snapshot}
}

// Snapshot returns the snapshot of the current or last message.
func (c *ChangesWriter) Snapshot() timeline.Snapshot { return c.snapshot }

// HasSent reports whether the last message was given this very slice of players.
func (c *ChangesWriter) HasSent(peers []protocol.Peer) bool { return sameSlice(c.peers, peers) }

// sameSlice reports whether a and b are the same slice in memory. It need not compare elements, because a roster makes
// a new slice for each change.
func sameSlice(a, b []protocol.Peer) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// Begin starts the message of a snapshot. The players are in rising order, and their slice must never change.
func (c *ChangesWriter) Begin(w *wire.Writer, snapshot timeline.Snapshot, peers []protocol.Peer) {
	w.Count(uint64(snapshot - c.snapshot - 1))
	writeToggledPeers(w, c.peers, peers)
	c.snapshot = snapshot
	c.peers = peers
}

// Begin starts to read a message. It returns the message's snapshot, and the players who have joined or left.
func (c *ChangesReader) Begin(r *wire.Reader) (timeline.Snapshot, []protocol.Peer, error) {
	gap := r.Count()
	if gap >= MaxSnapshot-uint64(c.snapshot) {
		return 0, nil, ErrFuture
	}
	c.snapshot += timeline.Snapshot(gap) + 1
	toggled, err := readToggledPeers(r)
	return c.snapshot, toggled, err
}

// writeToggledPeers writes the players who are in exactly one of two sorted lists.
func writeToggledPeers(w *wire.Writer, before, after []protocol.Peer) {
	var last protocol.Peer
	for !sameSlice(before, after) {
		var toggled protocol.Peer
		switch {
		case len(after) == 0 || len(before) > 0 && before[0] < after[0]:
			toggled = before[0]
			before = before[1:]
		case len(before) == 0 || after[0] < before[0]:
			toggled = after[0]
			after = after[1:]
		default:
			before = before[1:]
			after = after[1:]
			continue
		}
		w.Count(uint64(toggled - last))
		last = toggled
	}
	w.Count(0)
}

func readToggledPeers(r *wire.Reader) ([]protocol.Peer, error) {
	var toggled []protocol.Peer
	var peer protocol.Peer
	for gap := r.Count(); gap != 0; gap = r.Count() {
		// At most, every player has left and as many have joined.
		if len(toggled) == 2*protocol.MaxPeers {
			return nil, errors.New("it names too many peers")
		}
		peer += protocol.Peer(gap)
		toggled = append(toggled, peer)
	}
	return toggled, nil
}

// Slot starts what the message says about a slot. Slots must come in rising order.
func (c *ChangesWriter) Slot(w *wire.Writer, slot int, op Op) {
	c.slots.Add(w, slot)
	w.Bits(uint64(op), opBits)
}

// EndSlots ends the list of slots. A run of frames must follow: see [WriteFrames].
func (c *ChangesWriter) EndSlots(w *wire.Writer) { c.slots.End(w) }

// Slots visits the slots of the message. The loop must read what follows each operation.
func (*ChangesReader) Slots(r *wire.Reader) iter.Seq2[int, Op] {
	return func(yield func(int, Op) bool) {
		for slot := range ReadList(r, limits.MaxVisible) {
			if !yield(slot, Op(r.Take(opBits))) {
				return
			}
		}
	}
}

// Opening writes the first part of an [OpOpen].
func (c *ChangesWriter) Opening(w *wire.Writer, o Opening) {
	w.Int(int64(o.ID - c.lastID))
	c.lastID = o.ID
	w.Count(uint64(o.Owner))
	w.Bool(o.Prefab != 0)
	if o.Prefab != 0 {
		w.Bits(uint64(o.Prefab), 32)
	}
	w.Bool(o.Teleported)
	writeParent(w, c.version, o.ID, o.Parent)
	w.Bool(o.Cause != 0)
	if o.Cause == 0 {
		return
	}
	w.Count(uint64(o.Cause))
	w.Count(uint64(o.Age))
	if c.version >= Version2 {
		w.Count(uint64(o.Path - 1))
	}
}

// Opening reads the first part of an [OpOpen]. Read the channels that follow with [ReadList].
func (c *ChangesReader) Opening(r *wire.Reader) Opening {
	c.lastID += protocol.ID(r.Int())
	o := Opening{ID: c.lastID, Owner: protocol.Peer(r.Count())}
	if r.Bool() {
		o.Prefab = uint32(r.Take(32))
	}
	o.Teleported = r.Bool()
	o.Parent = readParent(r, c.version, o.ID)
	if !r.Bool() {
		return o
	}
	o.Cause = protocol.ID(r.Count())
	o.Age = protocol.Tick(r.Count())
	if c.version >= Version2 {
		o.Path = uint32(r.Count()) + 1
	}
	return o
}

func writeParent(w *wire.Writer, version Version, child, parent protocol.ID) {
	if version == Version1 {
		return
	}
	w.Bool(parent != 0)
	if parent != 0 {
		w.Int(int64(parent - child))
	}
}

func readParent(r *wire.Reader, version Version, child protocol.ID) protocol.ID {
	if version == Version1 || !r.Bool() {
		return 0
	}
	return child + protocol.ID(r.Int())
}

// Channel names the next channel of an [OpOpen]. The channel's value must follow, as a delta from zero. If the channel
// has blobs, version 2 also allows a delta from the value that the same slot had. Set fromLast for that.
func (c *ChangesWriter) Channel(w *wire.Writer, number int, hasBlobs, fromLast bool) {
	c.channels.Add(w, number)
	if hasBlobs && c.version >= Version2 {
		w.Bool(fromLast)
	}
}

// ChannelIsFromLast reads what follows the number of a channel in an [OpOpen].
func (c *ChangesReader) ChannelIsFromLast(r *wire.Reader, hasBlobs bool) bool {
	return hasBlobs && c.version >= Version2 && r.Bool()
}

// EndChannels ends an [OpOpen].
func (c *ChangesWriter) EndChannels(w *wire.Writer) { c.channels.End(w) }

// StreamChange starts the next stream channel of an [OpUpdate].
func (*ChangesWriter) StreamChange(w *wire.Writer, change StreamChange) {
	w.Bool(change != Unchanged)
	if change != Unchanged {
		w.Bool(change == ChangedFromLast)
	}
}

// StreamChange starts to read the next stream channel of an [OpUpdate].
func (*ChangesReader) StreamChange(r *wire.Reader) StreamChange {
	if !r.Bool() {
		return Unchanged
	}
	if r.Bool() {
		return ChangedFromLast
	}
	return ChangedFromZero
}

// HasRecord follows the stream channels of an [OpUpdate], and says whether a record comes next.
func (*ChangesWriter) HasRecord(w *wire.Writer, has bool) { w.Bool(has) }

// HasRecord reports whether an [OpUpdate] ends with a record.
func (*ChangesReader) HasRecord(r *wire.Reader) bool { return r.Bool() }
