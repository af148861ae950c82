package edges

// Loot is an element of a [Hoard].
type Loot struct {
	ID    uint32
	Count uint8
	Name  string `net:"len=24"`
}

// Hoard has collections of several kinds, one of them hidden, beside a number.
//
//net:channel
type Hoard struct {
	Items  []Loot `net:"len=2000"`
	Stalls map[string][]uint16
	Tiles  []uint8 `net:"len=65536"`
	Story  string  `net:"len=4096"`
	Buried []int32 `net:"owner"`
	Gold   int32
}

// Scroll is a text that has a ShowIf rule and a send interval, and that any client who sees it may write.
//
//net:channel filtered ownership=shared interval=100ms
type Scroll struct {
	Text string `net:"len=4096"`
}

// Comet moves steadily, and has a hidden field that does too.
//
//net:channel prediction=interpolate
type Comet struct {
	Pos  [3]float32 `net:"step=0.01,smooth"`
	Rot  [4]float32 `net:"quat,bits=11,smooth"`
	Fuel float32    `net:"step=0.1,smooth,owner"`
}

// Tail is a second datagram channel with a smooth field.
//
//net:channel
type Tail struct {
	Angle float32 `net:"angle=360,step=0.1,smooth"`
}

// Grip is where a child is held, relative to its parent.
//
//net:channel prediction=interpolate relative
type Grip struct {
	X float32 `net:"step=0.01"`
}

// Stance is where a predicted child stands, relative to its parent.
//
//net:channel prediction=reconcile relative
type Stance struct {
	X float32 `net:"step=0.01"`
}

// Stake is written by its owner, and has a hidden collection.
//
//net:channel ownership=owner
type Stake struct {
	Cards []uint8 `net:"owner,len=4"`
	Bet   uint8
}
