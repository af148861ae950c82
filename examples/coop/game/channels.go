package game

import (
	"hash/fnv"
	"math"

	"github.com/netgen-go/netgen/runtime/world"
)

// Vec3 is a point or a velocity. Its unit of length is the metre, and Z points up.
type Vec3 struct{ X, Y, Z float32 }

// Distance returns how far apart two points are.
func (v Vec3) Distance(to Vec3) float32 {
	return float32(math.Hypot(math.Hypot(float64(v.X-to.X), float64(v.Y-to.Y)), float64(v.Z-to.Z)))
}

// Transform is an entity's position. Only the server changes it.
//
//net:channel name=transform priority=high
type Transform struct {
	Pos Vec3 `net:"step=0.002,min=-512,max=512"`
}

// Locomotion is a set of bits that say how a player is moving.
// It is not tagged as an enum, so that a later version can add a bit which older builds ignore.
type Locomotion uint16

// The locomotion bits.
const (
	Grounded Locomotion = 1 << iota
	Crouched
	Sprinting
	AimingDownSights
	Firing
	Reloading
	Jumping
	LeanLeft
	LeanRight
	Dead
)

// WeaponID names a kind of weapon. Zero is unarmed.
type WeaponID int32

// WeaponIDOf returns the FNV-1a hash of a weapon's name, which every machine and language agrees on.
func WeaponIDOf(name string) WeaponID {
	if name == "" {
		return 0
	}
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return WeaponID(max(hash.Sum32(), 1)) // Zero is kept for the unarmed.
}

// PlayerState is what another machine needs in order to animate a player.
//
//net:channel name=player.state priority=high
type PlayerState struct {
	Vel                Vec3    `net:"step=0.01,min=-64,max=64"`
	LookYaw, LookPitch float32 `net:"angle=360,min=-180,step=0.1"`
	Locomotion         Locomotion
	WeaponSlot         int8
	Weapon             WeaponID
}

// Health is how much more damage a survivor or a walker can take.
//
//net:channel name=health priority=critical
type Health struct {
	Points uint8 `net:"max=100"`
}

// Weapon is the state of a player's gun.
//
//net:channel name=weapon-state
type Weapon struct {
	Rounds uint8 `net:"owner,max=30"`
	// ReadyAt is the tick on which a reload ends. Other players see only the Reloading bit of PlayerState.
	ReadyAt world.Tick `net:"owner"`
}

// Equipment is the attachments on a player's gun.
// The owner's machine writes this channel, and the server accepts only attachments from the owner's inventory.
//
//net:channel name=equipment ownership=owner
type Equipment struct {
	Attachments []string `net:"len=4"`
}

// Inventory is the items that a player carries. Only that player is sent them.
//
//net:channel name=inventory
type Inventory struct {
	Items []string `net:"owner,len=32"`
}

// Survival is a player's needs. They change slowly, so the channel is sent at most once a second.
//
//net:channel name=survival priority=low interval=1s
type Survival struct {
	Hunger, Thirst float32 `net:"owner,step=0.5,min=0,max=100"`
}

// Ability holds the tick on which a player can next dash.
//
//net:channel name=ability
type Ability struct {
	ReadyAt world.Tick `net:"owner"`
}

// Condition is a player's ailments, which every player sees.
//
//net:channel name=condition
type Condition struct{ Starving bool }

// Crafting is what a player is making, and when it will be done.
//
//net:channel name=crafting
type Crafting struct {
	Item   string     `net:"owner,len=32"`
	DoneAt world.Tick `net:"owner"`
}

// Interaction is the state of a door or a switch.
//
//net:channel name=interaction
type Interaction struct{ Open bool }

// Loot is an item that one player can claim.
//
//net:channel name=loot
type Loot struct {
	Item string `net:"len=32"`
	// ClaimedBy is world.Server until a player claims the item.
	ClaimedBy world.Peer
}

// Threat is the match's current wave. It is on the root entity.
//
//net:channel name=threat
type Threat struct {
	// Tier counts from 1, and is 0 before the first wave.
	Tier uint8
	// Wave counts from 1 within each tier.
	Wave uint8
	// InProgress is false between waves.
	InProgress bool
}
