package game

import (
	"github.com/ByteArena/box2d"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// ballBounce is the share of its speed towards a wall or a car with which the ball comes back.
	ballBounce = 0.75
	// ballDamping is the rate at which a rolling ball loses its speed, as a share of the speed in each second.
	ballDamping = 0.5
)

// addWalls gives a new engine the parts of the game that never move.
func addWalls(engine *box2d.B2World) {
	outline := Outline()
	corners := make([]box2d.B2Vec2, len(outline))
	for i, corner := range outline {
		corners[i].Set(corner.X, corner.Y)
	}
	wall := box2d.MakeB2ChainShape()
	wall.CreateLoop(corners, len(corners))
	definition := box2d.MakeB2BodyDef()
	engine.CreateBody(&definition).CreateFixture(&wall, 0).SetFriction(0.1)
}

// addShape gives a new body the shape and the material of its entity. A car weighs about five times as much as the
// ball.
func addShape(rigid *box2d.B2Body, e world.Entity) {
	fixture := box2d.MakeB2FixtureDef()
	if IsBall(e) {
		circle := box2d.MakeB2CircleShape()
		circle.SetRadius(BallRadius)
		fixture.Shape = &circle
		fixture.Density = 0.25
		fixture.Restitution = ballBounce
		rigid.SetLinearDamping(ballDamping)
		rigid.SetAngularDamping(1)
	} else {
		box := box2d.MakeB2PolygonShape()
		box.SetAsBox(CarLength/2, CarWidth/2)
		fixture.Shape = &box
		fixture.Density = 1
		fixture.Restitution = 0.2
	}
	rigid.CreateFixtureFromDef(&fixture)
}

// IsBall reports whether an entity that has a [Body] is the ball.
func IsBall(e world.Entity) bool { return SeatChannel.Get(e) == nil }
