// Package eventlog holds an entity's retained log on the server. A log is a base, which is one value that stands for
// all earlier events, and the events that have happened since.
//
// A log is kept as the encoded RPC frames that clients are sent. So its limit in bytes also bounds its memory, and it
// can be sent to a new client as one block.
package eventlog

import (
	"fmt"
	"iter"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Method is the RPC whose struct a log's base or events have.
type Method struct {
	// Number is the method's number in this build.
	Number int
	Shape  *wire.Shape
}

// Log is one entity's retained events of one type.
type Log struct {
	Base  Method
	Event Method

	// about is the entity that the log belongs to.
	about protocol.ID
	// compacted is how many events the base stands for.
	compacted int
	// payloadBytes is the size of the events since the base. [limits.MaxLog] bounds it.
	payloadBytes int
	// frames is the log as a client of this build receives it.
	frames frames
	// translations holds the log as clients of older builds receive it, for each such build that has asked.
	translations map[format]*translation
}

// frames is a log in the format of one build. Its bytes are only ever appended to, so an outgoing message may refer to
// them without a copy.
type frames struct {
	// base holds exactly one frame.
	base   message.Queue
	events message.Queue
	// count is the number of frames in events.
	count int
}

// New returns a log with no events, whose base is the zero value.
func New(about protocol.ID, base, event Method) *Log {
	l := &Log{Base: base, Event: event, about: about}
	l.Compact(nil)
	return l
}

// Size returns how many bytes a new client is sent.
func (l *Log) Size() int { return l.frames.base.Len() + l.frames.events.Len() }

// Append keeps a copy of an event's payload, unless the log is full.
func (l *Log) Append(payload []byte) error {
	if l.payloadBytes+len(payload) > limits.MaxLog {
		return fmt.Errorf("%w: the log has reached %d bytes; compact it", protocol.TooLarge, limits.MaxLog)
	}
	l.AppendRestored(payload)
	return nil
}

// AppendRestored is [Log.Append] with no limit, for an event from a saved world.
// Fields that were added since the save may have made a full log larger.
func (l *Log) AppendRestored(payload []byte) {
	l.frames.events.Push(l.header(message.LogEvent, l.Event.Number), payload)
	l.frames.count++
	l.payloadBytes += len(payload)
}

// Compact replaces the events with the payload of a base that stands for them. An empty payload is the zero value.
func (l *Log) Compact(base []byte) {
	l.compacted += l.frames.count
	l.frames = frames{}
	l.payloadBytes = 0
	l.translations = nil
	l.frames.base.Push(l.header(message.LogBase, l.Event.Number), base)
}

func (l *Log) header(kind message.Kind, number int) message.FrameHeader {
	return message.FrameHeader{Kind: kind, Number: number, About: l.about}
}

// BaseFrame returns the frame that starts the log.
func (l *Log) BaseFrame() message.Frame {
	f, _ := message.CutQueuedFrame(l.frames.base.Bytes())
	return f
}

// Len returns the number of events since the base.
func (l *Log) Len() int { return l.frames.count }

// Events visits the frames of the events since the base, oldest first.
func (l *Log) Events() iter.Seq[message.Frame] { return message.QueuedFrames(l.frames.events.Bytes()) }

// Cursor is how much of one log one client has been sent. The zero Cursor has been sent nothing.
type Cursor struct {
	hasBase bool
	// events counts the events that the client has had, including those that its base stood for.
	events int
	// offset is where the client's next event starts in the frames, unless the log has been compacted since.
	offset int
}

// Unsent is the frames of a log that one client lacks. The bytes never change.
type Unsent struct {
	// Base is empty if the client needs no base.
	Base   []byte
	Events []byte
	// Complete is false if the log has more events, which have yet to be converted for the client's older build.
	Complete bool
}

// TakeUnsent returns the frames that a client lacks, and moves the client's cursor past them. For a client of this
// build, pass nil as older. For any other client, the result holds only the events that [Log.Translate] has converted.
func (l *Log) TakeUnsent(cursor *Cursor, older *message.IDMap) Unsent {
	source := &l.frames
	if older != nil {
		t := l.translations[l.formatOf(older)]
		if t == nil {
			return Unsent{}
		}
		source = &t.frames
	}

	unsent := Unsent{Complete: source.count == l.frames.count}
	if !cursor.hasBase || cursor.events < l.compacted {
		unsent.Base = source.base.Bytes()
	}
	if cursor.events <= l.compacted {
		cursor.offset = 0
	}
	unsent.Events = source.events.Bytes()[cursor.offset:]
	*cursor = Cursor{hasBase: true, events: l.compacted + source.count, offset: source.events.Len()}
	return unsent
}
