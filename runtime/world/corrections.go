package world

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/predict"
)

// Smoothing says how [Channel.View] hides a jump in a value. A value jumps when a rollback corrects it, and when it
// moves between the present and the past. Every field is optional.
type Smoothing[T any] struct {
	// Time is how long a jump takes to fade to a twentieth of its size. The default is 240 ms.
	Time time.Duration
	// Snap is the distance beyond which a jump is shown at once. The default, 0, fades every jump.
	Snap float64
	// Distance measures a jump, for Snap and for [Correction.Size]. It must change nothing. The default is the
	// straight-line distance over all the floats that are not angles, quaternions or tagged snap. So if the channel
	// also holds a velocity, tag that snap or set Distance.
	Distance func(a, b *T) float64
}

// Correction says how far a rollback has moved one channel of one entity, and why.
type Correction struct {
	// Entity is the entity that was corrected.
	Entity Entity
	// Channel is the name of the channel that was corrected.
	Channel string
	// Size is how far the channel's present value moved, by the channel's [Smoothing.Distance].
	Size float64
	// Tick is the tick that the client went back to.
	Tick Tick
	// Cause is the entity whose prediction for that tick was wrong. It is not Entity if Entity was right at that tick,
	// and was moved by the replay, as when it then ran into Cause.
	Cause Entity
	// Field names the field of Cause that was furthest off, such as "Body.Pos.X". A wrong bool, enum or integer counts
	// as further off than any float. If no field was wrong, Field is the name of a relayed command that has changed, or
	// is "(despawn)", "(skipped ticks)" or "(newly predicted)".
	Field string
	// Predicted is what the client had in that field at that tick. An enum is the position of its constant, and a bool
	// is 0 or 1.
	Predicted float64
	// Actual is what the server had in that field.
	Actual float64
}

// WatchCorrections calls watch on a client after each rollback, once for each channel that was wrong or that the replay
// has moved. Use it to find out why a game rolls back.
func (w *World) WatchCorrections(watch func(Correction)) {
	if watch == nil {
		w.report(fmt.Errorf("WatchCorrections: %w", errNilFunction))
		return
	}
	prediction := w.core().Prediction
	prediction.OnCorrection = append(prediction.OnCorrection, func(c predict.Correction) {
		watch(Correction{
			Entity:    w.entityOfRef(c.Entity),
			Channel:   c.Channel,
			Size:      c.Size,
			Tick:      c.Tick,
			Cause:     w.entityOfRef(c.Cause),
			Field:     c.Field,
			Predicted: c.Predicted,
			Actual:    c.Actual,
		})
	})
}
