package game

import (
	"math"

	"github.com/netgen-go/netgen/runtime/world"
)

// Chase returns the input that takes a runner towards the nearest coin.
func Chase(w *world.World, runner *Runner) (stick Stick) {
	nearest := float32(math.MaxFloat32)
	for _, coin := range CoinChannel.All(w) {
		x := float32(coin.Column) + 0.5 - runner.X
		y := float32(coin.Row) + 0.5 - runner.Y
		if distance := x*x + y*y; distance < nearest {
			nearest = distance
			stick = Stick{X: direction(x), Y: direction(y)}
		}
	}
	return stick
}

// direction returns which way to push a stick in order to cover a distance along one axis.
func direction(distance float32) int8 {
	switch {
	case distance > stride:
		return 1
	case distance < -stride:
		return -1
	default:
		return 0
	}
}
