// Package game is the arena's rules: two teams of ships, lasers, rockets and a crate.
// One tick function, [Match.Step], runs on the server and in every browser.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Team is a side.
type Team uint8

// The teams.
const (
	Ember Team = iota
	Frost
)

// Ship is what a player flies. Its timers count ticks down to zero.
//
//net:channel prediction=reconcile priority=high
type Ship struct {
	Pos Vec     `net:"step=0.01,min=-32,max=32"`
	Vel Vec     `net:"step=0.25,min=-64,max=64,owner"`
	Aim float32 `net:"angle=360,step=2"`
	// Cooldowns are the ticks until each can be used again.
	Cooldowns struct{ Laser, Rocket, Dash uint8 } `net:"owner"`
	// Fuse burns once the hull is gone. The ship flies on until then, so that its
	// pilot hears of the end before it comes, and never loses a shot to lag.
	Fuse    uint8 `net:"owner"`
	Wrecked bool
}

// Hull is how much more a ship can take.
//
//net:channel
type Hull struct {
	Points int16 `net:"min=0,max=100"`

	respawnAt world.Tick
}

// Pilot is a line of the scoreboard.
//
//net:channel reliable
type Pilot struct {
	Name          string `net:"len=48"`
	Team          Team   `net:"enum"`
	Kills, Deaths uint16
}

// Rocket flies straight until it bursts.
//
//net:channel prediction=reconcile
type Rocket struct {
	Pos     Vec     `net:"step=0.05,min=-32,max=32"`
	Heading float32 `net:"angle=360,step=2"`
	Team    Team    `net:"enum"`
	Burst   bool

	shooter   world.Entity
	despawnAt world.Tick
}

// Crate stops ships and rockets, and anyone can push it.
//
//net:channel prediction=reconcile
type Crate struct {
	Pos Vec `net:"step=0.01,min=-32,max=32"`
	Vel Vec `net:"step=0.25,min=-64,max=64"`
}

// Score is the round's, on the root.
//
//net:channel
type Score struct {
	Kills [2]uint8

	resetAt world.Tick
}

// Controls is a pilot's input for one tick.
//
//net:rpc command fields=6
type Controls struct {
	MoveX, MoveY        int8    `net:"min=-1,max=1"`
	Aim                 float32 `net:"angle=360,step=0.25"`
	Laser, Rocket, Dash bool
}

// Shot is the flash of a ship's laser.
//
//net:rpc to=clients unreliable
type Shot struct {
	End Vec `net:"step=0.1,min=-32,max=32"`
	// Target is the ship that it hit, or zero.
	Target world.ID
}

// Kill is news for everyone.
//
//net:rpc to=clients
type Kill struct{ Killer, Victim world.ID }

// Say is a player's line of chat.
//
//net:rpc to=server rate=4
type Say struct {
	Text string `net:"len=480,nonzero"`
}

// Said is a line of chat, passed on.
//
//net:rpc to=clients
type Said struct {
	Speaker world.ID
	Text    string `net:"len=480"`
}

// Rename changes the sender's name.
//
//net:rpc to=server rate=4
type Rename struct {
	Name string `net:"len=48,nonzero"`
}
