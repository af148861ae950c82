package zoo

import "math/big"

// Buff is an element whose zero value is out of range, and that has an inline field of its own.
type Buff struct {
	Power float32 `net:"step=0.5,min=1,max=10"`
	Team  Team    `net:"enum"`
	Marks []int8  `net:"len=2,inline"`
}

// Inlines has inline strings and slices, and is predicted.
//
//net:channel prediction=reconcile
type Inlines struct {
	Tag    Name      `net:"len=20,inline"`
	Raw    []byte    `net:"len=4,inline"`
	Buffs  []Buff    `net:"len=5,inline"`
	Trail  []float32 `net:"len=3,inline,step=0.25"`
	Pair   [2]string `net:"len=9,inline"`
	Secret []uint16  `net:"len=3,inline,owner"`
}

// Order is a command with inline fields. Its Price is converted first.
//
//net:rpc command
type Order struct {
	Units []uint8  `net:"len=3,inline,nonzero,max=9"`
	Price *big.Int `net:"len=5,inline"`
}
