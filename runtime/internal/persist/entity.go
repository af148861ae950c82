package persist

import (
	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/eventlog"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// entityWriter writes entities, with their exact values.
type entityWriter struct {
	w      wire.Writer
	packer wire.Packer
}

func (ew *entityWriter) writeLiveValue(c *entity.Cell) error {
	if err := c.WriteExact(&ew.packer, &ew.w, wire.Whole); err != nil {
		return c.Blame(err)
	}
	return nil
}

// flagsOf returns an entity's flags, in the order in which they are stored.
func flagsOf(e *entity.Entity) [3]*bool { return [...]*bool{&e.Kept, &e.PredictForAll, &e.AlwaysNear} }

// write writes everything about an entity but its ID. It calls writeValue for each cell.
func (ew *entityWriter) write(e *entity.Entity, writeValue func(*entity.Cell) error) error {
	w := &ew.w
	w.Count(uint64(e.Owner))
	w.Count(uint64(e.Prefab))
	for _, flag := range flagsOf(e) {
		w.Bool(*flag)
	}
	var channels message.List
	for _, c := range e.Cells {
		channels.Add(w, c.Table.Number)
		if err := writeValue(c); err != nil {
			return err
		}
	}
	channels.End(w)
	w.Count(uint64(len(e.Logs)))
	for _, log := range e.Logs {
		writeLog(w, log)
	}
	return nil
}

func writeLog(w *wire.Writer, log *eventlog.Log) {
	writePayload := func(f message.Frame) {
		w.Count(uint64(len(f.Payload)))
		w.Raw(f.Payload)
	}
	w.Count(uint64(log.Base.Number))
	w.Count(uint64(log.Event.Number))
	writePayload(log.BaseFrame())
	w.Count(uint64(log.Len()))
	for event := range log.Events() {
		writePayload(event)
	}
}

// entityReader reads entities into a world. After a failure of its reader, the entities may be half made.
type entityReader struct {
	world *core.World
	r     *wire.Reader
	// build says how the build that wrote the entities numbered its channels and methods.
	build message.Terms
	// logs lists the logs that have been read, for replayLogs.
	logs []*eventlog.Log
}

// readAll reads entities in rising order of ID, up to an ID of zero.
func (er *entityReader) readAll() {
	var previous protocol.ID
	for {
		id := protocol.ID(er.r.Count())
		if id == 0 || er.r.Err() != nil {
			return
		}
		if id <= previous || id > er.world.Entities.LastID {
			er.r.Fail(wire.ErrMalformed)
			return
		}
		er.read(id)
		previous = id
	}
}

// read reads what [entityWriter.write] wrote into a new entity, or into the root.
func (er *entityReader) read(id protocol.ID) *entity.Entity {
	r := er.r
	store := er.world.Entities
	e := store.Root
	if id != entity.RootID {
		e = store.Create(id, 0)
	}
	r.Fail(er.world.Transfer(e, protocol.Peer(r.Count())))
	e.ForgetEarlierOwners()
	e.Prefab = uint32(r.Count())
	for _, flag := range flagsOf(e) {
		*flag = r.Bool()
	}

	for theirs := range message.ReadList(r, len(store.Tables)) {
		number, known := er.build.Channels.Ours(theirs, len(store.Tables))
		if !known {
			r.Fail(wire.ErrMalformed)
			break
		}
		table := store.Tables[number]
		r.Fail(e.CheckRoom(table.Channel))
		table.Channel.Type.ReadExact(r, e.Add(table).Value, er.build.Channels.View(number))
	}
	for logs := r.Below(len(er.world.RPC.Entries)); logs > 0 && r.Err() == nil; logs-- {
		er.readLog(e)
	}
	return e
}

func (er *entityReader) readLog(e *entity.Entity) {
	r := er.r
	base := er.readLogMethod()
	event := er.readLogMethod()
	if r.Err() != nil {
		return
	}
	log := e.Log(base, event)
	er.logs = append(er.logs, log)

	// upgrade checks a payload, and gives it any fields that have been added since it was written.
	upgrade := func(payload []byte, transcoder *message.Transcoder) []byte {
		upgraded, err := transcoder.Transcode(payload)
		r.Fail(err)
		e.MarkLogged()
		return upgraded
	}
	if payload := r.Raw(r.Count()); len(payload) > 0 {
		log.Compact(upgrade(payload, er.transcoderFor(log.Base)))
	}
	events := er.transcoderFor(log.Event)
	for count := r.Count(); count > 0 && r.Err() == nil; count-- {
		log.AppendRestored(upgrade(r.Raw(r.Count()), events))
	}
}

func (er *entityReader) transcoderFor(method eventlog.Method) *message.Transcoder {
	return message.NewTranscoder(method.Shape, er.build.Methods.View(method.Number), wire.Whole)
}

func (er *entityReader) readLogMethod() eventlog.Method {
	entries := er.world.RPC.Entries
	number, known := er.build.Methods.Ours(er.r.Below(len(entries)), len(entries))
	if !known || !entries[number].ToClients {
		er.r.Fail(wire.ErrMalformed)
		return eventlog.Method{}
	}
	return eventlog.Method{Number: number, Shape: entries[number].Type.Shape}
}

// replayLogs gives each log that has been read to the game's follower of that log, if there is one.
func (er *entityReader) replayLogs() error {
	for _, log := range er.logs {
		if err := fault.Safely(func() error { return er.replay(log) }); err != nil {
			return err
		}
	}
	return nil
}

func (er *entityReader) replay(log *eventlog.Log) error {
	follow := er.world.RPC.Entries[log.Event.Number].Follower
	if follow == nil {
		return nil
	}
	// The frames are in this build's format, as they would be on a link to a server of the same build.
	link := er.world.RPC.NewLink(0, false)
	base := log.BaseFrame()
	events := log.Events()
	if err := follow(link, base); err != nil {
		return err
	}
	for event := range events {
		if err := follow(link, event); err != nil {
			return err
		}
	}
	return nil
}
