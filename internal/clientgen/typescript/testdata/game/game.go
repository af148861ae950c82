// Package game has every kind of descriptor, and names that are awkward in TypeScript.
package game

import (
	"time"

	"github.com/netgen-go/netgen/internal/clientgen/typescript/testdata/geo"
	"github.com/netgen-go/netgen/runtime/world"
)

// Body is where a hero is.
//
// This comment has */ in it.
// @ts-expect-error is not an order here.
//
//net:channel prediction=reconcile
type Body struct {
	// Pos is smooth.
	Pos  geo.Vec    `net:"step=0.01,min=-100,max=100,smooth"`
	Rot  [4]float32 `net:"quat"`
	Yaw  float32    `net:"angle=360,step=1,snap"`
	Ammo [20]uint8  `net:"owner"`
	Tag  string     `net:"inline,len=4"`
}

// Team has no zero constant.
type Team string

const (
	// Red attacks.
	Red       Team = "red"
	Blue      Team = "blue" // Blue defends.
	__proto__ Team = "proto"
)

// Hero has fields whose names need care.
//
//net:channel ownership=owner
type Hero struct {
	ID          world.ID
	IDs         []world.Peer
	URLPath     string
	Constructor int32
	Class       class
	Team        Team `net:"enum"`
	Seed        uint64
	Born        time.Time
	Own         Item
	Other       geo.Item
	Narrow      Box[int64] `net:"min=0,max=9"`
	Wide        Box[int64]
	Spell       Spell
	Maybe       *[]byte
}

type (
	class      struct{ Delete bool }
	Item       struct{ Name string }
	Box[T any] struct{ Value T }
	Uint8Array struct{ Raw []byte }
	Object     struct{}
)

// Spell is what a hero casts.
//
//net:union Object Uint8Array
type Spell any

// Map hides a global, and has awkward keys.
//
//net:sync
type Map struct {
	ByCell  map[geo.Vec]bool
	ByPair  map[[2]uint64]bool
	ByFloat map[float32]bool
	ByName  map[string]bool
}

// Client has the name of one of the runtime's exports.
//
//net:rpc to=clients unreliable
type Client struct{ N int8 }

//net:rpc command relay
type Pad struct {
	Move int8 `net:"min=-1,max=1"`
	Jump bool
	Aim  float32
	Tick world.Tick
}

//net:rpc reply=Receipt rate=5
type Request struct{ Item string }

type Receipt struct{ GoldLeft int32 }

//net:rpc stream=Receipt
type Watch struct{}
