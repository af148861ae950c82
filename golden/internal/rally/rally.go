// Package rally is the game of the test vectors for prediction. Its arithmetic is exact, so that every processor makes
// the same bytes.
package rally

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/world"
)

//go:generate go tool netgen

// Gear is an enum.
type Gear uint8

// The gears.
const (
	Neutral Gear = iota
	Forward
	Reverse
)

// Car has each kind of number that an exact delta can hold.
//
//net:channel prediction=reconcile
type Car struct {
	X       float32 `net:"step=0.01"`
	Mileage float64
	Gear    Gear
	Lit     bool
	Lean    int8
	Honks   int32
	Fuel    uint16 `net:"owner"`
}

// Cone is predicted by everyone. There are enough cones for a predicted state to need two datagrams.
//
//net:channel prediction=reconcile
type Cone struct{ X, Y float64 }

// Flag is written by its owner.
//
//net:channel ownership=owner prediction=interpolate
type Flag struct {
	X float32 `net:"step=0.1"`
}

// Spark is a predicted spawn.
//
//net:channel
type Spark struct{ Side int8 }

// Wheel is a player's input.
//
//net:rpc command relay
type Wheel struct {
	Throttle int8 `net:"min=-1,max=1"`
	Horn     bool
}

const cones = 60

// Setup makes the cones, and the car of a bot.
func Setup(w *world.World) error {
	for i := range cones {
		cone, err := w.Spawn(world.Server, ConeChannel.With(Cone{X: float64(i + 1), Y: -0.1}))
		if err := errors.Join(err, cone.PredictForAll(true)); err != nil {
			return err
		}
	}
	return Join(w, world.Server)
}

// Join gives a player a car.
func Join(w *world.World, player world.Peer) error {
	car, err := w.Spawn(player, CarChannel.With(Car{Fuel: 500}), FlagChannel.With(Flag{}), WheelCommand.Attach())
	return errors.Join(err, car.PredictForAll(true))
}

// Steer drives a car back and forth, and taps the horn.
func Steer(w *world.World, car world.Entity) error {
	tick := w.Tick() + world.Tick(car.ID())
	return WheelCommand.Set(car, Wheel{Throttle: int8(tick/25%3) - 1, Horn: tick%40 == 0})
}

// Step moves the cars. Each press of a player's horn makes two sparks.
func Step(w *world.World) (err error) {
	for e, wheel := range WheelCommand.Each(w) {
		car := CarChannel.Get(e)
		car.X += float32(wheel.Throttle) / 8
		car.Mileage += float64(wheel.Throttle*wheel.Throttle) / 8
		car.Gear = [...]Gear{Reverse, Neutral, Forward}[wheel.Throttle+1]
		car.Lit = wheel.Throttle < 0
		car.Lean = -3 * wheel.Throttle
		if !WheelCommand.Pressed(e, func(wheel *Wheel) bool { return wheel.Horn }) {
			continue
		}
		car.Honks++
		car.Fuel--
		for _, side := range []int8{-1, 1} {
			_, spawnErr := w.SpawnPredicted(e, SparkChannel.With(Spark{Side: side}))
			err = errors.Join(err, spawnErr)
		}
	}
	return err
}
