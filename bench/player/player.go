// Package player times netgen's codec and other serialisers on the same 16-field struct.
package player

//go:generate go tool netgen
//go:generate go tool msgp -file tuple.go -o tuple_gen.go -io=false -tests=false

// Vec3 is a position or a velocity.
type Vec3 struct{ X, Y, Z float32 }

// Quat is a rotation.
type Quat struct{ X, Y, Z, W float32 }

// Player is what a shooter sends for each player.
//
//net:sync
type Player struct {
	Pos    Vec3    `net:"step=0.002,min=-512,max=512"`
	Rot    Quat    `net:"quat,bits=12"`
	Vel    Vec3    `net:"step=0.01,min=-128,max=128"`
	Yaw    float32 `net:"angle=360,step=0.1"`
	Pitch  float32 `net:"angle=360,min=-180,step=0.1"`
	Flags  uint16
	Slot   int8
	Weapon int32
	Tick   uint32
}
