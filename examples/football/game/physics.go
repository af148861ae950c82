package game

// This file is all of the glue between netgen and Box2D. To use the file in another game, copy it and write your own
// addWalls and addShape. The manual's page docs/physics.md explains the design.

import (
	"math"

	"github.com/ByteArena/box2d"

	"github.com/netgen-go/netgen/runtime/world"
)

// Body is everything about a rigid body that lasts from one tick to the next, in metres, radians and seconds.
// The fields are float32 because predicted values are sent exactly, and a float64 would cost twice the bytes.
// The velocities have the tag snap, so that View fades a correction out of the position and the angle alone.
//
//net:channel prediction=reconcile
type Body struct {
	X, Y   float32 `net:"step=0.01,min=-64,max=64"`
	Angle  float32 `net:"angle=6.2831853,min=-3.14159265,step=0.01"`
	VX, VY float32 `net:"step=0.1,min=-128,max=128,snap"`
	Spin   float32 `net:"step=0.1,min=-128,max=128,snap"`
}

const (
	velocityIterations = 8
	positionIterations = 3
	// restingSpeed is the speed below which a body stops, in metres or radians a second. A push that adds less
	// than this in one tick cannot start a body, so lower it for a game that has wind or slopes.
	restingSpeed = 0.01
)

// contact is two entities whose bodies touched during a tick.
type contact struct{ a, b world.Entity }

// stepPhysics advances the bodies that this machine simulates by one tick, and returns the contacts between them.
//
// Each call builds a new engine. An engine that is kept remembers impulses, contacts and sleep timers, and a rollback
// would restore none of them.
func stepPhysics(w *world.World) []contact {
	engine := box2d.MakeB2World(box2d.B2Vec2{})
	addWalls(&engine)
	// Simulated visits entities in order of ID, so every machine solves the contacts in the same order.
	for e, body := range BodyChannel.Simulated(w) {
		addShape(load(&engine, e, body), e)
	}

	//net:allow predicted Box2D reads the clock only to fill in its profile
	engine.Step(float64(w.Delta()), velocityIterations, positionIterations)

	for rigid := engine.GetBodyList(); rigid != nil; rigid = rigid.GetNext() {
		if e, isEntity := rigid.GetUserData().(world.Entity); isEntity {
			*BodyChannel.Get(e) = save(rigid)
		}
	}
	return contactsIn(&engine)
}

// load adds an entity's body to the engine, with no shape yet.
func load(engine *box2d.B2World, e world.Entity, body *Body) *box2d.B2Body {
	definition := box2d.MakeB2BodyDef()
	definition.Type = box2d.B2BodyType.B2_dynamicBody
	definition.UserData = e
	definition.Position.Set(float64(body.X), float64(body.Y))
	definition.Angle = float64(body.Angle)
	definition.LinearVelocity.Set(float64(body.VX), float64(body.VY))
	definition.AngularVelocity = float64(body.Spin)
	return engine.CreateBody(&definition)
}

// save rounds the engine's float64 state to a Body. The server rounds too, so that it goes on from the very value
// that it sends.
func save(rigid *box2d.B2Body) Body {
	body := Body{
		X:     float32(rigid.GetPosition().X),
		Y:     float32(rigid.GetPosition().Y),
		Angle: float32(math.Remainder(rigid.GetAngle(), 2*math.Pi)),
	}
	// Damping alone would shrink a velocity for minutes, and each change would be sent. A stopped body costs nothing.
	if velocity := rigid.GetLinearVelocity(); velocity.Length() >= restingSpeed {
		body.VX = float32(velocity.X)
		body.VY = float32(velocity.Y)
	}
	if spin := rigid.GetAngularVelocity(); math.Abs(spin) >= restingSpeed {
		body.Spin = float32(spin)
	}
	return body
}

// contactsIn lists the pairs of entities that touched during the engine's step. Walls are not entities.
func contactsIn(engine *box2d.B2World) []contact {
	var contacts []contact
	for c := engine.GetContactList(); c != nil; c = c.GetNext() {
		a, aIsEntity := c.GetFixtureA().GetBody().GetUserData().(world.Entity)
		b, bIsEntity := c.GetFixtureB().GetBody().GetUserData().(world.Entity)
		if aIsEntity && bIsEntity && c.IsTouching() {
			contacts = append(contacts, contact{a: a, b: b})
		}
	}
	return contacts
}
