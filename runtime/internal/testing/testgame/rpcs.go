package testgame

import "errors"

// Say is a reliable message to the server. Its Text may be longer than the limit on a message.
//
//net:rpc
type Say struct {
	N    int32
	Text string `net:"len=2000000"`
}

// Poke is a message with a fixed layout, a rate limit and validation.
//
//net:rpc rate=5
type Poke struct {
	Who   uint8 `net:"nonzero"`
	Force float32
}

// Validate refuses a Who of 13. The text of the error must never reach the client.
func (p Poke) Validate() error {
	if p.Who == 13 {
		return errors.New("unlucky, and secret")
	}
	return nil
}

// Move is a message with a fixed layout and no rate limit.
//
//net:rpc
type Move struct {
	To Vec `net:"step=0.01,min=-100,max=100"`
}

// Ping is an unreliable message to the server.
//
//net:rpc unreliable
type Ping struct {
	N       int32
	Padding []byte `net:"len=2000"`
}

// Tell is a reliable message to clients.
//
//net:rpc to=clients
type Tell struct {
	N    int32
	Text string `net:"len=100000"`
}

// Flash is an unreliable message to clients.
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

// List is a request to the server for a stream of replies.
//
//net:rpc stream=Answer
type List struct{ N int32 }

// Answer is the reply to Ask, Quiz and List.
type Answer struct {
	N int32 `net:"nonzero"`
}

// Terrain is the base of a retained log whose events are of type Dig.
//
//net:rpc to=clients
type Terrain struct{ Sum uint32 }

// Dig is an event in a retained log whose base is a Terrain.
//
//net:rpc to=clients
type Dig struct{ Depth uint32 }

// Pad is a player's command for one tick.
//
//net:rpc command fields=3
type Pad struct {
	Tick uint32
	X    float32 `net:"step=0.01,min=-1,max=1"`
	Fire bool
}

// Validate refuses a command that fires while X is -1, so that tests have an invalid command to send.
func (p Pad) Validate() error {
	if p.X == -1 && p.Fire {
		return errors.New("no firing in full retreat")
	}
	return nil
}

// Cursor is a channel that its owner writes in datagrams.
//
//net:channel ownership=owner
type Cursor struct {
	X float32 `net:"step=0.1,min=-1000,max=1000"`
}

// Loadout is a channel that its owner writes on the stream.
//
//net:channel ownership=owner
type Loadout struct{ Name string }

// Board is a channel that any client may write. Only the owner sees its Code.
//
//net:channel ownership=shared
type Board struct {
	Mark int32
	Code int32 `net:"owner"`
}
