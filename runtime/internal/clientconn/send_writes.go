package clientconn

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/replica"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// repeatTeleportFor is how long a cell's writes go on mentioning a teleport, in case the write that made it was lost.
const repeatTeleportFor = 2 * time.Second

// writeSender queues what gameplay has written to the channels that clients may write: those with ownership=owner or
// ownership=shared.
//
// A datagram channel's writes go in datagrams while the value keeps changing. The last write is then repeated on the
// stream, so that it cannot be lost. A write also goes on the stream ahead of any reliable call that was made after it.
type writeSender struct {
	session *Session
	// lastSerial is the latest write's sequence number. The numbers let a server ignore a write that was overtaken.
	lastSerial uint64
	// ticked says that a tick has run since the last update in which the send schedule let the client send.
	ticked bool
	values message.ValueCoder
}

// queueAll queues the writes that are due. A write normally waits for a tick, and then until the send schedule lets the
// client send. If a call is about to be queued, the writes are queued at once, so that they arrive before the call.
func (ws *writeSender) queueAll(newTick, isTurn bool) {
	s := ws.session
	ws.ticked = ws.ticked || newTick
	ticked := ws.ticked && isTurn
	if ticked {
		ws.ticked = false
	}

	calling := s.leaving
	for c := range s.Joined {
		c.sender.backedUp = c.sender.ordered.Len() > protocol.MaxPayload && !s.leaving
		calling = calling || c.Link.Reliable.Len() > 0 || c.sender.hasUrgentCalls || (isTurn && c.Link.HasQueued())
	}
	if calling {
		s.Replica.Writes.Sweep() // whatever made the call may have written too
	} else if !ticked {
		return
	}
	for cell, write := range s.Replica.Writes.Waiting {
		if c := s.ServerOf(cell.Entity.ID); c != nil {
			ws.queueIfDue(c, cell, write, ticked, isTurn || c.sender.hasUrgentCalls)
		}
	}
}

func (ws *writeSender) queueIfDue(c *Conn, cell *entity.Cell, write *replica.Write, ticked, isTurn bool) {
	s := ws.session
	policy := &cell.Channel.Policy
	takeTurn := func() bool {
		return isTurn && write.TakeTurn(s.simulation.ticks.Tick, s.World.Clock.Ticks(policy.Interval))
	}
	switch {
	case s.leaving:
		ws.queueReliable(c, cell, write)
	case c.Link.Reliable.Len() > 0 && !c.sender.backedUp:
		// Send the write in a datagram too. Otherwise one lost packet of the stream would hold up the movement of
		// a player who makes a call in every frame.
		if write.Unsent && !policy.Reliable && takeTurn() {
			ws.queueUnreliable(c, cell, write)
		}
		ws.queueReliable(c, cell, write)
	case !ticked && !write.Unsent:
		// Only a tick with no new write shows that the value has stopped changing.
	case !takeTurn():
	case write.Unsent && !policy.Reliable:
		ws.queueUnreliable(c, cell, write)
	default:
		ws.queueReliable(c, cell, write)
	}
}

func (ws *writeSender) queueUnreliable(c *Conn, cell *entity.Cell, write *replica.Write) {
	header, payload := ws.encode(c.version, cell, write)
	_ = c.Link.PushUnreliable(header, payload) // if this fails, the write is repeated as if it had been lost on the way
	write.Unsent = false
	write.MayBeLost = true
}

func (ws *writeSender) queueReliable(c *Conn, cell *entity.Cell, write *replica.Write) {
	if c.sender.backedUp {
		return // the write waits, and is merged with any later ones
	}
	header, payload := ws.encode(c.version, cell, write)
	if len(payload) > protocol.MaxPayload {
		cell.ReportUnsendable(protocol.TooLarge)
		ws.session.Replica.Writes.Undo(cell)
		return
	}
	c.sender.ordered.Push(header, payload)
	write.Unsent = false
	write.MayBeLost = false
}

// encode returns the frame of a write. A write that is sent again keeps its sequence number, so that the server applies
// the write only once.
func (ws *writeSender) encode(
	version message.Version, cell *entity.Cell, write *replica.Write,
) (message.FrameHeader, []byte) {
	world := ws.session.World
	if write.Unsent {
		ws.lastSerial++
		write.Serial = ws.lastSerial
		if write.Teleport.Unsent {
			write.Teleport = replica.Teleport{Serial: write.Serial, SentAt: world.Clock.Uptime}
		} else if world.Clock.Uptime > write.Teleport.SentAt+repeatTeleportFor {
			write.Teleport = replica.Teleport{}
		}
	}
	w := world.RPC.Payload()
	message.WriteHeader{
		Override:       uint16(cell.Channel.Stamp(&write.Value)[message.StampOverride]),
		TeleportSerial: write.Teleport.Serial,
	}.Write(w, version, write.Serial)
	fields := cell.Entity.FieldsFor(world.Roster.Local)
	ws.values.WritePayload(w, cell.Channel.Type.Shape, &write.Value, &cell.Table.Zero, fields)

	header := message.FrameHeader{
		Kind:   message.Write,
		Number: cell.Table.Number,
		About:  cell.Entity.ID,
		Serial: write.Serial,
	}
	return header, w.Bytes()
}
