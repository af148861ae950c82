package match

import (
	"math"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// maxCatchUp is how far a server lets itself fall behind before it skips ticks.
const maxCatchUp = 250 * time.Millisecond

// CountOnTime returns how many of the bots' commands for the current tick reached the server in time.
func CountOnTime(w *world.World) (onTime int) {
	// In place of a missing command the server repeats an earlier one, which nearly always has another yaw.
	const yawTolerance = 0.06
	for e, input := range InputCommand.Each(w) {
		if math.Abs(float64(input.Yaw-Steer(e.ID(), w.Tick()).Yaw)) < yawTolerance {
			onTime++
		}
	}
	return onTime
}

// Meter watches the ticks of many rooms from inside their Step. Any goroutine may use it.
type Meter struct {
	mu      sync.Mutex
	reading Reading
}

// Reading is what a [Meter] has counted, over all its rooms.
type Reading struct {
	// Ticks counts the ticks that have run.
	Ticks int
	// Missed counts the ticks that began after the following tick was already due, or that never ran.
	Missed int
	// Commands counts the commands that arrived in time for their tick.
	Commands int
	// Worst is the longest delay in starting a tick since the previous reading.
	Worst time.Duration
}

// Read returns the counts so far.
func (m *Meter) Read() Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	reading := m.reading
	m.reading.Worst = 0
	return reading
}

// ServerConfig returns the rules of one match that ticks at a rate, and that reports to the meter.
func (m *Meter) ServerConfig(tickRate int) server.Config {
	clock := lateness{period: time.Second / time.Duration(tickRate)}
	config := ServerConfig()
	config.TickRate = tickRate
	config.Step = func(w *world.World) {
		delay, missed := clock.tick(time.Now())
		move(w)
		onTime := CountOnTime(w)

		m.mu.Lock()
		defer m.mu.Unlock()
		m.reading.Ticks++
		m.reading.Missed += missed
		m.reading.Commands += onTime
		m.reading.Worst = max(m.reading.Worst, delay)
	}
	return config
}

// lateness works out when one room's ticks were due. No tick runs early, so the earliest tick gives the schedule.
type lateness struct {
	period time.Duration
	// due is when the previous tick was due. It is zero before the first tick.
	due time.Time
}

// tick is told that a tick begins. It returns the tick's delay, and how many ticks that delay has made the room miss.
func (l *lateness) tick(now time.Time) (delay time.Duration, missed int) {
	next := l.due.Add(l.period)
	if l.due.IsZero() || now.Before(next) {
		next = now
	}
	delay = now.Sub(next)
	skipped := max(delay-maxCatchUp, 0)
	l.due = next.Add(skipped)
	if delay >= l.period {
		missed = 1 + int(skipped/l.period)
	}
	return delay, missed
}
