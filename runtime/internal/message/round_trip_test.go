package message

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// oneLane returns the shape of a struct with one integer field.
func oneLane() *wire.Shape {
	return &wire.Shape{
		Lanes:   1,
		MaxBits: wire.VectorBits(1, 32),
		Encode: func(w *wire.Writer, cur *wire.State, base *wire.Baseline, _ wire.View) {
			w.PutNarrow(cur.Lanes[0] - base.New[0])
		},
		Decode: func(r *wire.Reader, out *wire.State, base *wire.Baseline, _ wire.View) {
			change, _, _ := r.Narrow(1)
			out.Lanes[0] = base.New[0] + change
		},
	}
}

func TestEveryKindOfFrameIsReadAsItself(t *testing.T) {
	fromClient := []Kind{Call, Reply, End, Cancel, Write, RollbackCount, RoutedCall, ControlToZone, HandOffQuery}
	fromServer := []Kind{Call, Reply, End, Cancel, Notice, LogBase, LogEvent, Receipt, ControlToClient, HandOffAnswer}
	check := func(kinds []Kind, cut func([]byte) (Frame, []byte, error)) {
		for _, kind := range kinds {
			header, payload := FrameHeader{Kind: kind, About: 9, Serial: 4}, []byte("x")
			if kind == HandOffQuery || kind == HandOffAnswer {
				header.Serial = 0
				payload = nil
			}
			var q Queue
			q.Push(header, payload)
			f, rest, err := cut(q.Bytes())
			if err != nil || len(rest) > 0 || f.Kind != kind || f.About != 9 || !bytes.Equal(f.Payload, payload) {
				t.Errorf("kind %d came back as %+v, %v", kind, f, err)
			}
		}
	}
	check(fromClient, CutClientFrame)
	check(fromServer, CutServerFrame)
}

func TestARoutedCallComesBack(t *testing.T) {
	call := Frame{FrameHeader: FrameHeader{Kind: Call, Number: 3, Serial: 2}, Payload: EmptyValue()}
	sent := Routed{Subject: RootID, Serial: 8, Previous: 5, Call: call}
	var q Queue
	q.PushRouted(sent)
	f, _, _ := CutClientFrame(q.Bytes())
	got, err := ParseRouted(f)
	same(t, "the call", got, sent)
	same(t, "the error", err, nil)
}

func TestOrderedChangesAreRelativeToTheMessageBefore(t *testing.T) {
	welcome := Welcome{Snapshot: 100}
	writer, reader := NewChangesWriter(Version2, welcome), NewChangesReader(Version2, welcome)
	messages := []struct {
		snapshot       timeline.Snapshot
		peers, toggled []protocol.Peer
		opening        Opening
	}{
		{101, []protocol.Peer{1, 4}, []protocol.Peer{1, 4}, Opening{ID: 50, Owner: 4, Prefab: 77}},
		{130, []protocol.Peer{4, 6}, []protocol.Peer{1, 6}, Opening{ID: 7, Teleported: true, Cause: 50, Path: 3}},
	}
	for _, m := range messages {
		var w wire.Writer
		writer.Begin(&w, m.snapshot, m.peers)
		writer.Slot(&w, 3, OpOpen)
		writer.Opening(&w, m.opening)
		writer.EndSlots(&w)

		r := wire.ReaderOn(w.Bytes())
		snapshot, toggled, err := reader.Begin(&r)
		same(t, "the error", err, nil)
		same(t, "the snapshot", snapshot, m.snapshot)
		same(t, "the toggled players", toggled, m.toggled)
		openings := map[int]Opening{}
		for slot := range reader.Slots(&r) {
			openings[slot] = reader.Opening(&r)
		}
		same(t, "the openings", openings, map[int]Opening{3: m.opening})
		same(t, "the end", r.Finish(), nil)
	}
}

func TestASnapshotDatagramComesBack(t *testing.T) {
	echo := Mark{Seq: 70_000, Snapshot: 900}
	var queue Queue
	queue.Push(FrameHeader{Number: 1}, EmptyValue())
	sent := SnapshotDatagram{
		Header:    Header{Mark: Mark{Seq: 70_003, Snapshot: 902}, Echo: echo},
		Timing:    Timing{Present: true, Ahead: 3, Lead: -2},
		Predicted: PredictedPiece{Count: 3, Index: 2, Bytes: []byte("state")},
	}
	var w wire.Writer
	sent.Frames = sent.Write(&w, &queue)

	r := wire.ReaderOn(w.Bytes())
	var got SnapshotDatagram
	got.Header, _ = ReadHeader(&r, 70_001, func(seq uint64) (Mark, bool) { return echo, seq == echo.Seq })
	got.ReadBody(&r, Version2)
	same(t, "the datagram", got, sent)
	same(t, "the end", r.Finish(), nil)
}

// clientDatagram returns a datagram that has every part, and what the server needs to read it.
func clientDatagram(ack Ack, run *CommandRun) ([]byte, Expected) {
	var encoder CommandEncoder
	encoder.Encode(Version2, run, oneLane())
	writer := ClientDatagramWriter{Version: Version2, Timed: true}
	writer.Begin(&ack, Simulation{Tick: 70_005, Restarts: 7, Predicts: PredictsOwn})
	writer.AddCommands(&encoder)
	expected := Expected{
		Version:   Version2,
		SentSeq:   70_000,
		SentBytes: 500,
		Timed:     true,
		Tick:      70_000,
		Commands:  []*wire.Shape{oneLane()},
	}
	return writer.End([]byte("frames")), expected
}

func TestAClientDatagramComesBackAndIsPaidFor(t *testing.T) {
	ack := Ack{Received: Received{Newest: 69_999, Missing: 0b1010}, Read: 400, StateAge: 2}
	run := CommandRun{Entity: 9, Earlier: 2}
	for i, age := range []protocol.Tick{40, 7, 1, 0} {
		run.Commands = append(run.Commands, Command{Lanes: []uint32{uint32(i / 2)}, Lag: uint16(40 - i), Age: age})
	}
	data, expected := clientDatagram(ack, &run)

	var got ClientDatagram
	work := 4
	if err := got.Read(data, expected, &work); err != nil {
		t.Fatal(err)
	}
	same(t, "the acknowledgement", got.Ack, ack)
	same(t, "the simulation", got.Simulation, Simulation{Tick: 70_005, Restarts: 3, Predicts: PredictsOwn})
	same(t, "the commands", got.Runs[0].Commands, run.Commands)
	same(t, "the frames", string(got.Frames), "frames")
	if err := got.Read(data, expected, &work); !errors.Is(err, ErrTooMuchWork) {
		t.Errorf("with no work left, reading gave %v", err)
	}
}

func FuzzClientDatagram(f *testing.F) {
	run := CommandRun{Earlier: 1, Commands: []Command{{Lanes: []uint32{1}, Age: 9}, {Lanes: []uint32{0}}}}
	data, expected := clientDatagram(Ack{Received: Received{Newest: 69_999}}, &run)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var d ClientDatagram
		work := 100
		if d.Read(data, expected, &work) != nil {
			return
		}
		if d.Ack.Newest > expected.SentSeq || d.Ack.Read > expected.SentBytes || !d.Ack.Has(d.Ack.Newest) {
			t.Errorf("accepted %+v", d.Ack)
		}
		for _, run := range d.Runs {
			if run.Commands[0].Age >= limits.CommandWindow || run.Commands[len(run.Commands)-1].Age != 0 {
				t.Errorf("accepted %+v", run)
			}
		}
	})
}

func TestAWriteHeaderNamesAnEarlierTeleport(t *testing.T) {
	for _, sent := range []WriteHeader{{Override: 9}, {Override: 9, TeleportSerial: 1}, {TeleportSerial: 50}} {
		var w wire.Writer
		sent.Write(&w, Version2, 50)
		r := wire.ReaderOn(w.Bytes())
		same(t, "the header", ReadWriteHeader(&r, Version2, 50), sent)
		same(t, "the end", r.Finish(), nil)
	}
}

func FuzzCorrection(f *testing.F) {
	var w wire.Writer
	Correction{Field: "Body.X", Size: 1.5}.Write(&w)
	f.Add(w.Bytes())
	f.Add([]byte{0, 0, 0xc0, 0x7f, 1})
	f.Fuzz(func(t *testing.T, payload []byte) {
		c, err := ParseCorrection(payload)
		if err == nil && (!(c.Size >= 0) || math.IsInf(float64(c.Size), 0) || c.Field != Printable(c.Field)) {
			t.Errorf("accepted %+v", c)
		}
	})
}
