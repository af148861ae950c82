package predict

import (
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// runClock runs a tick clock for ten seconds against a server whose tick is the time, over a link with a fixed delay
// in each direction. It returns how many ticks early the last commands arrived.
func runClock(delay protocol.Tick) (lead int64) {
	const rate = 50
	var clock TickClock
	clock.Start(rate, 1, time.Second/rate)
	reports := map[protocol.Tick]Report{}
	for now := protocol.Tick(2); now < 10*rate; now++ {
		uptime := time.Duration(now) * time.Second / rate
		clock.Advance(uptime)
		if report, arrived := reports[now]; arrived {
			clock.Observe(report)
		}
		for range clock.Advance(uptime) {
			clock.Step()
			lead = int64(clock.Tick - (now + delay))
			reports[now+2*delay] = Report{Tick: clock.Tick, Lead: lead}
		}
	}
	return lead
}

func TestCommandsComeToArriveJustInTime(t *testing.T) {
	for _, delay := range []protocol.Tick{1, 5, 20} {
		if lead := runClock(delay); lead < 0 || lead > 1 {
			t.Errorf("with a delay of %d ticks, commands arrive %d ticks early", delay, lead)
		}
	}
}

func TestTheTickClockSkipsALongPause(t *testing.T) {
	var clock TickClock
	clock.Start(50, 100, 0)
	if due := clock.Advance(time.Hour); due != 2 || clock.Tick != 100+50*3600-1 {
		t.Errorf("%d ticks are due after tick %d", due, clock.Tick)
	}
}

func TestTheInterpolationClockNeverRunsBackwards(t *testing.T) {
	var clock InterpolationClock
	clock.Restart(0, 0)
	for local := 1.0; local <= 200; local++ {
		before := clock.Tick()
		clock.Advance(local, -10)
		if step := clock.Tick() - before; step < 1-maxInterpolationSkew-1e-9 {
			t.Fatalf("it moved by %v at %v", step, local)
		}
	}
	if math.Abs(clock.Offset+10) > 1e-9 {
		t.Errorf("the offset has come to %v", clock.Offset)
	}
}

func TestOnlyAServerThatKeepsTheWrongRateIsReported(t *testing.T) {
	clock := &timeline.Clock{TickRate: 60, SnapshotTicks: 3}
	for speed, want := range map[float64]int{1: 0, 1.05: 0, 0.5: 1} {
		var check RateCheck
		reports := 0
		for tick := protocol.Tick(3); tick < 3000; tick += 3 {
			if check.Add(tick, float64(tick)/speed, clock) != nil {
				reports++
			}
		}
		if reports != want {
			t.Errorf("at %v of its rate, it was reported %d times", speed, reports)
		}
	}
}
