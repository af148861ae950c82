package ingest

import (
	"github.com/netgen-go/netgen/runtime/internal/command"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file holds what receiving does only in a server that is one zone of a larger world.

// receiveInZone acts on any frame but a write or a count of rollbacks.
func (r *Receiver) receiveInZone(f message.Frame) error {
	zone := r.world.Zone
	switch f.Kind {
	case message.ControlToZone:
		zone.OnControl(r.conn.Player, f.Payload)
		return nil
	case message.HandOffQuery:
		zone.OnHandOffQuery(r.conn.Player)
		return nil
	case message.RoutedCall:
		return r.receiveRouted(f)
	case message.Call:
		if r.lastCallAbout(message.SubjectOf(f)) == nil {
			return nil // the call is unreliable, and its subject has just left for another zone
		}
	}
	return r.receiveRPC(f)
}

// lastCallAbout points at the serial of the last [message.RoutedCall] that has run for this client and a subject. The
// subject is the entity that a call is about, or else the root. The result is nil if this zone does not have the
// subject.
func (r *Receiver) lastCallAbout(subject protocol.ID) *uint64 {
	zone := r.world.Zone
	if subject == entity.RootID {
		if home := zone.Homes[r.conn.Player]; home != nil {
			return &home.LastCall
		}
		return nil
	}
	e := r.world.Entities.Find(subject)
	switch {
	case e == nil:
		return nil
	case e.Owner == r.conn.Player:
		return zone.LastCall(e)
	default:
		return &r.lastForeignCall
	}
}

// receiveRouted runs a reliable call exactly once and in order, if this zone has the entity that the call is about.
// Otherwise it sends no receipt, and the client sends the call again to the next zone that has the entity.
func (r *Receiver) receiveRouted(f message.Frame) error {
	routed, err := message.ParseRouted(f)
	if err != nil {
		return err
	}
	last := r.lastCallAbout(routed.Subject)
	if last == nil {
		return nil
	}
	// A hand-off carries only the serial of the owner's last call. For any other player, this zone cannot tell whether
	// an earlier call is missing.
	isForeign := last == &r.lastForeignCall
	if routed.Previous > *last && !isForeign {
		return nil // an earlier call has not run yet, and the client will send both again
	}

	_ = r.conn.Link.PushReliable(routed.Receipt(), nil) // a full queue ends the connection
	if routed.Serial <= *last {
		return nil // another zone has run it
	}
	*last = routed.Serial
	return r.receiveRPC(routed.Call)
}

// inputForUnseen returns where to store the commands for an entity that the client does not see in this zone.
// The player may own that entity in another zone, or the entity may have arrived since the last snapshot.
func (r *Receiver) inputForUnseen(table *entity.Table, id protocol.ID) *command.Input {
	e := r.world.Entities.Find(id)
	if e == nil {
		return r.world.Commands.Early.Input(r.conn.Player, id, table, r.world.Clock.Tick)
	}
	if cell := e.Cell(table.Channel); cell != nil && e.Owner == r.conn.Player {
		return r.world.Commands.Input(cell)
	}
	return nil
}
