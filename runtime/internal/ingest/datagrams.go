package ingest

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

var errEarlyOrLong = errors.New("it is too early or too long")

// receiveDatagrams acts on the datagrams that have arrived. A malformed datagram is counted and then ignored.
func (r *Receiver) receiveDatagrams() {
	for range transport.DatagramBuffer {
		data := r.conn.Transport.ReceiveDatagram()
		if data == nil || r.conn.Ended != nil {
			return
		}
		r.conn.CountReceived(len(data))
		err := r.receiveDatagram(data)
		if err == nil {
			continue
		}
		r.conn.Totals.Malformed++
		r.conn.Stats.Malformed++
		// Report only the first malformed datagram, or a client could flood the log.
		if r.conn.Stats.Malformed == 1 {
			r.conn.Report(message.Malformed("datagram: %v", err))
		}
	}
}

// receiveDatagram reads a whole datagram before it acts on any part.
func (r *Receiver) receiveDatagram(data []byte) error {
	if !r.conn.Joined() || len(data) > protocol.MaxDatagram {
		return errEarlyOrLong
	}
	progress := r.client.Progress()
	expected := message.Expected{
		Version:   r.conn.Terms.Version,
		SentSeq:   progress.SentSeq,
		SentBytes: progress.SentBytes,
		Timed:     r.commands.timed,
		Tick:      r.world.Clock.Tick,
		Commands:  r.commands.shapes,
		FramesSeq: r.withFrames.Newest,
	}
	d := &r.intake.datagram
	err := d.Read(data, expected, &r.allowances.commands.work)
	if errors.Is(err, message.ErrTooMuchWork) {
		r.world.RPC.Refusals[protocol.RateLimited]++
		return nil // treat the datagram as lost
	}
	if err != nil {
		return err
	}

	r.receiveAck(d.Ack, progress.AckedSeq)
	if r.commands.timed {
		failuresBefore := r.world.RPC.Failures
		r.commands.receive(d)
		r.allowances.commands.chargeFailures(r.world.RPC.Failures - failuresBefore)
	}
	if len(d.Frames) == 0 || !r.takeFramesSeq(d.FramesSeq) {
		return nil
	}
	return r.receiveUnreliableFrames(d.Frames)
}

// takeFramesSeq reports whether the RPC frames of a datagram are arriving for the first time, and if so remembers seq.
// It returns false if seq is too old to tell.
func (r *Receiver) takeFramesSeq(seq uint64) bool {
	tooOld := int64(r.withFrames.Newest-seq) >= message.AckWindow || int64(seq) < 0
	if tooOld || r.withFrames.Has(seq) {
		return false
	}
	r.withFrames.Add(seq)
	return true
}

// receiveUnreliableFrames acts on a datagram's writes first and on its other RPC frames second. In each update a client
// queues its writes after its calls, but the handlers of those calls must see the written values.
func (r *Receiver) receiveUnreliableFrames(run []byte) error {
	for _, wanted := range [...]kindFilter{onlyWrites, exceptWrites} {
		rest, err := r.receiveFrames(run, &r.allowances.datagrams, wanted)
		if err != nil {
			return err
		}
		if len(rest) > 0 {
			r.world.RPC.Refusals[protocol.RateLimited]++
			return nil
		}
	}
	return nil
}

// receiveAck passes an acknowledgement to the sending side, and updates what is known of the link. The parameter
// ackedBefore is the number of the newest datagram that had been acknowledged before this call.
func (r *Receiver) receiveAck(ack message.Ack, ackedBefore uint64) {
	clock := &r.world.Clock
	overtaken := ack.Newest != 0 && ack.Newest < ackedBefore
	late := ackedBefore != 0 && clock.Tick-r.liveness.heardAt > 2*clock.SnapshotTicks
	if overtaken || late || ack.Missing != 0 {
		r.delays.noteUneven(clock.RealUptime())
	}

	result := r.client.Acknowledge(ack)
	if result.ReadMore {
		r.liveness.readAt = clock.Tick
	}
	if result.Snapshot == 0 {
		return
	}
	r.liveness.heardAt = clock.Tick
	if len(r.backlog) == 0 {
		r.delays.heardAt = clock.RealUptime()
	}
	stats := &r.conn.Stats
	stats.Loss = ack.Loss(ackedBefore, stats.Loss)
	roundTrip := clock.Duration(clock.Tick - clock.TickOf(result.Snapshot))
	stats.RoundTrip = status.SmoothRoundTrip(stats.RoundTrip, roundTrip)
}
