package edges

// Magic is a union.
//
//net:union Bolt Ward
type Magic interface{ magic() }

type (
	// Bolt is held by value.
	Bolt struct{ Power int32 }
	// Ward is held by pointer.
	Ward struct{ Rune Sealed }
)

func (Bolt) magic()  {}
func (*Ward) magic() {}

// Sealed exports no field, and so is sent through a conversion.
type Sealed struct{ n int32 }

// Seal returns the Sealed that holds a number.
func Seal(n int32) Sealed { return Sealed{n: n} }

//net:convert back=sealedFromWire
func sealedToWire(s Sealed) int32 { return s.n }

func sealedFromWire(n int32) (Sealed, error) { return Seal(n), nil }

// Wand has a public union and a hidden one.
//
//net:channel
type Wand struct {
	Ready  Magic
	Hidden Magic `net:"owner"`
}

// Satchel is predicted, and has inline and converted fields, of which some are hidden.
//
//net:channel prediction=reconcile
type Satchel struct {
	Label  string  `net:"len=4,inline"`
	Items  []int32 `net:"len=3,inline"`
	Stash  []int32 `net:"len=3,inline,owner"`
	Weight Sealed
	Code   Sealed `net:"owner"`
}
