package testgame

import "errors"

// Say goes to the server.
//
//net:rpc
type Say struct {
	N    int32
	Text string `net:"len=2000000"`
}

// Poke has a fixed layout, a rate and rules.
//
//net:rpc rate=5
type Poke struct {
	Who   uint8 `net:"nonzero"`
	Force float32
}

// Validate refuses one value with text that must stay on the server.
func (p Poke) Validate() error {
	if p.Who == 13 {
		return errors.New("unlucky, and secret")
	}
	return nil
}

// Move has a fixed layout and no rate.
//
//net:rpc
type Move struct {
	To Vec `net:"step=0.01,min=-100,max=100"`
}

// Ping may be lost.
//
//net:rpc unreliable
type Ping struct {
	N       int32
	Padding []byte `net:"len=2000"`
}

// Tell goes to clients.
//
//net:rpc to=clients
type Tell struct {
	N    int32
	Text string `net:"len=100000"`
}

// Flash goes to clients, and may be lost.
//
//net:rpc to=clients unreliable
type Flash struct{ N int32 }

// Ask is a request to the server.
//
//net:rpc reply=Answer
type Ask struct{ N int32 }

// Quiz is a request to a client.
//
//net:rpc to=clients reply=Answer
type Quiz struct{ N int32 }

// List is a request for a stream.
//
//net:rpc stream=Answer
type List struct{ N int32 }

// Answer is a reply.
type Answer struct {
	N int32 `net:"nonzero"`
}

// Terrain is the base of a log.
//
//net:rpc to=clients
type Terrain struct{ Sum uint32 }

// Dig is its event.
//
//net:rpc to=clients
type Dig struct{ Depth uint32 }

// Pad is a command.
//
//net:rpc command fields=3
type Pad struct {
	Tick uint32
	X    float32 `net:"step=0.01,min=-1,max=1"`
	Fire bool
}

// Validate refuses one value.
func (p Pad) Validate() error {
	if p.X == -1 && p.Fire {
		return errors.New("no firing in full retreat")
	}
	return nil
}

// Cursor is written by its owner.
//
//net:channel ownership=owner
type Cursor struct {
	X float32 `net:"step=0.1,min=-1000,max=1000"`
}

// Loadout is written by its owner, reliably.
//
//net:channel ownership=owner
type Loadout struct{ Name string }

// Board is written by anyone.
//
//net:channel ownership=shared
type Board struct {
	Mark int32
	Code int32 `net:"owner"`
}
