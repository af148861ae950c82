package recording

import (
	"maps"
	"math"
	"slices"

	"github.com/netgen-go/netgen/internal/edit"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// playbackEncoder turns recorded events into the messages that a server of the client's own build would send.
// It sends everything on the stream, and uses no datagrams.
type playbackEncoder struct {
	// world is the playback client's world, which supplies this build's channels and RPCs.
	world hooks.World
	// channels describes this build's channels.
	channels []hooks.Channel
	// terms maps the recording's numbers for channels and RPCs to this build's.
	terms message.Terms
	// reader supplies the recorded world and the current snapshot.
	reader *tickReader

	conn   *playbackConn
	outbox message.Outbox
	writer message.ChangesWriter
	values message.ValueCoder
	// slots has an entry for each entity that the client currently has.
	slots map[protocol.ID]*slot
	// freeSlots lists the slot numbers that closed entities have released.
	freeSlots []int
	// lastSerial is the serial number of the most recent request that was sent to the client.
	lastSerial uint64

	// changes holds what has happened to each entity since the previous message.
	changes map[protocol.ID]*entityChange
	// rpcs holds the opRPC events for the next message.
	rpcs []event
}

// slot is what the encoder remembers about an entity that the client currently has.
type slot struct {
	// number stands for the entity in stream messages.
	number int
	// baselines holds the last two records that were sent for the entity, newer first.
	baselines [2]record
}

// record holds one entity's values at one snapshot, for the channels that a real server sends in datagrams.
type record struct {
	// snapshot is 0 if no such record has been sent.
	snapshot timeline.Snapshot
	values   []value
}

// entityChange summarises the events about one entity that go into one message.
type entityChange struct {
	// opened is true if the entity must be sent whole.
	opened bool
	// closed is true if the entity despawned or left the client's view. If the entity then reappears, the client sees a
	// teleport.
	closed bool
	// teleported is true if the client must not interpolate from the entity's previous values.
	teleported bool
	// channels lists the channels whose values changed, by their index in the file's header.
	channels []int
}

// beginConnection replaces p.conn with a new connection, and sends a welcome and the reader's whole world on it.
func (p *playbackEncoder) beginConnection() error {
	now := p.reader.current
	welcome := message.Welcome{
		Peer:          now.localPeer,
		TickRate:      now.tickRate,
		SnapshotTicks: now.ticksPerSnapshot,
		Snapshot:      now.snapshot - 1,
	}
	*p = playbackEncoder{
		world:    p.world,
		channels: p.channels,
		terms:    p.terms,
		reader:   p.reader,
		conn:     &playbackConn{},
		writer:   message.NewChangesWriter(message.NewestVersion, welcome),
		slots:    map[protocol.ID]*slot{},
		changes:  map[protocol.ID]*entityChange{},
	}
	welcome.Write(p.outbox.Begin())
	p.outbox.Flush(&p.conn.unread, math.MaxInt)

	for _, e := range p.reader.world().asEvents() {
		p.add(&e)
	}
	return p.sendMessage()
}

// add includes an event in the next message.
func (p *playbackEncoder) add(e *event) {
	switch e.op {
	case opRPC:
		p.rpcs = append(p.rpcs, *e)
	case opOpen:
		change := p.changeOf(e.id)
		change.opened = true
		change.teleported = change.teleported || e.teleported || change.closed
	case opClose:
		p.changeOf(e.id).closed = true
	case opChange:
		change := p.changeOf(e.id)
		if channel := e.values[0].channel; !slices.Contains(change.channels, channel) {
			change.channels = append(change.channels, channel)
		}
	}
}

// changeOf returns an entity's entry in p.changes, and creates the entry if necessary.
func (p *playbackEncoder) changeOf(id protocol.ID) *entityChange {
	if p.changes[id] == nil {
		p.changes[id] = &entityChange{}
	}
	return p.changes[id]
}

// sendMessage sends one stream message for the events that have been added. The players and the entities' values are
// taken from the reader's world as it stands.
func (p *playbackEncoder) sendMessage() error {
	w := p.outbox.Begin()
	// An encoder with no room sends every blob whole. The message never leaves the process, so its size is no matter.
	w.EncodeBlobsWith(&edit.Encoder{})
	p.writer.Begin(w, p.reader.current.snapshot, p.reader.world().peerList())
	p.writeEntities(w)
	rpcFrames, err := p.translateRPCs()
	message.WriteFrames(w, rpcFrames)
	p.outbox.Flush(&p.conn.unread, math.MaxInt)

	p.rpcs = nil
	// The map is replaced and not cleared. It once held the whole world, and clearing costs as much as its largest
	// size.
	p.changes = map[protocol.ID]*entityChange{}
	return err
}

// writeEntities writes a close, an open or an update for each changed entity, in slot order.
func (p *playbackEncoder) writeEntities(w *wire.Writer) {
	bySlot := p.assignSlots()
	for _, number := range slices.Sorted(maps.Keys(bySlot)) {
		id := bySlot[number]
		recorded := p.reader.world().entities[id]
		switch {
		case recorded == nil:
			p.writer.Slot(w, number, message.OpClose)
			p.freeSlots = append(p.freeSlots, number)
			delete(p.slots, id)
		case p.changes[id].opened:
			p.writer.Slot(w, number, message.OpOpen)
			p.writeOpen(w, recorded)
		default:
			p.writer.Slot(w, number, message.OpUpdate)
			p.writeUpdate(w, recorded)
		}
	}
	p.writer.EndSlots(w)
}

// assignSlots gives a slot to each new entity, and returns the changed entities by slot number. It leaves out an
// entity that was opened and closed again without the client ever seeing it.
func (p *playbackEncoder) assignSlots() map[int]protocol.ID {
	bySlot := map[int]protocol.ID{}
	for _, id := range slices.Sorted(maps.Keys(p.changes)) {
		if p.slots[id] == nil && p.reader.world().entities[id] != nil {
			number := p.takeSlotNumber()
			p.slots[id] = &slot{number: number}
		}
		if s := p.slots[id]; s != nil {
			bySlot[s.number] = id
		}
	}
	return bySlot
}

// takeSlotNumber returns an unused slot number, preferring the one that was released last.
func (p *playbackEncoder) takeSlotNumber() int {
	if len(p.freeSlots) == 0 {
		return len(p.slots)
	}
	last := len(p.freeSlots) - 1
	number := p.freeSlots[last]
	p.freeSlots = p.freeSlots[:last]
	return number
}

// writeOpen writes a whole entity, with each value as a delta from zero.
func (p *playbackEncoder) writeOpen(w *wire.Writer, recorded *event) {
	p.writer.Opening(w, message.Opening{
		ID:         recorded.id,
		Owner:      recorded.owner,
		Prefab:     recorded.prefab,
		Parent:     recorded.parent,
		Teleported: p.changes[recorded.id].teleported,
	})
	for _, v := range recorded.values {
		ch := p.channelOf(v)
		p.writer.Channel(w, ch.Number, ch.WireShape.Blobs > 0, false)
		p.writeFromZero(w, recorded, v)
	}
	p.writer.EndChannels(w)
	p.slots[recorded.id].baselines = [2]record{p.recordOf(recorded)}
}

// writeUpdate writes an entity's changed stream channels, and then its record if any datagram channel has changed.
func (p *playbackEncoder) writeUpdate(w *wire.Writer, recorded *event) {
	needsRecord := false
	for _, v := range recorded.values {
		changed := slices.Contains(p.changes[recorded.id].channels, v.channel)
		switch {
		case !p.channelOf(v).Policy.OnStream():
			needsRecord = needsRecord || changed
		case changed:
			p.writer.StreamChange(w, message.ChangedFromZero)
			p.writeFromZero(w, recorded, v)
		default:
			p.writer.StreamChange(w, message.Unchanged)
		}
	}

	p.writer.HasRecord(w, needsRecord)
	if needsRecord {
		p.writeRecord(w, recorded)
	}
}

// writeRecord writes all of an entity's datagram channels, as deltas from the baselines that the client still has.
func (p *playbackEncoder) writeRecord(w *wire.Writer, recorded *event) {
	s := p.slots[recorded.id]
	current := p.recordOf(recorded)
	newer, older := s.baselines[0], s.baselines[1]
	from := message.Baselines{Newer: newer.snapshot, Older: older.snapshot}.Recent(current.snapshot)

	p.values.BeginRecord(current.snapshot, from, len(current.values) > 1)
	for i, v := range current.values {
		ch := p.channelOf(v)
		newerLanes := ch.Zero.Lanes
		if from.Newer != 0 {
			newerLanes = p.wireStateOf(newer.values[i]).Lanes
		}
		olderLanes := newerLanes
		if from.Older != 0 {
			olderLanes = p.wireStateOf(older.values[i]).Lanes
		}
		p.values.WriteChanged(w, true)
		p.values.SetBaselines(newerLanes, olderLanes)
		p.values.SetFarBaseline(nil)
		p.values.WriteDelta(w, ch.WireShape, p.wireStateOf(v), p.fieldsOf(recorded))
	}
	s.baselines = [2]record{current, newer}
}

// recordOf returns an entity's datagram channels at the current snapshot. It copies the values, because the reader
// changes its own values in place.
func (p *playbackEncoder) recordOf(recorded *event) record {
	r := record{snapshot: p.reader.current.snapshot}
	for _, v := range recorded.values {
		if !p.channelOf(v).Policy.OnStream() {
			state := wire.State{Lanes: slices.Clone(v.state.Lanes)}
			r.values = append(r.values, value{channel: v.channel, state: state})
		}
	}
	return r
}

// writeFromZero writes one of an entity's values as a delta from zero.
func (p *playbackEncoder) writeFromZero(w *wire.Writer, recorded *event, v value) {
	ch := p.channelOf(v)
	p.values.Write(w, ch.WireShape, p.wireStateOf(v), ch.Zero, p.fieldsOf(recorded))
}

// fieldsOf returns which of an entity's fields to send. The owner-only fields are included only if the recorded player
// owns the entity.
func (p *playbackEncoder) fieldsOf(recorded *event) wire.View {
	if recorded.owner == p.reader.current.localPeer {
		return wire.Whole
	}
	return wire.Whole.Public()
}

// channelOf returns this build's channel for a recorded value.
func (p *playbackEncoder) channelOf(v value) *hooks.Channel {
	// The lookup cannot fail, because the reader decodes only the channels that this build has.
	number, _ := p.terms.Channels.Ours(v.channel, len(p.channels))
	return &p.channels[number]
}

// wireStateOf returns a recorded value in the shape that its channel has on the wire. That shape can have extra
// integers (lanes) that say who wrote the value. A recording does not keep those lanes, so they are zero.
func (p *playbackEncoder) wireStateOf(v value) *wire.State {
	state := p.channelOf(v).WireShape.NewState()
	copy(state.Lanes, v.state.Lanes)
	state.Blobs = v.state.Blobs
	return &state
}

// translateRPCs encodes p.rpcs as RPC frames of this build, whose types may have more fields than the recorded ones.
// Replies are left out, because the playback's client did not make the requests that they answer.
func (p *playbackEncoder) translateRPCs() ([]byte, error) {
	var queue message.Queue
	for _, e := range p.rpcs {
		recorded := &e.rpc
		number, known := p.terms.Methods.Ours(recorded.method, p.world.MethodCount())
		isPlayed := recorded.kind == message.Call || recorded.isLogEntry()
		// A frame that carries a retained log's base has the number of the log's event RPC, but its payload has the
		// type of the base RPC.
		payloadType := p.world.Method(number)
		if recorded.kind == message.LogBase {
			payloadType = p.world.Method(payloadType.LogBase)
		}
		if !known || !isPlayed || payloadType.Shape == nil {
			continue
		}
		payload, err := upgradePayload(recorded.payload, payloadType.Shape, p.terms.Methods.View(payloadType.Number))
		if err != nil {
			return nil, err
		}

		header := message.FrameHeader{Kind: recorded.kind, Number: number, About: e.id}
		if recorded.isRequest {
			p.lastSerial++
			header.Serial = p.lastSerial
		}
		queue.Push(header, payload)
	}
	return queue.Bytes(), nil
}

// upgradePayload decodes a payload that has only the fields which the view argument selects, and encodes the payload
// again with every field of the shape.
func upgradePayload(payload []byte, shape *wire.Shape, view wire.View) ([]byte, error) {
	if len(payload) == 0 {
		return nil, nil
	}
	return message.NewTranscoder(shape, view, wire.Whole).Transcode(payload)
}
