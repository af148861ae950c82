// Package game has every kind of descriptor, and names that are awkward in C#.
package game

import (
	"time"

	"github.com/netgen-go/netgen/internal/clientgen/csharp/testdata/geo"
	"github.com/netgen-go/netgen/runtime/world"
)

// Body is where a hero is.
//
// This comment has </summary> & <more> in it.
//
//net:channel prediction=reconcile
type Body struct {
	// Pos is smooth.
	Pos  geo.Vec    `net:"step=0.01,min=-100,max=100,smooth"`
	Rot  geo.Turn   `net:"quat"`
	Yaw  float32    `net:"angle=360,step=1,snap"`
	Ammo [35]uint8  `net:"owner"`
	Feet [2]geo.Vec `net:"step=0.5,min=-8,max=8"`
	Tag  string     `net:"inline,len=4"`
}

// Team has no zero constant.
type Team string

const (
	// Red attacks.
	Red  Team = "red"
	Blue Team = "blü" // Blue defends.
	red  Team = "dark"
)

// Hero has fields whose names need care.
//
//net:channel ownership=owner
type Hero struct {
	ID     world.ID
	Hero   string
	Equals int32
	Class  class
	Team   Team `net:"enum"`
	Born   time.Time
	Own    Item
	Other  geo.Item
	Spell  Spell
	Maybe  *[]byte
	Stats  struct{ In, Out int8 }
	Stall  Stall
	Game   Game
}

type (
	class  struct{ Names [2]string }
	Item   struct{ Name string }
	Stall  struct{}
	Game   struct{ System bool }
	System struct{ Raw []byte }
	Wire   struct{}
)

// Spell is what a hero casts.
//
//net:union Wire System
type Spell any

// Dictionary has awkward keys, and an array that is too large to be a struct.
//
//net:sync
type Dictionary struct {
	ByCell  map[geo.Vec]bool
	ByPair  map[[2]uint64]bool
	ByFloat map[float32]bool
	Tiles   [2000]uint8
}

// Client has the name of one of the runtime's classes.
//
//net:rpc to=clients unreliable
type Client struct{ N int8 }

type Mode int8

const (
	Back Mode = -3
	Idle Mode = 0
)

// Line is a command with a field of each kind.
//
//net:rpc command relay fields=17
type Line struct {
	On    bool
	Small int8
	Big   uint64     `net:"nonzero"`
	Mode  Mode       `net:"enum"`
	Team  Team       `net:"enum"`
	Move  [2]float32 `net:"step=0.5,min=-1,max=1"`
	Yaw   float32
	Exact float64
	Rot   geo.Turn `net:"quat"`
	Keys  []uint8  `net:"inline,len=3"`
}

//net:rpc reply=Receipt rate=5
type Request struct{ Item string }

type Receipt struct{ GoldLeft int32 }

//net:rpc stream=Receipt
type Watch struct{}
