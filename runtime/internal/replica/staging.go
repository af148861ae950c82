package replica

import (
	"github.com/netgen-go/netgen/internal/edit"
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/tap"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/wire"
)

// staging decodes values and records. It holds the records, unapplied, until the whole datagram or message is known to
// be well formed.
type staging struct {
	taps   *tap.List
	reader wire.Reader
	values message.ValueCoder
	// blobs reads the edits in a message of wire version 2.
	blobs edit.Decoder
	// records lists the records that have been read.
	records []stagedRecord
	// lanes holds the lanes of all those records.
	lanes []uint32
	// state points at the lanes of one channel within a record.
	state wire.State
}

type stagedRecord struct {
	epoch *epoch
	// start is where the record begins in [staging.lanes].
	start int
}

// begin forgets the staged records, and returns a reader of the input.
func (s *staging) begin(input []byte) *wire.Reader {
	s.reader = wire.ReaderOn(input)
	s.records = s.records[:0]
	s.lanes = s.lanes[:0]
	return &s.reader
}

// allowEdits lets the input that has just begun have blobs that are sent as edits.
func (s *staging) allowEdits() {
	s.blobs.Room = limits.MaxEditedBytes
	s.reader.DecodeBlobsWith(&s.blobs)
}

func (s *staging) lanesOf(r stagedRecord) []uint32 { return s.lanes[r.start:][:r.epoch.recordLanes()] }

// readValue reads a channel's value on its own, as a delta from a baseline. The result has its own memory.
func (s *staging) readValue(table *entity.Table, base *wire.State, fields wire.View) channelValue {
	v := channelValue{table: table}
	v.state.Set(base)
	if table.Channel.Shape.Blobs > 0 {
		s.blobs.MaxBlob = table.Channel.MaxBlob()
	}
	s.taps.Delta(table.Channel, nil, fields, &s.reader)
	s.values.Read(&s.reader, table.Channel.Shape, &v.state, base, fields)
	if s.reader.Err() == nil {
		s.reader.Fail(table.CheckBlobs(&v.state, fields))
	}
	return v
}

// readRecord reads an entity's record of snapshot now, and adds it to s.records. Any baseline may be nil.
func (s *staging) readRecord(ep *epoch, now timeline.Snapshot, newer, older, far *record) {
	// The record starts as a copy of its newer baseline, and each delta is applied in place.
	start := len(s.lanes)
	s.records = append(s.records, stagedRecord{epoch: ep, start: start})
	var from message.Baselines
	if newer != nil {
		from.Newer = newer.at
		s.lanes = append(s.lanes, newer.lanes...)
	} else {
		s.lanes = append(s.lanes, make([]uint32, ep.recordLanes())...)
	}
	if older != nil {
		from.Older = older.at
	}
	if far != nil {
		from.Far = far.at
	}
	s.values.BeginRecord(now, from, len(ep.datagramTables) > 1)

	offset := 0
	for _, table := range ep.datagramTables {
		shape := table.Channel.Shape
		if s.values.ReadChanged(&s.reader) {
			lanes := s.lanes[start+offset:][:shape.Lanes]
			olderLanes := lanes
			if older != nil {
				olderLanes = older.lanes[offset:]
			}
			s.values.SetBaselines(lanes, olderLanes)
			if shape.UsesFar {
				s.values.SetFarBaseline(far.lanesFrom(offset))
			}
			s.state = wire.State{Lanes: lanes}
			s.taps.Delta(table.Channel, s.values.Baseline(), ep.fields, &s.reader)
			s.values.ReadDelta(&s.reader, shape, &s.state, ep.fields)
		}
		offset += shape.Lanes
	}
}
