package world

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/eventlog"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// untypedLog does the work of [Log], for structs of any type. Either method is nil if the game passed a nil message.
type untypedLog struct {
	base  *method
	event *method
}

// logEntries is a log's two methods in one world.
type logEntries struct {
	base  *rpc.Entry
	event *rpc.Entry
}

func (l *untypedLog) entries(w *core.World) (logEntries, error) {
	base, err := logEntry(w, l.base)
	if err != nil {
		return logEntries{}, err
	}
	event, err := logEntry(w, l.event)
	if err != nil {
		return logEntries{}, err
	}
	event.Base = base
	return logEntries{base: base, event: event}, nil
}

func logEntry(w *core.World, m *method) (*rpc.Entry, error) {
	if m == nil {
		return nil, errors.New("the log's base or event is nil")
	}
	entry, err := m.entry(w)
	if err != nil {
		return nil, err
	}
	if !entry.ToClients || entry.Unreliable {
		return nil, m.blame(fmt.Errorf("%w: a log needs to=clients, and not unreliable", protocol.WrongDirection))
	}
	return entry, nil
}

// logOf returns an entity's log of these methods, and makes that log if the entity has none.
func (l logEntries) logOf(e *entity.Entity) *eventlog.Log {
	return e.Log(
		eventlog.Method{Number: l.base.Number, Shape: l.base.Type.Shape},
		eventlog.Method{Number: l.event.Number, Shape: l.event.Type.Shape},
	)
}

// follow has the log's base and events passed to two functions, which must copy the values.
func (l *untypedLog) follow(w *World, onBase, onEvent func(Entity, erased.Value)) error {
	entries, err := l.entries(w.core())
	if err != nil {
		return err
	}
	entries.event.Follower = func(from *rpc.Link, f message.Frame) error {
		e, _ := w.Find(f.About)
		entry, deliver := entries.event, onEvent
		if f.Kind == message.LogBase {
			entry, deliver = entries.base, onBase
		}
		if f.Kind == message.LogBase && len(f.Payload) == 0 {
			deliver(e, entry.Type.New())
			return nil
		}
		return entry.CallCoder().Decode(f.Payload, from.View(entry), func(v erased.Value) { deliver(e, v) })
	}
	return nil
}

// append adds an event. The stage function must store that event in the value that it is given.
func (l *untypedLog) append(e Entity, stage func(erased.Value)) error {
	return e.change("append to the log of", func(record *entity.Entity) error {
		w := e.core()
		entries, err := l.entries(w)
		if err != nil {
			return err
		}
		payload, err := encodeForLog(w, entries.event, stage)
		if err != nil {
			return err
		}
		if err := entries.logOf(record).Append(payload); err != nil {
			return err
		}
		record.MarkLogged()
		record.SkipIntervals()

		if follow := entries.event.Follower; follow != nil {
			header := message.FrameHeader{Kind: message.LogEvent, About: record.ID}
			return follow(w.RPC.Server, message.Frame{FrameHeader: header, Payload: payload})
		}
		return nil
	})
}

// compact sets a new base. The stage function must store that base in the value that it is given.
func (l *untypedLog) compact(e Entity, stage func(erased.Value)) error {
	return e.change("compact the log of", func(record *entity.Entity) error {
		entries, err := l.entries(e.core())
		if err != nil {
			return err
		}
		payload, err := encodeForLog(e.core(), entries.base, stage)
		if err != nil {
			return err
		}
		entries.logOf(record).Compact(payload)
		record.MarkLogged()
		return nil
	})
}

// encodeForLog returns the payload of a base or an event. It refuses now any value that a client would refuse later,
// because a client that skipped one event would disagree with the server from then on.
func encodeForLog(w *core.World, entry *rpc.Entry, stage func(erased.Value)) ([]byte, error) {
	coder := entry.CallCoder()
	stage(coder.Staged)
	if err := pack(w, entry, coder); err != nil {
		return nil, err
	}
	if err := coder.Check(); err != nil {
		return nil, err
	}
	return coder.Encode(w.RPC.Payload(), wire.Whole), nil
}
