package game

import "github.com/netgen-go/netgen/runtime/world"

// These constants say how a car handles, in metres, radians and seconds.
const (
	topSpeed          = 16.0
	boostSpeed        = 21.0
	reverseSpeed      = 10.0
	acceleration      = 18.0
	boostAcceleration = 30.0
	// rollingDrag is how fast a car slows with no throttle.
	rollingDrag = 6.0
	// tyreGrip is how fast the tyres stop a sideways slide.
	tyreGrip = 55.0
	// turnRadius is the radius of a slow car's tightest turn. A fast car is limited by topSpin.
	turnRadius = 2.5
	topSpin    = 2.8
	// wheelSlip is how much faster than the car its wheels run under throttle.
	wheelSlip = 3.0
	// spinAcceleration is how fast steering changes a car's spin.
	spinAcceleration = 16.0
)

const (
	// FullTank is the most fuel that a car holds. A car gains one unit on each tick without the boost button.
	FullTank = 240
	// boostCost is the fuel that one tick of boost burns.
	boostCost = 3
)

// Step advances the cars and the ball by one tick. It is a client's whole Step, and the server runs it in [Match.Step].
//
//net:predicted
func Step(w *world.World) { advance(w) }

// advance does the work of [Step], and also returns the contacts, which only the server needs.
func advance(w *world.World) []contact {
	for e, controls := range ControlsCommand.Each(w) {
		car := CarChannel.Get(e)
		car.burnFuel(controls.Boost)
		drive(BodyChannel.Get(e), controls, car.Boosting, float64(w.Delta()))
	}
	contacts := stepPhysics(w)
	if score := ScoreChannel.Get(w.Root()); score != nil && score.KickOff == w.Tick() {
		kickOff(w)
	}
	return contacts
}

func (c *Car) burnFuel(wantsBoost bool) {
	c.Boosting = wantsBoost && c.Fuel >= boostCost
	if c.Boosting {
		c.Fuel -= boostCost
	} else if !wantsBoost && c.Fuel < FullTank {
		c.Fuel++
	}
}

// drive changes a car's velocity and spin by what its motor and its tyres do in dt seconds.
func drive(body *Body, controls *Controls, boosting bool, dt float64) {
	heading := body.heading()
	speed := body.velocity().dot(heading)
	slide := body.velocity().dot(heading.across())
	spin := float64(body.Spin)

	wantedSpeed, rate := motor(controls.Throttle, boosting)
	speed += clamp(wantedSpeed-speed, rate*dt)
	slide -= clamp(slide, tyreGrip*dt)
	// The wheels turn the car even while a wall holds it still, so that a driver can steer away from the wall.
	wheelSpeed := speed + wheelSlip*float64(controls.Throttle)
	wantedSpin := float64(controls.Steer) * clamp(wheelSpeed/turnRadius, topSpin)
	spin += clamp(wantedSpin-spin, spinAcceleration*dt)

	velocity := heading.times(speed).plus(heading.across().times(slide))
	body.VX = float32(velocity.X)
	body.VY = float32(velocity.Y)
	body.Spin = float32(spin)
}

// motor returns the speed that a car tends to, and the acceleration with which the car gets there.
func motor(throttle int8, boosting bool) (speed, rate float64) {
	switch {
	case boosting:
		return boostSpeed, boostAcceleration
	case throttle > 0:
		return topSpeed, acceleration
	case throttle < 0:
		return -reverseSpeed, acceleration
	default:
		return 0, rollingDrag
	}
}

// kickOff puts the ball on the centre spot, and the cars in their places with full tanks.
func kickOff(w *world.World) {
	for e, body := range BodyChannel.Simulated(w) {
		*body = Body{}
		if seat := SeatChannel.Get(e); seat != nil {
			*body = seat.kickOffPlace()
			*CarChannel.Get(e) = Car{Fuel: FullTank}
		}
		e.Teleport()
	}
}
