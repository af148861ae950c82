package game

import (
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// SetupClient is a client's Setup. It keeps every body predicted, however often the prediction is wrong. A body that
// fell back to interpolation would be drawn in the past, away from the bodies that hit it.
func SetupClient(w *world.World) error {
	w.KeepPredicting(func(world.Entity) bool { return true })
	return BodyChannel.SetSmoothing(w, world.Smoothing[Body]{Time: 300 * time.Millisecond, Snap: 10})
}
