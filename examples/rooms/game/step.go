package game

import "github.com/netgen-go/netgen/runtime/world"

const (
	// Width is the size of the field along X, in metres.
	Width = 16
	// Height is the size of the field along Y, in metres.
	Height = 10
	// TickRate is how many times Step runs each second.
	TickRate = 30

	// stride is how far a runner moves along each axis in one tick, in metres. It is a power of two, so a product with
	// it is exact, and every machine and language predicts the same position.
	stride = 0.125
	// radius is how close a runner's centre can come to the edge of the field, in metres.
	radius = 0.5
)

// Step advances the game by one tick. The server runs it for every runner, and a client runs it for its own.
//
//net:predicted
func Step(w *world.World) {
	for e, stick := range StickCommand.Each(w) {
		runner := RunnerChannel.Get(e)
		runner.X = min(max(runner.X+float32(stick.X)*stride, radius), Width-radius)
		runner.Y = min(max(runner.Y+float32(stick.Y)*stride, radius), Height-radius)
	}
	if w.IsServer() {
		referee(w)
	}
}
