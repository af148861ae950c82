package pool

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// recorder is a [Runner] that notes what it is told.
type recorder struct {
	// work, if set, runs in each tick.
	work     func()
	overruns atomic.Int32
	hangs    atomic.Int32

	mu    sync.Mutex
	ticks []time.Time
	// latest is the most that a tick has begun after it was due.
	latest time.Duration
}

func (r *recorder) Tick(due time.Time) {
	r.mu.Lock()
	r.ticks = append(r.ticks, due)
	r.latest = max(r.latest, time.Since(due))
	r.mu.Unlock()
	if r.work != nil {
		r.work()
	}
}

func (r *recorder) Overran() { r.overruns.Add(1) }

func (r *recorder) Hung() { r.hangs.Add(1) }

func (r *recorder) seen() (ticks []time.Time, latest time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ticks), r.latest
}

// withPool runs a test beside a pool of one worker, in virtual time.
func withPool(t *testing.T, test func(t *testing.T, p *Pool)) {
	synctest.Test(t, func(t *testing.T) {
		p := New(Config{Workers: 1, MaxTasks: 1000, Overrun: 50 * time.Millisecond, Hang: time.Second})
		ctx, cancel := context.WithCancel(t.Context())
		go p.Run(ctx)
		test(t, p)
		cancel()
		time.Sleep(time.Second)
	})
}

func TestEachTaskTicksAtItsRateUntilItIsRemoved(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		for _, rate := range []int{1, 7, 60, 144} {
			var r recorder
			task := p.Add(&r, rate)
			time.Sleep(10*time.Second + time.Microsecond)
			p.Remove(task)
			p.Remove(task)
			time.Sleep(time.Second)
			if ticks, latest := r.seen(); len(ticks) != 10*rate || latest != 0 {
				t.Errorf("at a rate of %d there were %d ticks in 10 s, up to %v late", rate, len(ticks), latest)
			}
		}
	})
}

func TestAFewTasksTickTogetherAndManyAreSpreadEvenly(t *testing.T) {
	for count, want := range map[int][]int{16: {16}, 40: {8, 16, 16}, 800: slices.Repeat([]int{100}, slots)} {
		withPool(t, func(t *testing.T, p *Pool) {
			runners := make([]recorder, count)
			for i := range runners {
				p.Add(&runners[i], 50)
			}
			time.Sleep(time.Second)

			byMoment := map[time.Duration]int{}
			for i := range runners {
				ticks, _ := runners[i].seen()
				byMoment[ticks[0].Sub(p.schedule.epoch)%(20*time.Millisecond)]++
			}
			if got := slices.Sorted(maps.Values(byMoment)); !slices.Equal(got, want) {
				t.Errorf("%d tasks tick in groups of %v, want %v", count, got, want)
			}
		})
	}
}

func TestATaskThatAlwaysOverrunsDelaysTheOthersOnlyOnce(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		slow := recorder{work: func() { time.Sleep(200 * time.Millisecond) }}
		var quick recorder
		p.Add(&slow, 50)
		p.Add(&quick, 50)
		time.Sleep(10 * time.Second)

		if ticks, _ := quick.seen(); len(ticks) < 495 {
			t.Errorf("the other task had %d of 500 ticks", len(ticks))
		}
		ticks, _ := slow.seen()
		if overruns := int(slow.overruns.Load()); overruns < len(ticks)-1 || slow.hangs.Load() != 0 {
			t.Errorf("%d slow ticks gave %d overruns and %d hangs", len(ticks), overruns, slow.hangs.Load())
		}
	})
}

func TestATaskThatEndsItsGoroutineCountsAsHung(t *testing.T) {
	withPool(t, func(t *testing.T, p *Pool) {
		exiting := recorder{work: runtime.Goexit}
		var other recorder
		p.Add(&exiting, 50)
		p.Add(&other, 50)
		time.Sleep(10 * time.Second)
		if ticks, _ := other.seen(); exiting.hangs.Load() != 1 || len(ticks) < 495 {
			t.Errorf("there were %d hangs, and the other task had %d ticks", exiting.hangs.Load(), len(ticks))
		}
	})
}
