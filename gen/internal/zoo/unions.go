package zoo

import "time"

// Ability is a union. Its members are held by value and by pointer, and one of them holds another union.
//
//net:union Fireball Heal Rest w
type Ability interface{ ability() }

// Target is a union that any type could implement.
//
//net:union Cell Spot
type Target any

type (
	// Fireball is held by value.
	Fireball struct {
		Radius float32 `net:"step=0.5,min=1,max=10"`
		At     Target
	}
	// Heal is held by pointer.
	Heal struct {
		Targets []uint16 `net:"len=3"`
		Until   time.Time
	}
	// Rest takes no bits.
	Rest struct{}
	// w has the name of a generated variable.
	w struct{ N int8 }
	// Stranger implements [Ability], but is not listed.
	Stranger struct{}
	// Spot is an alias of an instance of a generic struct.
	Spot = Box[int32]
)

func (Fireball) ability() {}
func (*Heal) ability()    {}
func (*Rest) ability()    {}
func (w) ability()        {}
func (Stranger) ability() {}

// Caster has unions in every kind of place.
//
//net:channel ownership=owner
type Caster struct {
	Casting Ability
	Known   []Ability
	ByKey   map[uint8]Ability
	Queued  *Ability
	Slots   [17]Ability
	Secret  Ability `net:"owner"`
}

// Cast is a message whose union must not be nil.
//
//net:rpc
type Cast struct {
	Ability Ability `net:"nonzero"`
}
