// Package game is the arena's rules: two teams of ships, lasers, rockets and a crate.
// One tick function, [Match.Step], runs on the server and in every browser.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Team is one of the two sides.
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
	// Cooldowns holds the ticks until the laser, the rocket and the dash can each be used again.
	Cooldowns struct{ Laser, Rocket, Dash uint8 } `net:"owner"`
	// Fuse is the ticks from the loss of the hull until the ship is wrecked. The ship can fly and shoot meanwhile.
	// The delay lets the pilot's machine hear of the wreck in advance, so it never predicts a shot that cannot happen.
	Fuse uint8 `net:"owner"`
	// Burning tells everyone that the fuse is lit. Shots pass through a burning ship, which has no hull to damage.
	// The field is in Ship and not in Hull so that lag compensation rewinds it together with the position.
	Burning bool
	// Wrecked is true from the end of the fuse until the ship respawns.
	Wrecked bool
}

// Hull is how much more damage a ship can take.
//
//net:channel
type Hull struct {
	Points int16 `net:"min=0,max=100"`

	// respawnAt is the tick on which a ship that has lost its hull comes back. Unexported fields are never sent.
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
	// Burst says that the rocket has hit something and stopped.
	Burst bool

	// shooter is the ship that fired the rocket.
	shooter world.Entity
	// despawnAt is the tick on which the server removes the rocket. It is 0 until the rocket has exploded.
	despawnAt world.Tick
}

// Crate stops ships and rockets, and anyone can push it.
//
//net:channel prediction=reconcile
type Crate struct {
	Pos Vec `net:"step=0.01,min=-32,max=32"`
	Vel Vec `net:"step=0.25,min=-64,max=64"`
}

// Score is the score of the current round. It is on the root entity.
//
//net:channel
type Score struct {
	// Kills is indexed by Team.
	Kills [2]uint8

	// resetAt is the tick on which the next round starts. It is 0 while a round is being played.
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
	// End is where the beam stopped.
	End Vec `net:"step=0.1,min=-32,max=32"`
	// Target is the ship that the beam hit, or zero for a miss.
	Target world.ID
}

// Kill tells everyone that one ship has destroyed another.
//
//net:rpc to=clients
type Kill struct{ Killer, Victim world.ID }

// Say is a player's line of chat.
//
//net:rpc to=server rate=4
type Say struct {
	Text string `net:"len=480,nonzero"`
}

// Said is a line of chat that the server passes on to everyone.
//
//net:rpc to=clients
type Said struct {
	// Speaker is the ship of the player who wrote the line.
	Speaker world.ID
	Text    string `net:"len=480"`
}

// Rename changes the sender's name.
//
//net:rpc to=server rate=4
type Rename struct {
	Name string `net:"len=48,nonzero"`
}
