package edges

import "github.com/netgen-go/netgen/runtime/world"

// Car is predicted. Its owner steers it with a [Wheel].
//
//net:channel prediction=reconcile
type Car struct {
	X float32 `net:"step=0.01"`
	// Honks counts the presses of the horn.
	Honks int32
	// Plan is known only to the owner, and has no effect on the motion.
	Plan int32 `net:"owner"`
}

// Wheel is a command that other players are sent too.
//
//net:rpc command relay
type Wheel struct {
	Throttle int8 `net:"min=-1,max=1"`
	Horn     bool
	// Aim changes on every tick in some tests, as a mouse does.
	Aim int16
}

// CarStride is how far a car moves in one tick at full throttle.
const CarStride = 0.25

// HornIsDown is the horn's button.
func HornIsDown(wheel *Wheel) bool { return wheel.Horn }

// Drive is one tick of every car whose command this machine has.
func Drive(w *world.World) {
	for e, wheel := range WheelCommand.Each(w) {
		car := CarChannel.Get(e)
		if car == nil {
			continue
		}
		car.X += CarStride * float32(wheel.Throttle)
		if WheelCommand.Pressed(e, HornIsDown) {
			car.Honks++
		}
	}
}

// Crate is a predicted rigid body.
//
//net:channel prediction=reconcile
type Crate struct {
	X, Y, VX, VY, Angle, Spin float64
}

// Slide is one tick of every crate that this machine simulates. A crate with no spin is asleep.
func Slide(w *world.World) {
	for _, crate := range CrateChannel.Simulated(w) {
		if crate.Spin == 0 {
			continue
		}
		crate.X += crate.VX
		crate.Y += crate.VY
		crate.Angle += crate.Spin
		// A moving crate changes every field on every tick, as it would in a physics engine.
		crate.VX, crate.VY = crate.VY, crate.VX
		crate.Spin = -crate.Spin
	}
}

// Trophy is like [Crate], but matters more.
//
//net:channel prediction=reconcile priority=critical
type Trophy struct{ X float64 }

// Puck is interpolated, and every player may write it.
//
//net:channel ownership=shared prediction=interpolate
type Puck struct {
	X float32 `net:"step=0.001"`
}
