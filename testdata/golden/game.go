// Package golden is the input of the files in the golden folder.
package golden

import "github.com/netgen-go/netgen/runtime/world"

type Vec3 struct{ X, Y, Z float32 }

type Quat struct{ X, Y, Z, W float32 }

type Stance uint8

const (
	Standing Stance = iota
	Crouched
	Prone Stance = 7
)

//net:sync
//net:channel name=transform prediction=reconcile priority=high
type Body struct {
	Pos    Vec3    `net:"step=0.002,min=-512,max=512"`
	Rot    Quat    `net:"quat,bits=12"`
	Yaw    float32 `net:"angle=360,step=0.1"`
	Stance Stance  `net:"enum"`
	Target world.ID
	Keys   [40]bool
}

//net:channel name=inventory interval=250ms
type Backpack struct {
	Items  []uint16 `net:"len=64"`
	Prices map[string]int32
	Ammo   uint8 `net:"owner"`
}

//net:rpc command fields=4
type Input struct {
	Move [2]float32 `net:"step=0.01,min=-1,max=1"`
	Yaw  float32    `net:"angle=360,step=0.1"`
	Fire bool
}

//net:rpc to=server reply=Receipt rate=5
type Buy struct{ Item uint16 }

type Receipt struct{ Paid int32 }
