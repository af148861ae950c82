// Package testgame declares what the runtime's tests replicate.
package testgame

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Vec is a position.
type Vec struct{ X, Y, Z float32 }

// Body moves.
//
//net:channel
type Body struct {
	Pos Vec     `net:"step=0.01,min=-1000,max=1000"`
	Yaw float32 `net:"angle=360,step=0.1"`
	// Sprite stays on the machine that set it.
	Sprite string `net:"-"`
}

// Mood is an enum.
type Mood uint8

// The moods.
const (
	Calm Mood = iota
	Angry
)

// Score is discrete, and partly private.
//
//net:channel
type Score struct {
	Points int64
	Mood   Mood   `net:"enum"`
	Secret uint64 `net:"owner"`
	Target world.ID
}

// Bag is reliable, because of its lists.
//
//net:channel
type Bag struct {
	Items []int32 `net:"len=2000"`
	Coins int32
	Notes string `net:"owner"`
}

// Urgent wins a tight budget.
//
//net:channel priority=critical
type Urgent struct{ Noise [4]uint32 }

// Idle loses a tight budget.
//
//net:channel priority=background
type Idle struct{ Noise [4]uint32 }

// Clock changes at most twice a second.
//
//net:channel interval=500ms
type Clock struct{ Tick uint32 }

// Badge is set once.
//
//net:channel ownership=observer
type Badge struct{ Number int32 }

// Hand is hidden until a rule shows it.
//
//net:channel filtered
type Hand struct{ Cards []uint8 }

// Heavy takes over half of a datagram in the worst case.
//
//net:channel
type Heavy struct{ Words [100]uint32 }

// Heavier does too.
//
//net:channel
type Heavier struct{ Words [100]uint32 }
