// Package zoo declares every type and tag that netgen supports, so that tests
// can run the generated code.
package zoo

import (
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/netgen-go/netgen/gen/internal/zoo/foreign"
)

//go:generate go tool netgen

// Mode is an enum whose constants have gaps, a negative value, and two names for one value.
type Mode int8

// The modes.
const (
	Back    Mode = -3
	Idle    Mode = 0
	Walk    Mode = 1
	Fly     Mode = 9
	Default      = Idle
)

// Team is a string enum with no zero value.
type Team string

// The teams.
const (
	Red  Team = "red"
	Blue Team = "blue"
)

type (
	// Metres is a named float.
	Metres float32
	// Switch is a named bool.
	Switch bool
	// Name is a named string.
	Name string
	// Quat is a quaternion that declares W first, and not in the usual order X, Y, Z, W.
	Quat struct{ W, X, Y, Z float64 }
	// Box is generic.
	Box[T any] struct{ Value T }
	// Cell is a map key.
	Cell struct{ X, Y int16 }
)

// Integers has integer fields of every width, both with and without a range.
//
//net:channel prediction=reconcile
type Integers struct {
	I8       int8
	I16      int16
	I32      int32
	I64      int64
	I        int
	U8       uint8
	U16      uint16
	U32      uint32
	U64      uint64
	U        uint
	Duration time.Duration
	On       Switch
	Percent  uint8  `net:"max=100"`
	Above    int32  `net:"min=1000,max=5000"`
	Below    int16  `net:"min=-900,max=-10"`
	Around   int64  `net:"min=-3,max=4"`
	Pair     int8   `net:"min=-1,max=0"`
	Fixed    uint8  `net:"min=7,max=7"`
	Huge     uint64 `net:"min=18446744073709551000"`
	Lopsided int64  `net:"min=-1,max=4000000000"`
	Mode     Mode   `net:"enum"`
	Team     Team   `net:"enum"`
}

// Floats has every way to send a float.
//
//net:channel prediction=reconcile
type Floats struct {
	Exact32 float32
	Exact64 float64
	Pos     foreign.Vec  `net:"step=0.002,min=-512,max=512"`
	Open    Metres       `net:"step=0.25"`
	Far     [3]float64   `net:"step=0.001"`
	Colour  [4]float32   `net:"step=0.01,min=0,max=1"`
	Offset  float64      `net:"step=0.3,min=3,max=9"`
	Ranged  float32      `net:"min=0.1,max=0.7"`
	AtMost  float64      `net:"max=-2"`
	Yaw     float32      `net:"angle=360,step=0.1"`
	Pitch   float32      `net:"angle=360,min=-180,step=0.1"`
	Odd     float64      `net:"angle=7,min=10,step=1"`
	Radians float32      `net:"angle=6.2831853,min=-3.14159265,step=0.001"`
	Unstuck float32      `net:"angle=360,min=-180"`
	Rot     Quat         `net:"quat"`
	Coarse  [4]float32   `net:"quat,bits=4"`
	Fine    foreign.Quat `net:"quat,bits=20"`
}

// Steady has every kind of field that can be smooth, beside some that cannot.
//
//net:channel prediction=interpolate
type Steady struct {
	Pos    foreign.Vec `net:"step=0.01,min=-64,max=64,smooth"`
	Flat   [2]float32  `net:"step=0.5,smooth"`
	Far    [3]float64  `net:"step=0.001,smooth"`
	Full   float64     `net:"step=1,min=-2147483648,max=2147483647,smooth"`
	Yaw    float32     `net:"angle=360,step=0.1,smooth"`
	Rot    Quat        `net:"quat,bits=11,smooth"`
	Rough  float32     `net:"step=0.1"`
	Joints [9]Joint    `net:"smooth"`
	Hidden float32     `net:"step=0.1,smooth,owner"`
}

// Arrays has arrays that are long enough for generated code to handle them in a loop.
//
//net:channel prediction=reconcile
type Arrays struct {
	Flags  [65]bool
	Grid   [20][30]int8 `net:"min=-5,max=5"`
	Joints [9]Joint
	None   [0]int32
}

// Joint has both public fields and a field that only the entity's owner receives.
type Joint struct {
	Rot    [4]float32 `net:"quat,bits=9"`
	Length float32    `net:"step=0.01,min=0,max=2"`
	Strain uint64     `net:"owner"`
}

// Containers has every variable-size type.
//
//net:channel
type Containers struct {
	foreign.Chest
	Name    Name `net:"len=8"`
	Raw     []byte
	Levels  []uint8       `net:"max=9"`
	Path    []foreign.Vec `net:"step=0.5,len=4"`
	Nested  [][]string
	Scores  map[string]int32
	Heights map[Cell]float32          `net:"step=0.5,min=1,max=10"`
	ByMode  map[Mode]map[float32]Team `net:"enum"`
	Set     map[uint8]struct{}
	Units   []struct{}
	Target  *foreign.Vec
	Deep    **[]int64
	Corners *[2]Cell
	Born    time.Time
	Address netip.Addr `net:"custom"`
	Names   [17]string
	Numbers []Integers
	Reals   []Floats
	Boxed   Box[[]Box[uint16]]
	Secret  []uint16 `net:"owner"`
	Ammo    uint8    `net:"owner,min=1"`
}

// Local has one field that is sent, and several kinds of field that are never sent.
//
//net:sync
type Local struct {
	Sent   int32
	Cache  chan int   `net:"-"`
	Lock   sync.Mutex `net:"-"`
	hidden int
	_      struct{}
}

// Empty has nothing to send.
//
//net:sync
type Empty struct{}

// Pair is an instance of a generic type.
//
//net:sync
type Pair = Box[[2]uint8]

// Touchy fails to marshal, or to unmarshal, on demand.
type Touchy struct{ Code byte }

// ErrTouchy is what a [Touchy] fails with.
var ErrTouchy = errors.New("touchy")

// MarshalBinary fails for code 1.
func (t Touchy) MarshalBinary() ([]byte, error) {
	if t.Code == 1 {
		return nil, ErrTouchy
	}
	return []byte{t.Code}, nil
}

// UnmarshalBinary fails for code 2, and panics for code 3.
func (t *Touchy) UnmarshalBinary(data []byte) error {
	t.Code = data[0]
	if t.Code == 3 {
		panic("touchy")
	}
	if t.Code == 2 {
		return ErrTouchy
	}
	return nil
}

// Custom holds a [Touchy] after a field that a failure must not change.
//
//net:sync
type Custom struct {
	Before int32
	Touchy Touchy `net:"custom"`
}

// Line is a command with every kind of field that text can hold.
//
//net:rpc command fields=17
type Line struct {
	On    Switch
	Small int8
	Big   uint64    `net:"nonzero"`
	Mode  Mode      `net:"enum"`
	Team  Team      `net:"enum"`
	Move  [2]Metres `net:"step=0.5,min=-1,max=1"`
	Yaw   float32   `net:"angle=360,step=1"`
	Exact float64
	Rot   Quat          `net:"quat"`
	Box   Box[[4]uint8] `net:"max=9"`
}

// Parcel is an RPC whose fields exercise every kind of validation check.
//
//net:rpc
type Parcel struct {
	Path   []foreign.Vec     `net:"step=0.5,min=0,max=9,len=2"`
	ByMode map[Mode]*float32 `net:"enum"`
	Note   string            `net:"nonzero"`
	When   time.Time         `net:"nonzero"`
}
