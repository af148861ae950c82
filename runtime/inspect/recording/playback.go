package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// seekPreroll is how much of the recording a seek plays, instantly, just before its target. The client needs those
// snapshots to interpolate between, or it would have nothing to draw at the target.
const seekPreroll = 300 * time.Millisecond

// Playback feeds a recording to a client, whose watchers and handlers run as they did in the recorded game.
// Nothing is predicted, so the recorded player is drawn from the server's values.
type Playback struct {
	file    *File
	client  *client.Client
	reader  tickReader
	encoder playbackEncoder
	// position is the playing time that has been reached.
	position time.Duration
	// clientTime is the time that is passed to the client's Update. It advances only as the recording plays.
	clientTime time.Time
	// err is the first error since the last seek. Playing stops while it is set.
	err error
	// updating is true while the client is being updated, when a watcher or a handler may call the Playback's methods.
	updating bool
	// deferredSeek is the position that a watcher or a handler has passed to SeekTo, or nil if there is none.
	deferredSeek *time.Duration
	// seeking is true while a seek plays forward to its target. RPC calls are not delivered during that time.
	seeking bool
}

// Play creates a client for a generated protocol, and returns a playback at the start of the recording. The protocol
// may have a later minor version than the recording has.
func (f *File) Play(p *world.Protocol, config client.Config) (*Playback, error) {
	if p == nil {
		return nil, errors.New("play a recording: the protocol is nil")
	}
	config.Timeout = math.MaxInt64
	c, err := client.New(p, config)
	if err != nil {
		return nil, err
	}

	w := hooks.Of(c.World())
	terms, err := w.TermsFor(f.header.Packages)
	if err != nil {
		recorded := message.Describe(f.header.Packages)
		built := message.Describe(message.OffersOf(w.Packages()))
		return nil, fmt.Errorf("%w: the recording is of %s, which this build, of %s, cannot play",
			protocol.LayoutMismatch, recorded, built)
	}

	play := &Playback{file: f, client: c, clientTime: time.Unix(0, 0)}
	play.encoder = playbackEncoder{world: w, channels: w.Channels(), terms: terms, reader: &play.reader}
	events := &play.reader.events
	events.rpcCount = len(f.header.RPCs)
	events.maxWords = maxPlayedWords(f.end)
	for _, ch := range play.encoder.channels {
		if terms.Channels.Knows(ch.Number) {
			codec := channelCodec{shape: ch.ValueShape, view: terms.Channels.View(ch.Number)}
			events.channels = append(events.channels, codec)
		}
	}

	if err := play.SeekTo(0); err != nil {
		return nil, err
	}
	return play, nil
}

// Client returns the client whose world shows the recording. Do not call its Update; call [Playback.Advance].
func (p *Playback) Client() *client.Client { return p.client }

// Position returns how much of the recording has been played.
func (p *Playback) Position() time.Duration { return p.position }

// Advance moves the playback forward by the duration d, and takes the place of the client's Update. Pass it the length
// of each frame, multiplied by the playing speed. It returns [io.EOF] at the end, after which [Playback.SeekTo] still
// works.
func (p *Playback) Advance(d time.Duration) error {
	if p.updating {
		return errors.New("a playback cannot be advanced from its own client's watcher or handler")
	}
	if p.deferredSeek != nil {
		_ = p.SeekTo(*p.deferredSeek) // SeekTo also leaves its error in p.err.
	}

	remaining := p.file.duration - p.position
	p.playTo(p.position + min(max(d, 0), remaining))
	if p.err != nil || !p.reader.atEnd() || p.deferredSeek != nil {
		return p.err
	}

	// Interpolation draws entities slightly in the past. The client's clock therefore keeps running after the end of
	// the recording, so that the last snapshot gets drawn.
	overrun := max(d, remaining) - remaining
	p.clientTime = p.clientTime.Add(min(overrun, time.Second))
	p.playTo(p.position)
	return cmp.Or(p.err, io.EOF)
}

// SeekTo moves forwards or backwards to a position. The client sees a seek as a new connection, and does not receive
// the RPC calls from before that position. When called from a watcher or a handler, SeekTo takes effect at the next
// [Playback.Advance].
func (p *Playback) SeekTo(position time.Duration) error {
	if p.updating {
		p.deferredSeek = &position
		return nil
	}
	p.deferredSeek = nil
	if p.file.seekPoints == nil {
		return nil
	}

	position = min(max(position, 0), p.file.duration)
	p.err = p.skipTo(max(position-seekPreroll, 0))
	p.position = p.reader.current.position

	p.seeking = true
	p.connect()
	p.playTo(position)
	p.seeking = false
	return p.err
}

// skipTo moves the reader to a position without involving the client. It stops early if the retained logs grow too
// large to keep, because from then on the client can get the log entries only by playing them.
func (p *Playback) skipTo(position time.Duration) error {
	r := &p.reader
	if err := r.seek(p.file, p.file.seekPointBefore(position)); err != nil {
		return err
	}
	for !r.atEnd() {
		if err := r.applyNext(ignoreEvent); err != nil {
			return err
		}
		if r.next.position > position || r.world().logs.tooLarge() {
			break
		}
	}
	return nil
}

// playTo delivers every chunk up to a position, and updates the client along the way. It stops early if a watcher or
// a handler asks for a seek.
func (p *Playback) playTo(until time.Duration) {
	p.updating = true
	defer func() { p.updating = false }()

	for p.err == nil && !p.reader.atEnd() && p.reader.next.position <= until {
		p.updateClient(p.reader.next.position)
		if p.deferredSeek != nil {
			return
		}
		p.deliverNextChunk()
	}
	p.updateClient(until)
}

// updateClient advances the client's clock to a position in the recording, and runs the client's Update.
func (p *Playback) updateClient(position time.Duration) {
	p.clientTime = p.clientTime.Add(position - p.position)
	p.position = position
	p.client.Update(p.clientTime)
	p.err = cmp.Or(p.err, p.client.Err())
}

// deliverNextChunk applies the reader's next chunk, and queues the result for the client's next update.
func (p *Playback) deliverNextChunk() {
	if p.reader.nextKind == startChunk {
		p.err = p.reader.applyNext(ignoreEvent)
		p.connect()
		return
	}
	p.err = p.reader.applyNext(p.forwardEvent)
	if p.err == nil {
		p.err = p.encoder.sendMessage()
	}
}

// forwardEvent passes an event to the encoder, unless the event is an RPC call that a seek is skipping.
func (p *Playback) forwardEvent(e *event) error {
	isCall := e.op == opRPC && e.rpc.kind == message.Call
	if !isCall || !p.seeking {
		p.encoder.add(e)
	}
	return nil
}

// connect gives the client a new connection, which begins with the reader's whole world.
func (p *Playback) connect() {
	if p.err == nil {
		p.err = p.encoder.beginConnection()
		p.client.Connect(p.encoder.conn)
	}
}
