// Package game is the game of the conformance matches. It has one of everything that a client must handle. A client in
// another language must port [Step], and nothing else.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Vec is a position.
type Vec struct{ X, Y float32 }

// Hero is a player's predicted body.
//
//net:channel prediction=reconcile
type Hero struct {
	X, Speed float32 `net:"step=0.01,min=-10000,max=10000"`
	Shots    uint8
	Fuel     int32 `net:"owner"`
}

// Dart is a predicted spawn, or a crate that everyone predicts if its Life is negative.
//
//net:channel prediction=reconcile
type Dart struct {
	X    float32 `net:"step=0.01,min=-10000,max=10000"`
	Life int16
}

// Pose has one field for each way to interpolate.
//
//net:channel prediction=interpolate
type Pose struct {
	Pos   Vec        `net:"step=0.01,min=-1000,max=1000,smooth"`
	Yaw   float32    `net:"angle=360,step=0.1"`
	Rot   [4]float32 `net:"quat"`
	Frame int32
	Zoom  float32 `net:"snap"`
	Heat  float32 `net:"owner"`
}

// Drift is interpolated, and is sent at most four times a second.
//
//net:channel prediction=interpolate interval=250ms
type Drift struct {
	X float32 `net:"step=0.01,min=-1000,max=1000"`
}

// Seat is interpolated, and is relative to its entity's parent.
//
//net:channel prediction=interpolate relative
type Seat struct {
	X float32 `net:"step=0.01,min=-1000,max=1000"`
}

// Token is written by its owner in datagrams.
//
//net:channel ownership=owner prediction=interpolate
type Token struct {
	X float32 `net:"step=0.01,min=-1000,max=1000"`
}

// Board is written by anyone.
//
//net:channel ownership=shared prediction=interpolate
type Board struct {
	X    float32 `net:"step=0.01,min=-1000,max=1000"`
	Code int32   `net:"owner"`
}

// Loadout is written by its owner on the stream, at most ten times a second.
//
//net:channel ownership=owner interval=100ms
type Loadout struct{ Name string }

// Sign is written by anyone. Its text is not always UTF-8, and some clients replace the bad bytes as they decode it.
// They must not send that replacement back as a write. The matches check only the bytes sent, and not a Sign's value.
//
//net:channel ownership=shared
type Sign struct {
	Text  string `net:"len=8"`
	Votes int32
}

// Badge is like Sign, for an inline string.
//
//net:channel ownership=shared
type Badge struct {
	Text string `net:"inline,len=8"`
}

// Score has exact values that travel in datagrams.
//
//net:channel
type Score struct {
	Points int64
	Secret uint64 `net:"owner"`
	Target world.ID
}

// Bag has collections, which travel on the stream as edits.
//
//net:channel
type Bag struct {
	Items []int32 `net:"len=20000"`
	Stock map[uint16]int32
	Diary string `net:"len=4000"`
	Notes string `net:"owner"`
}

// Pad is a player's command.
//
//net:rpc command relay
type Pad struct {
	Move  int8    `net:"min=-1,max=1"`
	Aim   float32 `net:"step=0.01,min=-1,max=1"`
	Fire  bool
	Blink bool
}

// Say is a reliable message to the server.
//
//net:rpc
type Say struct {
	Text string `net:"len=100000"`
}

// Ping is an unreliable message to the server.
//
//net:rpc unreliable
type Ping struct{ N int32 }

// Tell is a reliable message to clients.
//
//net:rpc to=clients
type Tell struct{ N int32 }

// Bang is the effect of a shot.
//
//net:rpc to=clients unreliable
type Bang struct{ N int32 }

// Ask is a request to the server, which refuses a negative N and never answers zero.
//
//net:rpc reply=Answer
type Ask struct{ N int32 }

// Count is a request to the server for N replies.
//
//net:rpc stream=Answer
type Count struct{ N int32 }

// Quiz is a request to a client, which refuses a negative N and otherwise answers twice N.
//
//net:rpc to=clients reply=Answer
type Quiz struct{ N int32 }

// Survey is a request to a client for N replies, which count up from zero.
//
//net:rpc to=clients stream=Answer
type Survey struct{ N int32 }

// Answer is the reply to each request.
type Answer struct{ N int32 }

// Terrain is the base of a retained log.
//
//net:rpc to=clients
type Terrain struct{ N int32 }

// Dig is an event in that log.
//
//net:rpc to=clients
type Dig struct{ N int32 }

// Digs is the retained log.
var Digs = world.NewLog(TerrainRPC, DigRPC)
