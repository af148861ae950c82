package main

//go:generate go tool netgen

// Item is an element of an inventory.
//
//net:channel
type Item struct {
	ID          uint32
	Kind, Count uint16
	Name        string `net:"len=24"`
}

// ItemList is an inventory as a slice.
//
//net:channel
type ItemList struct {
	Items []Item `net:"len=20000"`
}

// ItemMap is an inventory as a map.
//
//net:channel
type ItemMap struct{ Items map[uint32]Item }

// TileSlice is a tile map as a slice.
//
//net:channel
type TileSlice struct {
	Tiles []uint8 `net:"len=65536"`
}

// TileArray is a tile map as an array.
//
//net:channel reliable
type TileArray struct{ Tiles [65536]uint8 }

// ChatLog is the recent lines of a chat, as state.
//
//net:channel
type ChatLog struct{ Lines []string }

// ChatLine is one line of a chat, as a message.
//
//net:rpc to=clients
type ChatLine struct{ Text string }

// Ability is a union.
//
//net:union Fireball Heal
type Ability interface{ ability() }

type (
	// Fireball is an [Ability].
	Fireball struct{ Damage, Cooldown uint8 }
	// Heal is an [Ability].
	Heal struct{ Amount, Cooldown uint8 }
)

func (Fireball) ability() {}
func (Heal) ability()     {}

// UnionAbilities holds abilities of different types.
//
//net:channel
type UnionAbilities struct{ Abilities []Ability }

// Slot is an ability of any kind, in one struct.
type Slot struct{ Kind, Power, Cooldown uint8 }

// InlineAbilities holds abilities in lanes.
//
//net:channel
type InlineAbilities struct {
	Slots []Slot `net:"len=8,inline"`
}

// Place is a position, either in the world or on a parent.
//
//net:channel prediction=interpolate relative
type Place struct {
	Pos [3]float32 `net:"step=0.01,min=-1000,max=1000"`
}

// Transform is a rigid body.
//
//net:channel
type Transform struct {
	Pos [3]float32 `net:"step=0.01,min=-1000,max=1000"`
	Rot [4]float32 `net:"quat,bits=11"`
}

// SmoothTransform is a [Transform] with the tag smooth.
//
//net:channel
type SmoothTransform struct {
	Pos [3]float32 `net:"step=0.01,min=-1000,max=1000,smooth"`
	Rot [4]float32 `net:"quat,bits=11,smooth"`
}
