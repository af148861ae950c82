package replicate

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/interest"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

func TestATrackFillsOneCacheLine(t *testing.T) {
	if size := reflect.TypeFor[track]().Size(); size > 64 {
		t.Errorf("a track takes %d bytes", size)
	}
}

func TestBaselinesAreTheTwoNewestAcknowledgedRecords(t *testing.T) {
	tr := track{openedAt: 10}
	expect := func(what string, acked uint64, now timeline.Snapshot, want message.Baselines) {
		t.Helper()
		if got := tr.baselines(acked, now); got != want {
			t.Errorf("%s: got %+v, want %+v", what, got, want)
		}
	}
	expect("just after the opening", 0, 11, message.Baselines{Newer: 10})
	expect("long after the opening", 0, 10+limits.History, message.Baselines{})

	tr.confirm(sentRecord{seq: 1, at: 9})
	expect("after a record of the previous epoch", 1, 12, message.Baselines{Newer: 10})
	tr.confirm(sentRecord{seq: 5, at: 15})
	tr.confirm(sentRecord{seq: 2, at: 12})
	tr.confirm(sentRecord{seq: 4, at: 14})
	expect("after acknowledgements out of order", 5, 16, message.Baselines{Newer: 15, Older: 14})
	expect("once the older has left the history", 5, 14+limits.History, message.Baselines{Newer: 15})
	expect("once both have left the window", 5+message.AckWindow, 16, message.Baselines{Newer: 10})
}

func TestALowDetailSlotTakesTurns(t *testing.T) {
	tr := track{detail: interest.QuarterDetail, entityIndex: 1, sentAt: 1}
	var sent []timeline.Snapshot
	for now := timeline.Snapshot(2); now <= 12; now++ {
		if tr.isDue(now) {
			tr.sentAt = now
			sent = append(sent, now)
		}
	}
	if !slices.Equal(sent, []timeline.Snapshot{3, 7, 11}) {
		t.Errorf("records went in snapshots %v", sent)
	}
}

func TestTheDatagramLogAppliesEachAcknowledgedDatagramOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var log datagramLog
	var received message.Received
	unapplied := map[uint64][]int{}
	for snapshot := range timeline.Snapshot(3000) {
		header, sent := log.add(snapshot + 1)
		var records []candidate
		var slots []int
		for range random.IntN(20) {
			slots = append(slots, random.IntN(1000))
			records = append(records, candidate{slot: slots[len(slots)-1]})
		}
		log.noteRecords(sent, records)
		if arrives := random.IntN(5) > 0; arrives {
			received.Add(header.Seq)
			unapplied[header.Seq] = slots
		}
		if ackIsLost := random.IntN(3) == 0; ackIsLost {
			continue
		}

		log.acknowledge(received)
		log.applyAcknowledged(func(seq uint64, d *sentDatagram) {
			if got := slices.Collect(log.slotsOf(d)); !slices.Equal(got, unapplied[seq]) {
				t.Fatalf("datagram %d had slots %v, want %v", seq, got, unapplied[seq])
			}
			delete(unapplied, seq)
		})
		if len(unapplied) > 0 {
			t.Fatalf("datagrams %v were acknowledged and not applied", unapplied)
		}
	}
	if len(log.entries) > 4*message.AckWindow {
		t.Errorf("the log has grown to %d entries", len(log.entries))
	}
}
