package recording

import (
	"slices"

	"github.com/netgen-go/netgen/internal/edit"
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// eventCodec writes and reads the events in a chunk's body. In this file, each method that writes is followed by the
// matching method that reads.
type eventCodec struct {
	// channels describes each channel, by its index in the file's header.
	channels []channelCodec
	// rpcCount is the number of RPCs in the file's header. Only reading uses it.
	rpcCount int
	// maxWords is the limit on world.words. Only reading enforces it.
	maxWords int64

	// version is the format of the file. Only reading uses it.
	version byte
	// editCredit is how many more bytes of blobs may be made from edits: see editBytesPerByte.
	editCredit int64

	// world holds the values that changes are encoded against.
	world worldState
	// lastID is the entity of the previous event in this chunk. An event stores its entity as a difference from lastID.
	lastID protocol.ID
	zeros  zeroStates
	// The remaining fields are scratch memory for edits.
	editCache   edit.Cache
	editEncoder edit.Encoder
	editDecoder edit.Decoder
}

// channelCodec says how the values of one recorded channel are encoded.
type channelCodec struct {
	shape *wire.Shape
	// view selects the fields of shape that the recording has. An older recording lacks fields that were added later.
	view wire.View
}

// zeroStates provides the zero state of any shape from one shared block of memory.
type zeroStates struct {
	// memory is at least as long as the longest zero state that has been requested.
	memory wire.State
}

// of returns a shape's zero state, which the caller must not modify.
func (z *zeroStates) of(shape *wire.Shape) wire.State {
	if len(z.memory.Lanes) < shape.Lanes {
		z.memory.Lanes = make([]uint32, 2*shape.Lanes)
	}
	if len(z.memory.Blobs) < shape.Blobs {
		z.memory.Blobs = make([][]byte, 2*shape.Blobs)
	}
	return wire.State{Lanes: z.memory.Lanes[:shape.Lanes], Blobs: z.memory.Blobs[:shape.Blobs]}
}

// writeWorld writes the events that rebuild the whole world, as a start or keyframe chunk holds them.
func (c *eventCodec) writeWorld(w *wire.Writer) {
	c.lastID = 0
	for _, e := range c.world.asEvents() {
		c.writeEvent(w, &e)
	}
	w.Count(uint64(opEnd))
}

// writeTick writes the events of a tick chunk, and applies them to the world.
func (c *eventCodec) writeTick(w *wire.Writer, events []event) {
	c.lastID = 0
	for i := range events {
		e := &events[i]
		if e.op == opChange && c.world.valueOf(e.id, e.values[0].channel) == nil {
			// The entity was closed, or lost this channel, before the change could be written.
			continue
		}
		c.writeEvent(w, e)
		c.world.apply(e)
	}
	w.Count(uint64(opEnd))
}

// readAll reads a chunk's events and applies them to the world. It calls the visit function with each event just before
// applying that event. After an error, the world must be reset before it is used again.
func (c *eventCodec) readAll(r *wire.Reader, visit func(*event) error) error {
	c.lastID = 0
	for {
		e := c.readEvent(r)
		if e.op == opEnd || r.Err() != nil {
			return r.Finish()
		}
		if err := visit(&e); err != nil {
			return err
		}
		c.world.apply(&e)
		if len(c.world.entities) > limits.MaxVisible || len(c.world.peers) > protocol.MaxPeers {
			return tooLarge("its world has over %d entities or %d players", limits.MaxVisible, protocol.MaxPeers)
		}
	}
}

// writeEvent writes one event, without applying it to the world.
func (c *eventCodec) writeEvent(w *wire.Writer, e *event) {
	w.Count(uint64(e.op))
	if e.op == opPeers {
		writePeers(w, e.peers)
		return
	}

	w.Int(int64(e.id - c.lastID))
	c.lastID = e.id
	switch e.op {
	case opOpen:
		c.writeOpen(w, e)
	case opChange:
		c.writeChange(w, e)
	case opRPC:
		c.writeRPC(w, &e.rpc)
	}
}

func (c *eventCodec) readEvent(r *wire.Reader) event {
	e := event{op: op(r.Below(int(opRPC) + 1))}
	if e.op == opEnd {
		return e
	}
	if e.op == opPeers {
		e.peers = readPeers(r)
		return e
	}

	c.lastID += protocol.ID(r.Int())
	e.id = c.lastID
	switch e.op {
	case opOpen:
		c.readOpen(r, &e)
	case opChange:
		c.readChange(r, &e)
	case opRPC:
		c.readRPC(r, &e.rpc)
	}
	return e
}

func writePeers(w *wire.Writer, peers []protocol.Peer) {
	w.Count(uint64(len(peers)))
	for _, peer := range peers {
		w.Count(uint64(peer))
	}
}

func readPeers(r *wire.Reader) []protocol.Peer {
	var peers []protocol.Peer
	// At most, every player leaves and as many new players join.
	count := r.Below(2*protocol.MaxPeers + 1)
	for len(peers) < count && r.Err() == nil {
		peer := r.Within(int64(r.Count()), 1, 1<<62, "peer", wire.ErrRange)
		peers = append(peers, protocol.Peer(peer))
	}
	return peers
}

// writeOpen writes an entity's owner, prefab, parent and channels. Each channel's index is written as the gap from the
// previous index, and a gap of 0 ends the list. Each value is a delta from zero.
func (c *eventCodec) writeOpen(w *wire.Writer, e *event) {
	w.Count(uint64(e.owner))
	w.Count(uint64(e.prefab))
	w.Bool(e.teleported)
	w.Count(uint64(e.parent))

	previous := -1
	for _, v := range e.values {
		w.Count(uint64(v.channel - previous))
		previous = v.channel
		zero := c.zeros.of(c.channels[v.channel].shape)
		c.writeValue(w, v, &zero)
	}
	w.Count(0)
}

func (c *eventCodec) readOpen(r *wire.Reader, e *event) {
	e.owner = protocol.Peer(r.Count())
	e.prefab = uint32(r.Count())
	e.teleported = r.Bool()
	if c.version > 1 {
		e.parent = protocol.ID(r.Count())
	}

	// The new values replace any that the entity already has, so the old values do not count towards the limit.
	words := c.world.words
	if existing := c.world.entities[e.id]; existing != nil {
		words -= c.world.wordsOf(existing.values...)
	}

	end := len(c.channels)
	for channel := r.Next(-1, end); channel < end && r.Err() == nil; channel = r.Next(channel, end) {
		if len(e.values) == limits.MaxEntityChannels {
			r.Fail(tooLarge("an entity has over %d channels", limits.MaxEntityChannels))
			return
		}
		v := value{channel: channel, state: c.zeros.of(c.channels[channel].shape), isSharedZero: true}
		c.readValue(r, &v, words)
		e.values = append(e.values, v)
		words += c.world.wordsOf(v)
	}
}

func (c *eventCodec) writeChange(w *wire.Writer, e *event) {
	v := e.values[0]
	w.Count(uint64(v.channel))
	c.writeValue(w, v, &c.world.valueOf(e.id, v.channel).state)
}

func (c *eventCodec) readChange(r *wire.Reader, e *event) {
	previous := c.world.valueOf(e.id, r.Below(len(c.channels)))
	if previous == nil {
		r.Fail(wire.ErrMalformed)
		return
	}
	v := *previous
	changed := c.readValue(r, &v, c.world.words-c.world.wordsOf(v))
	e.unchanged = !changed
	e.values = []value{v}
}

// writeValue writes one bit that says whether v differs from previous, and then the delta if it does.
func (c *eventCodec) writeValue(w *wire.Writer, v value, previous *wire.State) {
	changed := !v.state.Equal(previous)
	w.Bool(changed)
	if !changed {
		return
	}
	channel := c.channels[v.channel]
	baseline := previous.Alone()
	w.Reserve(channel.shape.MaxBits)
	room := c.editRoom()
	c.editEncoder.Cache = &c.editCache
	c.editEncoder.Room = room
	w.EncodeBlobsWith(&c.editEncoder)
	channel.shape.Encode(w, &v.state, &baseline, channel.view)
	c.editCredit -= int64(room - c.editEncoder.Room)
	c.editCache.Clear()
}

// editRoom returns how many bytes of blobs the next value may make from edits.
func (c *eventCodec) editRoom() int { return int(min(c.editCredit, limits.MaxEditedBytes)) }

// readValue applies a delta to v in place, so that the work depends on the size of the delta and not on the size of
// the value. otherWords is how much the world's other values count towards maxWords.
func (c *eventCodec) readValue(r *wire.Reader, v *value, otherWords int64) (changed bool) {
	wasSharedZero := v.isSharedZero
	changed = r.Bool()
	v.isSharedZero = wasSharedZero && !changed
	if otherWords+c.world.wordsOf(*v) > c.maxWords {
		const wordsPerMiB = 1 << 18
		mebibytes := c.maxWords / wordsPerMiB
		r.Fail(tooLarge("its world has over %d MiB of values, which is the limit for a file of its size", mebibytes))
		return false
	}
	if !changed {
		return false
	}

	channel := c.channels[v.channel]
	if wasSharedZero {
		v.state = channel.shape.NewState()
	}
	baseline := v.state.Alone()
	room := c.editRoom()
	c.editDecoder = edit.Decoder{Room: room, MaxBlob: room}
	if c.version > 1 {
		r.DecodeBlobsWith(&c.editDecoder)
	}
	channel.shape.Decode(r, &v.state, &baseline, channel.view)
	c.editCredit -= int64(room - c.editDecoder.Room)
	v.blobBytes = 0
	for _, blob := range v.state.Blobs {
		v.blobBytes += int64(len(blob))
	}
	return true
}

func (*eventCodec) writeRPC(w *wire.Writer, f *rpcFrame) {
	w.Count(uint64(f.kind))
	w.Count(uint64(f.method))
	w.Count(uint64(f.baseMethod))
	w.Bool(f.isRequest)
	w.Count(uint64(len(f.payload)))
	w.Raw(f.payload)
}

func (c *eventCodec) readRPC(r *wire.Reader, f *rpcFrame) {
	f.kind = message.Kind(r.Below(int(message.LogEvent) + 1))
	f.method = r.Below(c.rpcCount)
	f.baseMethod = r.Below(c.rpcCount)
	f.isRequest = r.Bool()
	f.payload = slices.Clone(r.Raw(r.Count()))
}
