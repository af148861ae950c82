package predict

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// A machine draws each smoothed value on one of two timelines. This file chooses between them, and
// docs/prediction.md has the same choices as a table. Only a relative in the present overrules it: see families.go.

// drawnAt is a timeline.
type drawnAt uint8

const (
	// present is for a value that the machine computes or writes itself. What Step did to the value is spread over the
	// frames of one tick, and any other write shows at once.
	present drawnAt = iota
	// past is for a value that comes from another machine. It is interpolated between two snapshots.
	past
)

// relation is how one machine stands to one cell.
type relation struct {
	isServer bool
	// owns says that the machine's player owns the entity.
	owns bool
	// predicts says that the machine is a client that predicts the entity.
	predicts bool
	// wroteLast says that the cell's latest write was the machine's own. It matters only if clients may write the cell.
	wroteLast bool
}

// timelineOf returns the timeline on which a machine draws a cell of a channel.
func timelineOf(ch *entity.Channel, machine relation) drawnAt {
	var isOwnValue bool
	switch {
	case ch.Shared():
		isOwnValue = machine.wroteLast
	case ch.Policy.Ownership == protocol.OwnershipOwner && machine.isServer:
		isOwnValue = machine.wroteLast
	case ch.Policy.Ownership == protocol.OwnershipOwner:
		// The server's rare writes are eased in. Going to the past for them would first undo the owner's own writes.
		isOwnValue = machine.owns
	default:
		isOwnValue = machine.isServer || ch.Reconciled() && machine.predicts
	}
	if isOwnValue {
		return present
	}
	return past
}

// timeline returns the timeline on which this machine draws a cell.
func (d *Display) timeline(c *entity.Cell) drawnAt {
	machine := relation{
		isServer: d.roster.IsServer,
		owns:     c.Entity.Owner == d.roster.Local,
		predicts: d.policy.Predicted(c.Entity),
	}
	if c.Channel.Writable() {
		machine.wroteLast = !d.followWriter(c).remote.isLast
	}
	return timelineOf(c.Channel, machine)
}
