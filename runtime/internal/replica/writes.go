package replica

import (
	"bytes"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Writes is the client's side of the channels that it may write. It finds what gameplay has written. When the server
// sends one of those writes back, Writes keeps that value from undoing a later write. The server's side is in package
// entity.
type Writes struct {
	world *core.World
	// tables lists the writable channels.
	tables []*entity.Table
	cells  entity.PerCell[Write]
	// zeroBlobs holds the blobs of each channel's zero value, once they have been needed.
	zeroBlobs map[*entity.Table][][]byte
}

// Write records whether a client has written to one cell, and whether that write has been sent.
type Write struct {
	// Value is the cell's live value as the runtime last set or saw it. If the live value differs, gameplay has written
	// to the cell. Value ends with the server's stamp, whose override counter a write must quote: see
	// [message.StampOverride].
	Value wire.State
	// Unsent says that Value has not been sent.
	Unsent bool
	// MayBeLost says that Value has been sent only in a datagram.
	MayBeLost bool
	// Serial is the serial with which Value was sent.
	Serial uint64

	// Teleport is the latest jump that gameplay has made with a write to the cell.
	Teleport Teleport

	// teleportsSeen is the entity's [predict.Display.Teleports] when the cell was last swept.
	teleportsSeen uint32
	// isOwn says that Value is this client's own write, and not a value from the server.
	isOwn bool
	// lacksOwnerFields says that the server last sent the cell while the entity was someone else's. Value then has
	// nothing for the owner fields, which is not the same as their zero values.
	lacksOwnerFields bool
	// dueAt is the tick from which the channel's interval allows another write to be sent.
	dueAt protocol.Tick
}

// Teleport is a write with which gameplay has made an entity jump. The zero Teleport is no such write.
type Teleport struct {
	// Unsent says that the next write to be sent is the jump.
	Unsent bool
	// Serial is the serial with which the jump was sent.
	Serial uint64
	// SentAt is the uptime at which the jump was sent.
	SentAt time.Duration
}

func newWrites(w *core.World) *Writes {
	writes := &Writes{world: w, zeroBlobs: map[*entity.Table][][]byte{}}
	writes.cells.Reset = writes.reset
	for _, table := range w.Entities.Tables {
		if table.Channel.Writable() {
			writes.tables = append(writes.tables, table)
		}
	}
	return writes
}

func (ws *Writes) reset(write *Write, c *entity.Cell) {
	*write = Write{Value: write.Value, teleportsSeen: ws.world.Prediction.Display.Teleports(c.Entity)}
	write.Value.Set(&c.Table.Zero)
}

// setFromServer sets Value to a state from the server, and forgets any write that was waiting to be sent.
func (write *Write) setFromServer(state *wire.State) {
	write.Value.Set(state)
	write.isOwn = false
	write.Unsent = false
	write.MayBeLost = false
	write.Teleport = Teleport{}
}

// TakeTurn reports whether a write may be sent on a tick, given that the channel's writes must be at least interval
// ticks apart. If so, it starts the next interval.
func (write *Write) TakeTurn(tick, interval protocol.Tick) bool {
	// If dueAt is more than an interval ahead, the client's clock has jumped back.
	if tick < write.dueAt && write.dueAt <= tick+interval {
		return false
	}
	write.dueAt = tick + interval
	return true
}

// Sweep compares each writable cell with its [Write.Value], to find what gameplay has written since the last call.
func (ws *Writes) Sweep() {
	for _, table := range ws.tables {
		for c := range table.Unsorted {
			if c.WritableBy(ws.world.Roster.Local) {
				ws.sweep(c, ws.cells.Of(c))
			}
		}
	}
}

func (ws *Writes) sweep(c *entity.Cell, write *Write) {
	ch := c.Channel
	local := ws.world.Roster.Local
	live, err := c.Pack(&write.Value)
	c.ReportPackFaults(err)
	if err != nil {
		// The server will never have this value, so the client must not keep it.
		_ = ch.Type.Store(c.Value, &write.Value, c.Entity.FieldsFor(local)) // that state has been a live value before
		return
	}

	ws.keepEmptyBlobs(c.Table, live, &write.Value)
	unchanged := ch.SameValue(live, &write.Value)
	if c.Entity.Owner != local || write.lacksOwnerFields {
		unchanged = ch.Type.Shape.SamePublic(live, &write.Value) // only the owner can write the owner fields
	}
	teleports := ws.world.Prediction.Display.Teleports(c.Entity)
	if teleports != write.teleportsSeen && (write.Unsent || !unchanged) {
		write.Teleport.Unsent = true
	}
	write.teleportsSeen = teleports
	if unchanged {
		return
	}
	ws.world.Prediction.Display.NoteLocalWrite(c)
	c.NoteChange(&write.Value)
	copy(ch.Stamp(live), ch.Stamp(&write.Value))
	write.Value.Set(live)
	write.isOwn = true
	write.Unsent = true
}

// keepEmptyBlobs empties each blob of live that holds the field's zero value, if the same blob of known is empty.
// A server sends an empty blob for a field that it has never been able to encode, and the client stores the zero value.
// Packing that zero value gives a blob that is not empty, which would otherwise look like a write by the game.
func (ws *Writes) keepEmptyBlobs(table *entity.Table, live, known *wire.State) {
	for i, blob := range live.Blobs {
		if len(known.Blobs[i]) == 0 && len(blob) > 0 && bytes.Equal(blob, ws.zeroBlobsOf(table)[i]) {
			live.Blobs[i] = nil
		}
	}
}

func (ws *Writes) zeroBlobsOf(table *entity.Table) [][]byte {
	if ws.zeroBlobs[table] == nil {
		valueType := table.Channel.Type
		state := table.Channel.Shape.NewState()
		valueType.Pack(&wire.Packer{}, &state, valueType.New())
		ws.zeroBlobs[table] = state.Blobs
	}
	return ws.zeroBlobs[table]
}

// Waiting visits the cells whose last write has yet to be sent reliably, in order of channel and entity.
func (ws *Writes) Waiting(yield func(*entity.Cell, *Write) bool) {
	for _, table := range ws.tables {
		for c := range table.All {
			write := ws.cells.Lookup(c)
			if write != nil && (write.Unsent || write.MayBeLost) && !yield(c, write) {
				return
			}
		}
	}
}

// Undo puts a cell back to the server's last value, after a write that cannot be sent.
func (ws *Writes) Undo(c *entity.Cell) {
	write := ws.cells.Of(c)
	c.NoteChange(&write.Value)
	write.setFromServer(&c.State)
	c.Load(c.Entity.FieldsFor(ws.world.Roster.Local))
}

// Resend has the client's own writes to an entity's channels sent again. The zone that the writes first went to may
// have handed the entity off before they arrived.
func (ws *Writes) Resend(e *entity.Entity) {
	for _, c := range e.Cells {
		if write := ws.cells.Lookup(c); write != nil && write.isOwn {
			write.Unsent = true
		}
	}
}

// receive takes the server's state for a writable cell.
func (ws *Writes) receive(c *entity.Cell, state *wire.State, fields wire.View) {
	write := ws.cells.Of(c)
	if !c.Fresh() && c.WritableBy(ws.world.Roster.Local) {
		ws.sweep(c, write) // a handler or a watcher may have written since the last sweep
	}
	write.lacksOwnerFields = c.Entity.Owner != ws.world.Roster.Local
	if ws.isEcho(c, write, state) {
		c.State.Set(state)
		return
	}
	display := ws.world.Prediction.Display
	isNews := c.Fresh() || !c.Channel.SameValue(&write.Value, state)
	if isNews {
		display.BeforeRemoteWrite(c)
	}
	adopt(c, state, &write.Value, fields)
	if isNews {
		display.AfterRemoteWrite(c)
	}
	write.setFromServer(state)
}

// isEcho reports whether a state from the server only repeats something that this client wrote.
// The live value is then the same or newer, and must be kept.
func (ws *Writes) isEcho(c *entity.Cell, write *Write, state *wire.State) bool {
	local := ws.world.Roster.Local
	stamp := c.Channel.Stamp(state)
	overridden := stamp[message.StampOverride] != c.Channel.Stamp(&write.Value)[message.StampOverride]
	if !write.isOwn || !c.WritableBy(local) || overridden {
		return false
	}
	if c.Channel.Shared() {
		return stamp[message.StampWriter] == uint32(local) || c.State.Equal(state)
	}
	return true
}
