// Package game is the rules of football with cars, two against two. One tick function, [Step], runs on the server and
// on every client, and moves the cars and the ball with Box2D.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Team is one of the two sides.
type Team uint8

// The teams. Orange defends the goal at negative X.
const (
	Orange Team = iota
	Blue
)

// Seat marks a [Body] as a car, and says which of the four cars it is. The one body with no Seat is the ball.
//
//net:channel
type Seat struct {
	Number uint8 `net:"max=3"`
}

// Team returns the side that the car plays for.
func (s Seat) Team() Team { return Team(s.Number % 2) }

// Car is the state of a car that the physics engine does not know of.
//
//net:channel prediction=reconcile
type Car struct {
	// Fuel is what is left for boosting.
	Fuel uint8 `net:"max=240"`
	// Boosting says that the car burned fuel on this tick.
	Boosting bool
}

// Score is the state of the match. It is on the root entity, and only the server changes it.
//
//net:channel
type Score struct {
	// Goals is indexed by Team.
	Goals [2]uint16
	// KickOff is the tick of the next kick-off, or of the last one while the ball is in play. The server sets the tick
	// well in advance, so that every client can predict the kick-off.
	KickOff world.Tick
}

// Controls is a driver's input for one tick. The server relays it, so that every client can predict every car.
//
//net:rpc command relay
type Controls struct {
	// Throttle is 1 for forwards, and -1 for braking and reversing.
	Throttle int8 `net:"min=-1,max=1"`
	// Steer is positive for a turn from the X axis towards the Y axis.
	Steer float32 `net:"step=0.125,min=-1,max=1"`
	Boost bool
}
