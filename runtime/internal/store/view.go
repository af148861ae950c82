package store

import (
	"math"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

const (
	// extrapolateFor is how long motion carries on when news stops coming.
	extrapolateFor = 100 * time.Millisecond
	// longestGlide is the most time between two samples that is bridged.
	longestGlide = 500 * time.Millisecond
	// easeTime is how long a correction takes to fade to about a third.
	easeTime = 80 * time.Millisecond
	// maxSamples covers the longest delay at the highest snapshot rate.
	maxSamples = 64
)

// Frame is the moment that is being drawn.
type Frame struct {
	// Tick is the last that this machine simulated, and Alpha how far it is to the next.
	Tick  protocol.Tick
	Alpha float64
	// Past is the tick at which a client shows what it does not predict.
	Past float64
	// Time is a steady clock, for fading corrections.
	Time time.Duration
}

// Smoothed reports whether the channel is drawn between its values.
func (ch *Channel) Smoothed() bool { return ch.Policy.Prediction != protocol.PredictionNone }

// sample is a value that a client received, and when the server had it.
type sample struct {
	tick  protocol.Tick
	lanes []uint32
}

// SampleLate notes lanes that the server had at a tick, though later ones have come.
func (c *Cell) SampleLate(tick protocol.Tick, lanes []uint32) {
	at := slices.IndexFunc(c.samples, func(s sample) bool { return s.tick >= tick })
	if at > 0 && c.samples[at].tick != tick && len(c.samples) < maxSamples {
		c.samples = slices.Insert(c.samples, at, sample{tick, slices.Clone(lanes)})
	}
}

// Sample notes that the cell's state is the server's at a tick. A cut is not glided to.
func (c *Cell) Sample(tick protocol.Tick, cut bool) {
	if !c.Channel.Smoothed() {
		return
	}
	w := c.Table.world
	if n := len(c.samples); n > 0 {
		last, from := c.samples[n-1], tick-min(tick, w.Ticks(longestGlide))
		if c.Channel.Policy.Interval > 0 && !cut && slices.Equal(last.lanes, c.State.Lanes) {
			return // it is the last change again, and does not say that it stood still since
		}
		// What stood still set off at most one period ago, however long ago it was last heard of.
		if period := max(w.SnapshotTicks, c.pace()); n == 1 || c.Channel.Policy.Interval > 0 || slices.Equal(last.lanes, c.samples[n-2].lanes) {
			from = tick - min(tick, period)
		}
		if cut {
			from = tick
		}
		if from > last.tick {
			c.addSample(from, last.lanes)
		}
	}
	c.addSample(tick, c.State.Lanes)
}

// pace returns the ticks between the changes of a channel with an interval, or else 0.
func (c *Cell) pace() protocol.Tick {
	w := c.Table.world
	return (w.Ticks(c.Channel.Policy.Interval) + w.SnapshotTicks - 1) / w.SnapshotTicks * w.SnapshotTicks
}

// past returns the tick at which the cell is drawn. One with an interval waits that much longer for something to move towards.
func (c *Cell) past() float64 {
	past := c.Table.world.Frame.Past
	if c.Channel.Policy.Interval == 0 || len(c.samples) == 0 {
		return past
	}
	return max(past-float64(c.pace()), min(past, float64(c.samples[0].tick)))
}

func (c *Cell) addSample(tick protocol.Tick, lanes []uint32) {
	var spare []uint32
	// Two from before the past are enough to extrapolate from.
	if len(c.samples) == maxSamples || len(c.samples) > 3 && float64(c.samples[2].tick) < c.past() {
		spare = c.samples[0].lanes
		c.samples = slices.Delete(c.samples, 0, 1)
	}
	c.samples = append(c.samples, sample{tick, append(spare[:0], lanes...)})
}

// between returns the two samples to draw from, the one whose discrete fields hold, and
// how far the past is from a to b. It returns nil before the first sample.
func (c *Cell) between() (a, b, holding []uint32, t float64) {
	w, past := c.Table.world, c.past()
	next, _ := slices.BinarySearchFunc(c.samples, past, func(s sample, past float64) int {
		if float64(s.tick) <= past {
			return -1
		}
		return 1
	})
	if next == 0 {
		return nil, nil, nil, 0
	}
	from := c.samples[next-1]
	to := from
	switch {
	case next < len(c.samples):
		to = c.samples[next]
	case next > 1 && c.Channel.Extrapolated():
		// What is heard of rarely, at a low level of detail, carries on until it is next due.
		from = c.samples[next-2]
		past = min(past, float64(to.tick+max(w.Ticks(extrapolateFor), min(to.tick-from.tick, protocol.MaxStride*w.SnapshotTicks))))
	}
	if to.tick == from.tick {
		return to.lanes, to.lanes, to.lanes, 0
	}
	return from.lanes, to.lanes, c.samples[next-1].lanes, (past - float64(c.samples[next-1].tick)) / float64(to.tick-from.tick)
}

// motion is what a cell needs to be drawn or predicted.
type motion[T any] struct {
	// saved has the live value after each recent tick.
	saved []saved[T]
	shown T
	// The error that is fading is from right to wrong, since easedAt.
	wrong, right T
	easedAt      time.Duration
	easing       bool
	authority    T
}

type saved[T any] struct {
	tick protocol.Tick
	v    T
}

func (c *typedCell[T]) motion() *motion[T] {
	if c.moving == nil {
		c.moving = &motion[T]{}
	}
	return c.moving
}

// blend sets v to a point between two states. Its discrete fields are those of holding.
func (t *typedValues[T]) blend(v *T, a, b, holding []uint32, by float64, view wire.View) {
	unpack := func(v *T, lanes []uint32) {
		t.state.Lanes = lanes
		_ = t.layout.Unpack(v, &t.state, view) // a fixed layout cannot fail
	}
	unpack(v, holding)
	unpack(&t.a, a)
	unpack(&t.b, b)
	t.layout.Shift(v, &t.a, &t.b, by)
}

// View returns the value to draw of a cell of a channel whose type is T, or nil.
func View[T any](c *Cell) *T {
	typed := c.value.(*typedCell[T])
	if !c.Channel.Smoothed() {
		return &typed.v
	}
	return typed.view()
}

// drawnInPresent reports whether this machine makes the cell's value, and so does not wait to hear of it.
func (c *Cell) drawnInPresent() bool {
	w := c.Table.world
	return w.IsServer || c.Channel.Reconciled() && c.Entity.Predicted || c.Channel.Writable() && c.Entity.Owner == w.Local
}

func (c *typedCell[T]) view() *T {
	w, m := c.Table.world, c.motion()
	m.shown = c.v
	if c.drawnInPresent() {
		if before := c.savedAt(w.Frame.Tick - 1); before != nil && c.Entity.jumpedAt != w.Frame.Tick {
			c.values.layout.Shift(&m.shown, &c.v, before, 1-w.Frame.Alpha)
		}
	} else if a, b, holding, t := c.between(); a != nil {
		c.values.blend(&m.shown, a, b, holding, t, c.Entity.ViewFor(w.Local))
	} else if !m.easing && !c.Entity.Predicted && c.Entity.Cause == 0 {
		return nil
	}
	if m.easing {
		left := math.Exp(-float64(w.Frame.Time-m.easedAt) / float64(easeTime))
		if m.easing = left > 1e-3; m.easing {
			c.values.layout.Shift(&m.shown, &m.right, &m.wrong, left)
		}
	}
	return &m.shown
}

func (c *typedCell[T]) beginEase() {
	m := c.motion()
	shown := c.view()
	if c.easeFrom = shown != nil; c.easeFrom {
		m.wrong = *shown
	}
	m.easing = false
}

func (c *typedCell[T]) endEase() {
	if m, shown := c.motion(), c.view(); c.easeFrom && shown != nil {
		m.right, m.easedAt, m.easing = *shown, c.Table.world.Frame.Time, true
	}
	c.easeFrom = false
}

func (c *typedCell[T]) stopEase() { c.motion().easing, c.easeFrom = false, false }

// Latest returns the newest value that a client has from the server, or on the server the live one.
func Latest[T any](c *Cell) T {
	typed, w := c.value.(*typedCell[T]), c.Table.world
	v := typed.v
	if !w.IsServer && c.Entity.Predicted && !c.Entity.Ghost() {
		_ = typed.values.layout.Store(&v, &c.State, c.Entity.ViewFor(w.Local)) // it was checked when it came
	}
	return v
}

// Teleport says that e has jumped, so that nothing is drawn on the way.
func (e *Entity) Teleport() {
	w := e.World
	if e.jumpedAt = w.Tick; w.IsServer {
		e.TeleportedAt = w.NextSnapshot()
		e.restructure()
		for _, c := range e.Cells {
			c.due = 0 // the jump must not wait for an interval
		}
	}
	e.StopEasing()
}

// StopEasing drops what is left of corrections to e.
func (e *Entity) StopEasing() {
	for _, c := range e.Cells {
		if c.Channel.Smoothed() {
			c.value.stopEase()
		}
	}
}

// NextSnapshot returns the one that will first carry a change made now.
func (w *World) NextSnapshot() Snapshot { return w.Swept + 1 }

// SaveForDrawing keeps each smoothed value as it is before a tick, for a host's own player.
func (w *World) SaveForDrawing() {
	for c := range w.smoothed {
		c.value.save(w.Tick-1, 2)
	}
}
