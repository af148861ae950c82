package clientconn

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// rollbackReportInterval is the least time between two reports of the client's rollbacks.
const rollbackReportInterval = time.Second

// sender writes all that a client sends on one connection.
type sender struct {
	conn     *Conn
	outbox   message.Outbox
	datagram message.ClientDatagramWriter
	// writing says that a datagram has been begun and not yet sent.
	writing bool
	// hasUrgentCalls says that the game has made unreliable calls and has set no send rate. Those calls are sent in
	// this update, even if the send schedule would otherwise skip it.
	hasUrgentCalls bool

	// ordered holds the reliable writes and calls whose order on the stream is settled. A call is added to this queue
	// only after the writes that were made before that call.
	ordered message.Queue
	// backedUp is true while the ordered queue is too long to take more. New writes then wait and are merged, and calls
	// wait behind those writes.
	backedUp bool

	// heardUpTo is the newest tick whose commands the server is known to have had.
	heardUpTo protocol.Tick

	// reportedRollbacks is the number of rollbacks that the server was last told of.
	reportedRollbacks uint64
	// reportedAt is when the client last sent the server its number of rollbacks.
	reportedAt time.Time
}

// send sends what is waiting, and an acknowledgement of anything new. If isTurn is false, the send schedule skips this
// update. In that case send sends only calls and stream data, or nothing at all if the game has set a send rate.
func (s *sender) send(isTurn bool) {
	session := s.conn.session
	if s.conn.State == Connected {
		s.reportRollbacks()
		s.orderCalls()
	}

	if isTurn {
		s.writeCommands()
	}
	if isTurn || s.hasUrgentCalls {
		s.sendUnreliable()
	}
	if isTurn || !session.schedule.hasRate() {
		s.sendOrdered(s.conn.Transport)
	}
	if isTurn {
		s.acknowledge()
	}
}

// farewell sends as many waiting frames as the transport accepts. It returns the remaining reliable data followed by a
// goodbye message, for the caller to pass to Hangup.
func (s *sender) farewell() []byte {
	var last message.Buffer
	if s.conn.State == Connected {
		s.writeCommands()
		s.sendUnreliable()
		s.orderCalls()
		s.sendOrdered(s.conn.Transport)
		s.sendOrdered(&last)
	}
	return message.AppendGoodbye(last, &protocol.Refusal{Code: protocol.Left})
}

// flush writes as much of the current message as the stream has room for.
func (s *sender) flush(stream message.Stream) {
	s.conn.session.stats.BytesSent += uint64(s.outbox.Flush(stream, math.MaxInt32))
}

// writeCommands writes the commands that are waiting, and leaves the last datagram unsent so that RPC frames can be
// added to it. Commands go to every server, so that a zone which is handed an entity already has the entity's commands.
func (s *sender) writeCommands() {
	session := s.conn.session
	if ticks := &session.simulation.ticks; ticks.Synced && s.conn.State == Connected {
		session.commands.write(s, session.World.Commands, ticks.Tick, &session.schedule)
	}
}

// sendUnreliable sends the unreliable frames that are waiting, and any datagram that has been begun.
func (s *sender) sendUnreliable() {
	if s.conn.State != Connected {
		return
	}
	unreliable := &s.conn.Link.Unreliable
	for unreliable.Len() > 0 {
		// Frames are not split to fill a datagram, because a call must arrive together with the writes before it.
		frames := unreliable.Peek(message.MaxDatagramFrames)
		if !s.datagram.HasRoomForFrames(frames) {
			s.endDatagram(nil)
		}
		s.beginDatagram(s.conn.session.simulation.ticks.Tick)
		s.endDatagram(frames)
		unreliable.Discard(len(frames))
		s.conn.session.schedule.expectsFrames = true
	}
	s.endDatagram(nil)
}

// orderCalls puts the reliable calls that are waiting behind the writes that were made before them.
func (s *sender) orderCalls() {
	calls := &s.conn.Link.Reliable
	if s.conn.session.leaving {
		s.ordered.Take(calls, calls.Len())
	} else if !s.backedUp {
		s.ordered.Take(calls, message.MaxClientMessage)
	}
}

// sendOrdered writes as many of the waiting reliable frames as the stream has room for.
func (s *sender) sendOrdered(stream message.Stream) {
	s.flush(stream)
	for s.ordered.Len() > 0 && !s.outbox.Busy() {
		frames := s.ordered.Peek(message.MaxClientMessage)
		s.outbox.Begin().Raw(frames)
		s.ordered.Discard(len(frames))
		s.flush(stream)
	}
}

// reportRollbacks tells the server how many rollbacks the client has had, for the server's inspector.
func (s *sender) reportRollbacks() {
	session := s.conn.session
	rollbacks := session.simulation.reconciler.Rollbacks
	largest := &session.simulation.reconciler.Largest
	hasCorrection := largest.Field != "" && s.conn.version >= message.Version2
	hasNews := hasCorrection || rollbacks != s.reportedRollbacks
	if !hasNews || session.Now.Sub(s.reportedAt) < rollbackReportInterval {
		return
	}
	s.reportedRollbacks = rollbacks
	s.reportedAt = session.Now
	header := message.FrameHeader{Kind: message.RollbackCount, Serial: rollbacks}
	payload := session.World.RPC.Payload()
	if hasCorrection {
		largest.Write(payload)
		*largest = message.Correction{}
	}
	_ = s.conn.Link.PushReliable(header, payload.Bytes()) // if the queue is full, the next report makes up for this one
}

// noteHeard takes the tick that one of the server's timing reports is about.
func (s *sender) noteHeard(tick protocol.Tick) {
	if tick <= s.conn.session.simulation.ticks.Tick {
		s.heardUpTo = max(s.heardUpTo, tick)
	}
}

// acknowledge sends a datagram if anything has arrived that the server has not been told of.
func (s *sender) acknowledge() {
	if source := s.conn.Source; source != nil && source.Acks.HasNews(s.conn.inbox.Read) {
		s.beginDatagram(s.conn.session.simulation.ticks.Tick)
		s.endDatagram(nil)
	}
}

// beginDatagram starts a datagram whose commands end with the given tick, unless a datagram is being written already.
func (s *sender) beginDatagram(tick protocol.Tick) {
	if !s.writing {
		s.writing = true
		s.datagram.Begin(s.conn.Source.NextAck(s.conn.inbox.Read), s.conn.session.simulation.describe(tick))
	}
}

// endDatagram sends the datagram that is being written, if there is one.
func (s *sender) endDatagram(frames []byte) {
	if !s.writing {
		return
	}
	s.writing = false
	data := s.datagram.End(frames)
	s.conn.Transport.SendDatagram(data)
	s.conn.session.stats.BytesSent += uint64(len(data))
}
