package replicate

import (
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/interest"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/remote"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Client is the server's record of what one client has been sent, and of what that client has yet to be sent.
type Client struct {
	conn *remote.Conn
	// player and terms are copies of conn.Player and conn.Terms. The copies save following a pointer for each record.
	player protocol.Peer
	terms  message.Terms
	policy *predict.Policy

	// slots holds the entities that the client sees.
	slots slotTable
	// closed remembers the entities that the client has recently stopped seeing.
	closed closedViews
	// viewpoints is nil unless the server has spatial interest.
	viewpoints *interest.Viewpoints
	// sortKey orders the clients so that players who are near each other are encoded together: see [sortByPlace].
	sortKey entity.Point
	// join is the progress of the first message to the client, which holds all the entities that the client sees.
	join joinProgress
	// ration limits how many entities enter or leave the client's sight in one snapshot.
	ration ration

	stream    stream
	datagrams datagramLog
	predicted predictedState
	budget    budget
	// timing tells the client how early its commands arrived. The next datagram carries it.
	timing timingReport
	// outgoing is the current snapshot, between its encoding and its sending.
	outgoing outgoingSnapshot
}

// newClient returns a client that has been sent only its welcome.
func newClient(w *core.World, conn *remote.Conn, welcome message.Welcome) *Client {
	c := &Client{
		conn:      conn,
		player:    conn.Player,
		terms:     conn.Terms,
		policy:    w.Prediction.Policy,
		predicted: predictedState{timed: w.IsTimed(conn.Terms.Channels), predicts: message.PredictsOwn},
		slots:     slotTable{slotOf: map[int32]int32{}},
		stream:    stream{changes: message.NewChangesWriter(conn.Terms.Version, welcome)},
		datagrams: datagramLog{acked: message.Mark{Snapshot: welcome.Snapshot}},
	}
	welcome.Write(c.stream.outbox.Begin())
	c.flushStream(protocol.MaxDatagram)
	return c
}

// fieldsOf returns the fields of a cell to send to the client: the fields that the client's build has, and that the
// player may see.
func (c *Client) fieldsOf(v *view, cell *entity.Cell) wire.View {
	return c.terms.Channels.View(cell.Table.Number) & v.fields
}

// takesEdits reports whether the client's wire version lets a blob be sent as edits.
func (c *Client) takesEdits() bool { return c.terms.Version >= message.Version2 }

// knownCells returns a mask that has bit i set if the client's build has the channel of e.Cells[i].
func (c *Client) knownCells(e *entity.Entity) (mask uint64) {
	for i, cell := range e.Cells {
		if c.terms.Channels.Knows(cell.Table.Number) {
			mask |= 1 << i
		}
	}
	return mask
}

// baselinesOf returns the baselines for a slot's record in a datagram of snapshot now.
func (c *Client) baselinesOf(slot int, now timeline.Snapshot) message.Baselines {
	acked := c.datagrams.acked.Seq
	from := c.slots.tracks[slot].baselines(acked, now)
	if trail := c.slots.trailOf(slot); trail != nil && from.Older != 0 {
		from.Far = trail.farBaseline(acked, now)
	}
	return from
}

// Stats returns the connection's counters, together with the counters that this package keeps.
func (c *Client) Stats() status.PeerStats {
	stats := c.conn.Stats
	stats.Peer = c.player
	stats.Address = c.conn.Transport.RemoteAddr()
	stats.Visible = len(c.slots.slotOf)
	stats.Pending = c.slots.pending.Len()
	stats.Unread = int(c.stream.outbox.End() - c.stream.read)
	stats.Unpredicted = c.predicted.shortage.leftOut
	return stats
}
