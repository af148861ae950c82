package replicate

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Observer is told of everything that is encoded for clients. Package meter implements it. Each goroutine that encodes
// is given an Observer of its own.
type Observer interface {
	// Snapshot is told that a client is being sent a snapshot.
	Snapshot(to protocol.Peer)
	// Delta is given a reader that is at the start of a cell's delta from base.
	Delta(to protocol.Peer, c *entity.Cell, base *wire.Baseline, fields wire.View, r wire.Reader)
	// PredictedDelta is given a reader that is at the start of a cell's delta in a predicted state.
	PredictedDelta(to protocol.Peer, c *entity.Cell, fields wire.View, r wire.Reader)
	// PredictedState is given a predicted state of wire version 1, and the client's numbers for the channels in it.
	PredictedState(to protocol.Peer, channels *message.IDMap, state []byte)
	// Frames is given a run of RPC frames.
	Frames(to *rpc.Link, run []byte, reliable bool)
}

// Observe gives each encoder an observer from newObserver, in place of any earlier one.
func (r *Replicator) Observe(newObserver func() Observer) {
	for _, e := range r.encoders.encoders {
		e.observer = newObserver()
	}
}

// StopObserving removes the observers.
func (r *Replicator) StopObserving() {
	for _, e := range r.encoders.encoders {
		e.observer = nil
	}
}

// observeDeltasFor makes the encoder report each later delta to its observer, as sent to client c. A nil c stops the
// reports.
func (e *encoder) observeDeltasFor(c *Client) {
	e.observed = nil
	if e.observer != nil {
		e.observed = c
	}
}

// observeDelta reports the delta that runs from bit start to the end of w.
func (e *encoder) observeDelta(w *wire.Writer, start int, cell *entity.Cell, fields wire.View) {
	r := readerAt(w, start)
	if e.observed.takesEdits() {
		r.DecodeBlobsWith(&e.blobSkipper)
	}
	e.observer.Delta(e.observed.player, cell, e.values.Baseline(), fields, r)
}

// readerAt returns a reader of what w holds from bit start on.
func readerAt(w *wire.Writer, start int) wire.Reader {
	r := wire.ReaderOn(w.Bytes()[start/8:])
	r.Take(uint(start % 8))
	return r
}

// observePredicted reports the deltas of an entity that has gone in a predicted state. It encodes them a second time,
// because the first time it was not yet known whether they would be sent.
func (e *encoder) observePredicted(c *Client, entry *predictedEntry) {
	if e.observer == nil {
		return
	}
	e.observeDeltasFor(c)
	e.discarded.Reset()
	e.writePredictedEntry(&e.discarded, c, entry)
	e.observeDeltasFor(nil)
}

func (e *encoder) observeFrames(c *Client, run []byte, reliable bool) {
	if e.observer != nil {
		e.observer.Frames(c.conn.Link, run, reliable)
	}
}

// observeDatagram reports what a datagram carried, apart from its frames. It encodes the records a second time,
// because they may have been copied from the shared records and not encoded for this client at all.
func (e *encoder) observeDatagram(c *Client, sent *sentDatagram, isFirst bool) {
	if e.observer == nil {
		return
	}
	if isFirst {
		e.observer.Snapshot(c.player)
	}
	if sent.hasPredictedState {
		e.observer.PredictedState(c.player, c.terms.Channels, c.predicted.whole.state)
	}
	e.observeDeltasFor(c)
	for slot := range c.datagrams.slotsOf(sent) {
		e.discarded.Reset()
		e.writeRecord(&e.discarded, c, &c.slots.views[slot], c.baselinesOf(slot, e.now))
	}
	e.observeDeltasFor(nil)
}
