package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// reorderWindow is how long the recorder waits for a snapshot's late packets before writing that snapshot.
	reorderWindow = 500 * time.Millisecond
	// minKeyframeInterval is the least playing time between two keyframes, which are copies of the whole world that a
	// seek can start from.
	minKeyframeInterval = 10 * time.Second
)

// Recorder writes a recording. It runs on the goroutine that updates its client.
type Recorder struct {
	world hooks.World
	to    io.Writer
	// err is the first error in writing. Nothing more is written once it is set.
	err error
	// removeTaps holds the functions that detach the recorder from the world. It is nil once recording has stopped.
	removeTaps []func()

	// flushMeter makes the meter report the current second early. Each second's report becomes a traffic chunk.
	flushMeter func()
	traffic    trafficEncoder

	// connected is true from a connection's first snapshot until that connection ends.
	connected bool
	// startPending is true while a connection's start chunk is still unwritten. The chunk waits for the retained
	// logs, which arrive after their entities.
	startPending bool
	// pending holds the events that have been received and not yet written.
	pending reorderBuffer
	// knownPeers lists the players as of the newest opPeers event, whether or not that event has been written.
	knownPeers []protocol.Peer
	// lastSnapshotTime is the client's clock when a snapshot last arrived.
	lastSnapshotTime time.Duration

	// events encodes chunks, and holds the world as of the last chunk that was written.
	events eventCodec
	// written is the playing time and snapshot number of the last chunk that was written, or of the pending start
	// chunk.
	written   playhead
	keyframes keyframeSchedule

	// body is a reused buffer for the body of a chunk.
	body wire.Writer
	// chunk is a reused buffer for a whole chunk.
	chunk []byte
}

// keyframeSchedule decides when the recorder writes another copy of the whole world.
type keyframeSchedule struct {
	// lastPosition is the playing time of the latest start or keyframe chunk.
	lastPosition time.Duration
	// lastSize is the body size of the latest start or keyframe chunk. It is 0 before the first start chunk.
	lastSize int
	// bytesSince is the total body size of the chunks after the latest start or keyframe chunk.
	bytesSince int
}

// isDue reports whether to write a keyframe at a position. Keyframes are spaced so that they take at most a third of
// the file.
func (k *keyframeSchedule) isDue(position time.Duration) bool {
	return position-k.lastPosition >= minKeyframeInterval && k.bytesSince >= 2*k.lastSize
}

// Start records everything that a client's world receives from now on, over any number of connections. Call Start
// before the client connects, or the recording will lack the events that are already in the client's retained logs.
// The recorder makes one write for each tick, during the client's update, so the writer should be fast, like a file.
func Start(w *world.World, to io.Writer) (*Recorder, error) {
	if w == nil || to == nil {
		return nil, errors.New("start a recording: the world or the writer is nil")
	}
	if w.IsServer() {
		return nil, errors.New(
			"a recording is of what a client receives; to record on a server, join a spectator to it")
	}

	r := &Recorder{world: hooks.Of(w), to: to, pending: newReorderBuffer()}
	for _, ch := range r.world.Channels() {
		r.events.channels = append(r.events.channels, channelCodec{shape: ch.ValueShape, view: wire.Whole})
	}
	if err := r.writeHeader(); err != nil {
		return nil, fmt.Errorf("start a recording: %w", err)
	}

	flushMeter, stopMeter := r.world.MeterClient(r.writeTraffic)
	r.flushMeter = flushMeter
	r.removeTaps = []func(){stopMeter, r.world.AddTap(tap{r})}
	return r, nil
}

// Close writes the snapshots that are still buffered, and ends the recording. It returns the first error that
// occurred in any write. It does not close the writer.
func (r *Recorder) Close() error {
	if r.removeTaps != nil {
		r.flushAll()
		r.flushMeter()
		r.writeChunk(endChunk, nil)
		r.detach()
	}
	return r.err
}

func (r *Recorder) detach() {
	for _, remove := range r.removeTaps {
		remove()
	}
	r.removeTaps = nil
}

// beginConnection copies the client's world at a connection's first snapshot. The next flush writes the copy as a
// start chunk.
func (r *Recorder) beginConnection(at timeline.Snapshot) {
	w := r.world
	clock := w.Clock()
	r.written = playhead{
		position:         r.written.position,
		snapshot:         at,
		localPeer:        w.Public().Local(),
		tickRate:         clock.TickRate,
		ticksPerSnapshot: int(clock.SnapshotTicks),
	}
	isReconnection := r.keyframes.lastSize > 0
	if isReconnection {
		// However long the client was disconnected, the gap lasts only one snapshot in the recording.
		r.written.position += r.written.durationOf(1)
	}

	r.connected = true
	r.startPending = true
	r.knownPeers = w.Peers()
	clear(r.pending.byEntity)

	r.events.world.reset()
	r.events.world.togglePeers(w.Peers())
	for e := range w.ReceivedEntities {
		open := openEventOf(e, false)
		r.events.world.apply(&open)
	}
}

// endConnection writes all buffered events. The next snapshot to arrive will begin a new connection.
func (r *Recorder) endConnection() {
	r.flushAll()
	r.connected = false
}

// firstUnwritten returns the given snapshot if it has not been written yet. Otherwise it returns the next snapshot to
// be written.
func (r *Recorder) firstUnwritten(at timeline.Snapshot) timeline.Snapshot {
	return max(at, r.written.snapshot+1)
}

// addEntityEvent buffers an event about an entity. An event that arrives before a connection's first snapshot is
// dropped, because the start chunk will include its effect.
func (r *Recorder) addEntityEvent(at timeline.Snapshot, e event) {
	if r.connected {
		r.pending.addEntityEvent(r.firstUnwritten(at), e)
	}
}

// flush writes any pending start chunk, and then the buffered snapshots up to and including the given snapshot.
func (r *Recorder) flush(until timeline.Snapshot) {
	if r.startPending {
		r.startPending = false
		r.writeWorld(startChunk)
	}
	for {
		at, events, ok := r.pending.takeOldest(until)
		if !ok {
			return
		}
		r.writeTick(at, events)
	}
}

func (r *Recorder) flushAll() { r.flush(^timeline.Snapshot(0)) }

func (r *Recorder) writeHeader() error {
	text, err := json.Marshal(headerOf(r.world))
	if err != nil {
		return err
	}
	prefix := append([]byte(magic), version)
	return r.writeBytes(appendChunk(prefix, headerChunk, text))
}

// writeWorld writes the whole world as a start or keyframe chunk.
func (r *Recorder) writeWorld(kind byte) {
	r.body.Reset()
	r.written.write(&r.body)
	r.events.writeWorld(&r.body)
	r.writeChunk(kind, r.body.Bytes())
	r.keyframes = keyframeSchedule{lastPosition: r.written.position, lastSize: len(r.body.Bytes())}
}

// writeTick writes a tick chunk, and then a keyframe if one is due.
func (r *Recorder) writeTick(at timeline.Snapshot, events []event) {
	r.body.Reset()
	r.written.writeAdvance(&r.body, at)
	r.events.writeTick(&r.body, events)
	r.writeChunk(tickChunk, r.body.Bytes())

	logs := &r.events.world.logs
	logs.discardIfTooLarge()
	if !logs.tooLarge() && r.keyframes.isDue(r.written.position) {
		r.writeWorld(keyframeChunk)
	}
}

func (r *Recorder) writeTraffic(traffic status.Traffic) {
	r.writeChunk(trafficChunk, r.traffic.encode(traffic))
}

// writeChunk writes one chunk. If the write fails, the recording stops and the error goes to the game's OnError.
func (r *Recorder) writeChunk(kind byte, body []byte) {
	if r.err != nil {
		return
	}
	r.chunk = appendChunk(r.chunk[:0], kind, body)
	r.keyframes.bytesSince += len(body)

	var err error = protocol.TooLarge
	if len(body) <= maxChunkBytes {
		err = r.writeBytes(r.chunk)
	}
	if err != nil {
		r.err = fmt.Errorf("the recording has stopped: %w", err)
		r.detach()
		r.world.Public().Post(func() { r.world.Report(r.err) })
	}
}

// writeBytes calls the game's writer. A panic in the writer is returned as an error, because the call happens in the
// middle of the client's update.
func (r *Recorder) writeBytes(data []byte) error {
	r.events.editCredit += editBytesPerByte * int64(len(data))
	return fault.Safely(func() error {
		_, err := r.to.Write(data)
		return err
	})
}
