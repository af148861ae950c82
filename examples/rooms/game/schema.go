// Package game is the rules of a round in which players run about a field and collect coins.
// The rules know nothing of rooms.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Runner is where a player is, in metres from the top left corner of the field.
//
//net:channel prediction=reconcile
type Runner struct {
	X float32 `net:"step=0.01,min=0,max=16"`
	Y float32 `net:"step=0.01,min=0,max=10"`
}

// Purse counts a player's coins. It is on the same entity as the player's Runner.
//
//net:channel reliable
type Purse struct {
	// Score counts the coins that the player has collected in this round.
	Score uint16
	// Carried counts the coins that the player has collected and has not yet banked.
	Carried uint16 `net:"owner"`
	// Saved is the player's total from every round, as it was last loaded or saved.
	Saved uint32 `net:"owner"`
}

// Coin lies in the middle of a square of the field, which is one metre wide.
//
//net:channel
type Coin struct {
	Column uint8 `net:"max=15"`
	Row    uint8 `net:"max=9"`
}

// Round is the clock of the match. It is on the root entity.
//
//net:channel
type Round struct {
	// TicksLeft is the time until play stops. Once Over is true, it is the time for which the scores are still shown.
	TicksLeft uint32
	// Over is true once play has stopped.
	Over bool

	// coins finds the coin in a square. Like any unexported field it is never sent or saved, so a server that restores
	// the world must call [IndexCoins].
	coins map[Coin]world.Entity
}

// Stick is a player's input for one tick.
//
//net:rpc command
type Stick struct {
	X, Y int8 `net:"min=-1,max=1"`
}

// Bank asks the server to add the coins that the player carries to the player's saved total.
//
//net:rpc reply=Banked rate=4
type Bank struct{}

// Banked is the reply to Bank. The server sends it only once the total is durable.
type Banked struct{ Total uint32 }
