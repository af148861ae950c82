package ingest

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// tableOf returns the table that a Write frame names, or nil if the client's build has no such channel.
func (r *Receiver) tableOf(write message.Frame) *entity.Table {
	tables := r.world.Entities.Tables
	number, known := r.conn.Terms.Channels.Ours(write.Number, len(tables))
	if !known {
		return nil
	}
	return tables[number]
}

// receiveWrite acts on a client's value for an owner or shared channel.
func (r *Receiver) receiveWrite(write message.Frame) error {
	table := r.tableOf(write)
	if table == nil {
		return message.Malformed("a write to channel %d", write.Number)
	}
	r.intake.noteInput(table.Channel.Name, 8*len(write.Payload))

	err := r.applyWrite(table, write)
	switch {
	case err == nil:
	case r.world.Zone != nil && errors.Is(err, protocol.UnknownEntity):
		// The entity has probably gone to another zone, and the client will repeat the write there.
	case errors.Is(err, protocol.Overridden):
		// This is routine, and the client is already being sent the server's value.
		r.world.RPC.Refusals[protocol.Overridden]++
	default:
		r.conn.Link.Refuse("a write to "+table.Channel.Name, err)
	}
	return nil
}

// applyWrite applies a write, or returns the reason for refusing it.
func (r *Receiver) applyWrite(table *entity.Table, write message.Frame) error {
	if !table.Channel.Writable() {
		return protocol.ReadOnly
	}
	player := r.conn.Player
	cell := r.cellOf(table, write.About)
	switch {
	case !r.sees(cell):
		r.undoHiddenWrite(cell)
		return protocol.UnknownEntity
	case !cell.WritableBy(player):
		return protocol.NotOwner
	case len(write.Payload) == 0:
		return protocol.EmptyPayload
	}
	previousSerial, isNewest := r.client.TakeWriteSerial(cell, write.Serial)
	if !isNewest {
		return nil // a later write has arrived first, or this write already came in a datagram
	}

	reader := &r.intake.reader
	*reader = wire.ReaderOn(write.Payload)
	header := message.ReadWriteHeader(reader, r.conn.Terms.Version, write.Serial)
	display := r.world.Prediction.Display
	display.BeforeRemoteWrite(cell)
	err := cell.Write(player, header.Override, func(state *wire.State) error {
		fields := cell.Entity.FieldsFor(player) & r.conn.Terms.Channels.View(table.Number)
		return r.intake.values.ReadPayload(reader, table.Channel.Type.Shape, state, &table.Zero, fields)
	})
	// The game's guard may have removed the cell.
	if err != nil || cell.Removed() {
		display.CancelRemoteWrite(cell)
		return err
	}
	display.AfterRemoteWrite(cell)
	if header.TeleportSerial > previousSerial && table.Channel.Smoothed() {
		r.world.TeleportForClient(cell.Entity)
	}
	return nil
}

// undoHiddenWrite follows the refusal of a write to a cell that is hidden from the writer. The cell may be nil.
//
// If the cell is shown again before the client has been told that it was hidden, the client would keep the value that
// it wrote. Raising the override counter prevents that. The counter is raised only if the client may still have its
// copy of the cell. Otherwise any client could cancel other players' writes to a cell that it cannot see.
func (r *Receiver) undoHiddenWrite(cell *entity.Cell) {
	if cell != nil && cell.WritableBy(r.conn.Player) && r.client.MayStillHold(cell) {
		cell.Override()
	}
}
