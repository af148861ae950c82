package store

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// easeTime is how long a correction takes to fade to about a third.
const easeTime = 80 * time.Millisecond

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
