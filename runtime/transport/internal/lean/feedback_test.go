package lean

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestLossIsCountedOnceThreeLaterPacketsHaveArrived(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var a arrivals
		arrived := map[int]bool{}
		newest := 0
		lost := 0
		for newest < 70_000 {
			number := newest + []int{1, 1, 1, 2, 3, 4, 300, -1, -2, -3, -70}[random.IntN(11)]
			if number < 1 || arrived[number] {
				continue
			}
			arrived[number] = true
			isNewest := number > newest
			for ; newest < number; newest++ {
				if overdue := newest + 1 - reorderLimit; overdue > 0 && !arrived[overdue] {
					lost++
				}
			}
			if a.add(uint16(number), 0) != isNewest || a.newest != uint16(newest) || a.lost != uint8(lost) {
				t.Fatalf("seed %d: after packet %d it has %+v, want %d lost", seed, number, a, uint8(lost))
			}
		}
	}
}

func TestFeedbackWithNoNewsOrAboutAnUnsentPacketIsIgnored(t *testing.T) {
	var f flight
	for i := range 10 {
		f.add(sentPacket{at: time.Duration(i) * time.Millisecond, awaitedSize: 100})
	}
	got, _ := f.acknowledge(feedback{newest: 4, lost: 1, delayMillis: 20}, 103*time.Millisecond)
	want := report{newest: 4, bytes: 400, bytesBefore: 1000, hasLoss: true, roundTrip: 80 * time.Millisecond}
	if got != want {
		t.Errorf("got %+v", got)
	}
	for _, newest := range []uint16{0, 3, 4, 11, 40_000} {
		if _, isNews := f.acknowledge(feedback{newest: newest}, time.Second); isNews || f.bytes != 600 {
			t.Errorf("feedback about packet %d left %d bytes in flight", newest, f.bytes)
		}
	}
}
