// Package game is the rules of a plain on which players and the server's wanderers walk about.
// The rules know nothing of zones.
package game

import (
	"math"
	"math/rand/v2"

	"github.com/netgen-go/netgen/runtime/world"
)

//go:generate go tool netgen

const (
	// Width is the size of the plain along X, starting from 0.
	Width = 200
	// Depth is the size of the plain along Y, starting from 0.
	Depth = 40
	// Sight is how far a player sees.
	Sight = 25
	// speed is how far a body moves in a second.
	speed = 30
)

// Vec is a place or a direction.
type Vec struct{ X, Y float32 }

// Body is where someone is.
//
//net:channel prediction=reconcile
type Body struct {
	Pos Vec `net:"step=0.01,min=0,max=200"`
}

// Errand is where a wanderer is going. It is a channel so that it goes with the wanderer to another zone's server.
// No client is sent it, because it is filtered and the game sets no rule that shows it.
//
//net:channel filtered
type Errand struct{ To Vec }

// Stick is a player's input.
//
//net:rpc command
type Stick struct {
	Move Vec `net:"step=0.01,min=-1,max=1"`
}

// Join gives a player a body.
func Join(w *world.World, player world.Peer) error {
	body := Body{Pos: Vec{X: Width / 4, Y: Depth / 2}}
	_, err := w.Spawn(player, BodyChannel.With(body), StickCommand.Attach())
	return err
}

// SpawnWanderer adds a wanderer: a body that the server owns, and walks from one random place to the next.
func SpawnWanderer(w *world.World, at Vec) error {
	_, err := w.Spawn(world.Server, BodyChannel.With(Body{Pos: at}), ErrandChannel.With(Errand{To: at}))
	return err
}

// Step moves everyone.
//
//net:predicted
func Step(w *world.World) {
	for e, stick := range StickCommand.Each(w) {
		BodyChannel.Get(e).move(stick.Move, w.Delta())
	}
	if !w.IsServer() {
		return
	}
	for e, errand := range ErrandChannel.All(w) {
		body := BodyChannel.Get(e)
		way, arrived := Towards(body.Pos, errand.To)
		body.move(way, w.Delta())
		if arrived {
			errand.To = Somewhere(rand.New(rand.NewPCG(uint64(e.ID()), uint64(w.Tick()))))
		}
	}
}

func (b *Body) move(way Vec, seconds float32) {
	b.Pos.X = min(max(b.Pos.X+way.X*speed*seconds, 0), Width)
	b.Pos.Y = min(max(b.Pos.Y+way.Y*speed*seconds, 0), Depth)
}

// Towards returns the direction from one place to another, or reports that the first place is close enough to
// count as having arrived.
func Towards(from, to Vec) (way Vec, arrived bool) {
	distance := float32(math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y)))
	if distance < 1 {
		return Vec{}, true
	}
	return Vec{X: (to.X - from.X) / distance, Y: (to.Y - from.Y) / distance}, false
}

// Somewhere returns a random place on the plain.
func Somewhere(random *rand.Rand) Vec {
	return Vec{X: random.Float32() * Width, Y: random.Float32() * Depth}
}
