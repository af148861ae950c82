package recording

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/roster"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// tap is the [hooks.Tap] that turns what a client receives into a Recorder's events. It is a separate type so that
// its methods stay out of the Recorder's public API.
type tap struct{ recorder *Recorder }

// Polled writes the buffered snapshots if the server has gone silent.
func (t tap) Polled() {
	r := t.recorder
	if r.world.Clock().Uptime-r.lastSnapshotTime > reorderWindow {
		r.flushAll()
	}
}

func (t tap) Ended() { t.recorder.endConnection() }

func (t tap) Opened(e hooks.EntityState, at timeline.Snapshot, teleported bool) {
	t.recorder.addEntityEvent(at, openEventOf(e, teleported))
}

func (t tap) Changed(id protocol.ID, c hooks.ChannelState, at timeline.Snapshot) {
	t.recorder.addEntityEvent(at, event{op: opChange, id: id, values: []value{{channel: c.Channel, state: c.State}}})
}

func (t tap) Closed(id protocol.ID, at timeline.Snapshot) {
	t.recorder.addEntityEvent(at, event{op: opClose, id: id})
}

// Applied notes that a snapshot has arrived, and writes the snapshots that are older than the reorder window.
func (t tap) Applied(at timeline.Snapshot) {
	r := t.recorder
	clock := r.world.Clock()
	peers := r.world.Peers()
	r.lastSnapshotTime = clock.Uptime

	// A tick chunk cannot express a gap beyond maxSnapshotGap, so a longer gap is recorded as a new connection.
	lastReachable := r.written.snapshot + maxSnapshotGap
	if r.connected && at > lastReachable {
		r.pending.dropAfter(lastReachable)
		r.endConnection()
	}
	if !r.connected {
		r.beginConnection(at)
		return
	}

	r.pending.add(r.firstUnwritten(at))
	if !slices.Equal(r.knownPeers, peers) {
		// The event goes first in its snapshot, so that a player joins before owning any entity.
		r.pending.addFirst(r.firstUnwritten(at), event{op: opPeers, peers: roster.Toggled(r.knownPeers, peers)})
		r.knownPeers = peers
	}

	windowSnapshots := clock.SnapshotOf(clock.Ticks(reorderWindow)) + 1
	r.flush(at - min(at, windowSnapshots))
}

// Frame adds an RPC frame to the recording. A log entry that arrives before the start chunk is written becomes part of
// that chunk.
func (t tap) Frame(method hooks.Method, f message.Frame, at timeline.Snapshot) {
	e := event{op: opRPC, id: f.About, rpc: rpcFrame{
		kind:       f.Kind,
		method:     method.Number,
		baseMethod: method.LogBase,
		isRequest:  f.Serial != 0,
		payload:    slices.Clone(f.Payload),
	}}

	r := t.recorder
	if r.startPending && e.rpc.isLogEntry() {
		r.events.world.apply(&e)
		return
	}
	r.addEntityEvent(at, e)
}
