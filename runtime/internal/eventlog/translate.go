package eventlog

import (
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/wire"
)

// headerWork is the cost of reading and writing one frame's header, in units of the time to decode one lane.
const headerWork = 16

// format is everything that can differ between two builds' frames for one log.
type format struct {
	// number is the build's number for the event method.
	number      int
	baseFields  wire.View
	eventFields wire.View
}

// translation is a log in the format of an older build. It may lack the log's newest events.
type translation struct {
	frames frames
	// read is how many bytes of the log's own events have been translated.
	read int
}

func (l *Log) formatOf(methods *message.IDMap) format {
	return format{
		number:      methods.Theirs(l.Event.Number),
		baseFields:  methods.View(l.Base.Number),
		eventFields: methods.View(l.Event.Number),
	}
}

// Translate converts more of the log's events to the format of an older build. All the clients of that build share the
// result. It stops once it has decoded about maxWork lanes, and returns how many lanes it decoded.
func (l *Log) Translate(methods *message.IDMap, maxWork int) (work int) {
	f := l.formatOf(methods)
	t := l.translations[f]
	if t == nil {
		t = l.startTranslation(f, methods.Knows(l.Base.Number))
	}
	if t.frames.count == l.frames.count {
		return 0
	}

	transcoder := message.NewTranscoder(l.Event.Shape, wire.Whole, f.eventFields)
	events := l.frames.events.Bytes()
	for t.read < len(events) && work < maxWork {
		event, rest := message.CutQueuedFrame(events[t.read:])
		payload, _ := transcoder.Transcode(event.Payload) // this build wrote the payload, so it is valid
		t.frames.events.Push(l.header(message.LogEvent, f.number), payload)
		t.frames.count++
		t.read = len(events) - len(rest)
		work += headerWork + l.Event.Shape.Lanes
	}
	return work
}

// startTranslation adds a translation that holds only the base. A build that lacks the base's type gets an empty base.
func (l *Log) startTranslation(f format, knowsBase bool) *translation {
	var base []byte
	if payload := l.BaseFrame().Payload; len(payload) > 0 && knowsBase {
		transcoder := message.NewTranscoder(l.Base.Shape, wire.Whole, f.baseFields)
		base, _ = transcoder.Transcode(payload) // this build wrote the payload, so it is valid
	}
	t := &translation{}
	t.frames.base.Push(l.header(message.LogBase, f.number), base)
	if l.translations == nil {
		l.translations = map[format]*translation{}
	}
	l.translations[f] = t
	return t
}
