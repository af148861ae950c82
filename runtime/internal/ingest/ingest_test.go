package ingest

import (
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/message"
)

func TestAHeavyFrameIsPaidOffOverSeveralTicks(t *testing.T) {
	var shared workload
	var a allowance
	var takenAt []int
	for tick := range 10 {
		shared.beginTick(60)
		a.renew(shared.share)
		for shared.take(&a, 3*shared.share) {
			takenAt = append(takenAt, tick)
		}
	}
	if !slices.Equal(takenAt, []int{0, 3, 6, 9}) {
		t.Errorf("frames were taken in ticks %v", takenAt)
	}
}

func TestEveryClientGetsATurnAtHeavyFrames(t *testing.T) {
	var shared workload
	clients := make([]allowance, 5*maxBusyClients)
	taken := make([]int, len(clients))
	for range 100 {
		shared.beginTick(60)
		for i := range clients {
			clients[i].renew(shared.share)
			if shared.take(&clients[i], workPerSecond/60) {
				taken[i]++
			}
		}
	}
	if least, most := slices.Min(taken), slices.Max(taken); least == 0 || most > least+1 {
		t.Errorf("the clients had from %d to %d turns", least, most)
	}
}

func TestCallsMayHaveWaitedOnlyDuringAndJustAfterAnOutage(t *testing.T) {
	link := linkTimes{usualSilence: time.Second / 2, longestOutage: 30 * time.Second}
	d := delayEstimate{heardAt: 10 * time.Second}
	steps := []struct {
		what         string
		now, heardAt time.Duration
		want         time.Duration
	}{
		{"a usual silence", 10*time.Second + link.usualSilence, 10 * time.Second, 0},
		{"an outage", 15 * time.Second, 10 * time.Second, 5 * time.Second},
		{"while the stream catches up", 17 * time.Second, 17 * time.Second, 7 * time.Second},
		{"afterwards", 22 * time.Second, 22 * time.Second, 0},
	}
	for _, step := range steps {
		d.heardAt = step.heardAt
		if got := d.heldUp(step.now, link); got != step.want {
			t.Errorf("%s: got %v, want %v", step.what, got, step.want)
		}
	}
}

func TestADatagramsFramesRunAtMostOnce(t *testing.T) {
	var r Receiver
	var ran []uint64
	for _, seq := range []uint64{1, 3, 3, 2, 1, 3 + message.AckWindow, 3, 4} {
		if r.takeFramesSeq(seq) {
			ran = append(ran, seq)
		}
	}
	if !slices.Equal(ran, []uint64{1, 3, 2, 3 + message.AckWindow, 4}) {
		t.Errorf("the frames of datagrams %v ran", ran)
	}
}
