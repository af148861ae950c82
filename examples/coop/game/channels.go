package game

import (
	"hash/fnv"
	"math"

	"github.com/netgen-go/netgen/runtime/world"
)

// Vec3 is in metres, with Z up.
type Vec3 struct{ X, Y, Z float32 }

// Distance returns how far apart two points are.
func (v Vec3) Distance(to Vec3) float32 {
	return float32(math.Hypot(math.Hypot(float64(v.X-to.X), float64(v.Y-to.Y)), float64(v.Z-to.Z)))
}

// Transform is where something is. The server moves it.
//
//net:channel name=transform priority=high
type Transform struct {
	Pos Vec3 `net:"step=0.002,min=-512,max=512"`
}

// Locomotion is a set of bits. It is no enum, so that a bit can be added and older builds ignore it.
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
	return WeaponID(max(hash.Sum32(), 1))
}

// PlayerState is how to animate a player.
//
//net:channel name=player.state priority=high
type PlayerState struct {
	Vel                Vec3    `net:"step=0.01,min=-64,max=64"`
	LookYaw, LookPitch float32 `net:"angle=360,min=-180,step=0.1"`
	Locomotion         Locomotion
	WeaponSlot         int8
	Weapon             WeaponID
}

// Health is of players and threats alike.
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
	// ReadyAt is when a reload ends. Others see the Reloading bit.
	ReadyAt world.Tick `net:"owner"`
}

// Equipment is the attachments on a player's gun. Its owner chooses them, from those in their inventory.
//
//net:channel name=equipment ownership=owner
type Equipment struct {
	Attachments []string `net:"len=4"`
}

// Inventory is private to its owner.
//
//net:channel name=inventory
type Inventory struct {
	Items []string `net:"owner,len=32"`
}

// Survival changes slowly, so it is sent seldom.
//
//net:channel name=survival priority=low interval=1s
type Survival struct {
	Hunger, Thirst float32 `net:"owner,step=0.5,min=0,max=100"`
}

// Ability is a dash, and when it can next be used.
//
//net:channel name=ability
type Ability struct {
	ReadyAt world.Tick `net:"owner"`
}

// Condition is what ails a player.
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

// Loot can be claimed once.
//
//net:channel name=loot
type Loot struct {
	Item      string `net:"len=32"`
	ClaimedBy world.Peer
}

// Threat is the match's current wave. It is on the root entity.
//
//net:channel name=threat
type Threat struct {
	Tier, Wave uint8
	InProgress bool
}
