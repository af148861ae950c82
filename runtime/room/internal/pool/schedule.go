package pool

import (
	"math/bits"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// slotBits is the logarithm of slots.
	slotBits = 3
	// slots is how many different moments of a period the tasks are spread over.
	slots = 1 << slotBits
	// tasksPerWorkerInPhase is how many tasks a phase takes, for each worker, before another phase is started. Each
	// phase wakes the process and sends its own batch of packets, so a few rooms are cheapest when they tick together.
	tasksPerWorkerInPhase = 16
)

// schedule sorts tasks into phases.
type schedule struct {
	// epoch is the time from which every phase counts its periods. It never changes.
	epoch time.Time
	// phaseSize is how many tasks a phase takes while some slot of its rate is still unused.
	phaseSize int
	// phases holds every phase that has a task.
	phases []*phase
}

// phase is a group of tasks that are due at the same moments.
type phase struct {
	// rate is the number of periods in a second.
	rate int
	// slot says where in each period the phase is due.
	slot int
	// start is when period 0 was due.
	start time.Time
	// period is the number of the latest period that is due.
	period atomic.Int64
	tasks  []*Task
}

// add puts a task in the first phase that has room, or else in the phase with the fewest tasks.
func (s *schedule) add(task *Task, rate int, now time.Time) (isNewPhase bool) {
	var chosen *phase
	for slot := range slots {
		at := slices.IndexFunc(s.phases, func(p *phase) bool { return p.rate == rate && p.slot == slot })
		if at < 0 {
			chosen = s.addPhase(rate, slot, now)
			break
		}
		if chosen == nil || len(s.phases[at].tasks) < len(chosen.tasks) {
			chosen = s.phases[at]
		}
		if len(chosen.tasks) < s.phaseSize {
			break
		}
	}
	task.phase = chosen
	task.index = len(chosen.tasks)
	chosen.tasks = append(chosen.tasks, task)
	return task.index == 0
}

func (s *schedule) addPhase(rate, slot int, now time.Time) *phase {
	// Reversing the bits spreads the first few slots evenly: 0, then 1/2, then 1/4 and 3/4 of the period.
	position := bits.Reverse8(uint8(slot)) >> (8 - slotBits)
	offset := time.Duration(position) * time.Second / time.Duration(rate*slots)
	added := &phase{rate: rate, slot: slot, start: s.epoch.Add(offset - time.Second)}
	added.advance(now)
	s.phases = append(s.phases, added)
	return added
}

func (s *schedule) remove(task *Task) {
	if task.index < 0 {
		return
	}
	p := task.phase
	last := len(p.tasks) - 1
	p.tasks[task.index] = p.tasks[last]
	p.tasks[task.index].index = task.index
	p.tasks = slices.Delete(p.tasks, last, last+1)
	task.index = -1
	if len(p.tasks) == 0 {
		s.phases = slices.DeleteFunc(s.phases, func(other *phase) bool { return other == p })
	}
}

// advance moves the phase on to the present, and reports whether a new period is due.
func (p *phase) advance(now time.Time) (isDue bool) {
	// Whole seconds are converted apart from the rest, so that a long uptime cannot overflow.
	elapsed := now.Sub(p.start)
	rate := time.Duration(p.rate)
	period := int64(elapsed/time.Second*rate + elapsed%time.Second*rate/time.Second)
	return p.period.Swap(period) != period
}

// timeOf returns when a period is due. It rounds up, so that advance counts the period as due at that time.
func (p *phase) timeOf(period int64) time.Time {
	rate := time.Duration(p.rate)
	periods := time.Duration(period)
	return p.start.Add(periods/rate*time.Second + (periods%rate*time.Second+rate-1)/rate)
}

func (p *phase) lastDue() time.Time { return p.timeOf(p.period.Load()) }

func (p *phase) nextDue() time.Time { return p.timeOf(p.period.Load() + 1) }
