// Package edges declares channels and RPCs in which two features meet. Tests compose it with package testgame.
package edges

import "errors"

//go:generate go tool netgen

// Seat has an owner-only field and a send interval.
//
//net:channel interval=250ms
type Seat struct {
	Chips int32
	Card  int32 `net:"owner"`
}

// Diary is like [Seat], but travels on the stream.
//
//net:channel interval=400ms
type Diary struct {
	Title string
	Entry string `net:"owner,len=16"`
}

// Dossier has a ShowIf rule and a send interval.
//
//net:channel filtered interval=250ms
type Dossier struct{ Code int32 }

// Racer is predicted, and has an owner-only field.
//
//net:channel prediction=reconcile
type Racer struct {
	X    float32
	Fuel float32 `net:"owner"`
}

// Lever has a ShowIf rule, and any client that sees it may write it.
//
//net:channel filtered ownership=shared
type Lever struct{ Angle int32 }

// Dial has an owner-only field and a send interval, and any client may write it.
//
//net:channel ownership=shared interval=200ms
type Dial struct {
	Turn int32
	Pin  int32 `net:"owner"`
}

// Counter is interpolated. Tests only ever increase it.
//
//net:channel prediction=interpolate
type Counter struct{ N float32 }

// SlowCounter has a long send interval. Tests only ever increase it.
//
//net:channel interval=2s
type SlowCounter struct{ N int32 }

// Counted tells clients the value that an entity's [Counter] and [SlowCounter] have reached.
//
//net:rpc to=clients
type Counted struct{ N int32 }

// Paint is a counter that its owner writes, and that is sent at most twice a second.
//
//net:channel ownership=owner interval=500ms
type Paint struct{ Coats int32 }

// Painted tells the server the value that an entity's [Paint] has reached.
//
//net:rpc
type Painted struct{ Coats int32 }

// Ballast takes long to encode but few bytes to send. A few entities with it spread a join over several snapshots.
// Its long interval spares the server from checking it for changes in every snapshot.
//
//net:channel ownership=observer interval=1m
type Ballast struct{ Cells [1 << 17]bool }

// Chunk is a large channel that its owner writes.
//
//net:channel ownership=owner reliable
type Chunk struct{ Blocks [1 << 16]uint8 }

// Blueprint is a large message.
//
//net:rpc
type Blueprint struct{ Blocks [1 << 16]uint8 }

// Orders is a large command.
//
//net:rpc command
type Orders struct{ Units [1500]bool }

// Parcel holds a value that marshals itself.
//
//net:channel ownership=owner
type Parcel struct {
	Content Fragile `net:"custom"`
}

// Fragile panics when it is marshalled with the value 13.
type Fragile struct{ N uint8 }

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Fragile) MarshalBinary() ([]byte, error) {
	if f.N == 13 {
		panic("planned")
	}
	return []byte{f.N}, nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (f *Fragile) UnmarshalBinary(data []byte) error {
	if len(data) != 1 {
		return errors.New("it is not one byte")
	}
	f.N = data[0]
	return nil
}
