// Package testgame declares the channels and RPCs that the runtime's tests replicate.
package testgame

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Vec is a position.
type Vec struct{ X, Y, Z float32 }

// Body is a channel with a position. It travels in datagrams.
//
//net:channel
type Body struct {
	Pos Vec     `net:"step=0.01,min=-1000,max=1000"`
	Yaw float32 `net:"angle=360,step=0.1"`
	// Sprite is not replicated.
	Sprite string `net:"-"`
}

// Mood is an enum.
type Mood uint8

// The moods.
const (
	Calm Mood = iota
	Angry
)

// Score is a channel of exact values that travels in datagrams. Only the owner sees its Secret.
//
//net:channel
type Score struct {
	Points int64
	Mood   Mood   `net:"enum"`
	Secret uint64 `net:"owner"`
	Target world.ID
}

// Bag is a channel that travels on the stream, because it has a list and a string.
//
//net:channel
type Bag struct {
	Items []int32 `net:"len=2000"`
	Coins int32
	Notes string `net:"owner"`
}

// Urgent is a channel that is sent first when the budget is tight.
//
//net:channel priority=critical
type Urgent struct{ Noise [4]uint32 }

// Idle is a channel that is sent last when the budget is tight.
//
//net:channel priority=background
type Idle struct{ Noise [4]uint32 }

// Clock is a channel that is sent at most twice a second.
//
//net:channel interval=500ms
type Clock struct{ Tick uint32 }

// Badge is a channel that cannot change once it is set.
//
//net:channel ownership=observer
type Badge struct{ Number int32 }

// Hand is a channel that is hidden until a ShowIf rule shows it.
//
//net:channel filtered
type Hand struct{ Cards []uint8 }

// Heavy is a channel that takes over half of a datagram in the worst case.
//
//net:channel
type Heavy struct{ Words [100]uint32 }

// Heavier is as large as Heavy, so an entity with both channels does not fit in a datagram.
//
//net:channel
type Heavier struct{ Words [100]uint32 }
