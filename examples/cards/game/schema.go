// Package game is a trick-taking card game for three, with hidden hands and ratings in a slow database.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

const (
	// Players is how many players a table seats.
	Players = 3
	// HandSize is how many cards each player is dealt.
	HandSize = 5
)

// Card is a number from 0 to 51. Each suit has thirteen numbers in a row, from the two up to the ace.
type Card uint8

// Suit returns a number from 0 to 3.
func (c Card) Suit() int { return int(c) / 13 }

// String returns the rank and the suit, such as "QH" for the queen of hearts.
func (c Card) String() string {
	const ranks, suits = "23456789TJQKA", "CDHS"
	return string(ranks[c%13]) + string(suits[c.Suit()%4])
}

// Phase is how far a table has got.
type Phase uint8

// The phases.
const (
	Waiting Phase = iota // Seats are empty, or ratings are still loading.
	Playing              // The cards have been dealt.
	Saving               // The result is being stored.
	Over                 // The result has been stored, or storing it has failed.
)

// Table is the public state of the game. It is on the root entity, which everyone sees.
//
//net:channel
type Table struct {
	Phase Phase `net:"enum"`
	// Turn is the player who must play next.
	Turn world.Peer
	// Trick is the cards on the table, in the order in which they were played.
	Trick []Card `net:"len=3,max=51"`
}

// Seat is one player's state. Hand and Held are in the same channel so that they reach a client together.
//
//net:channel
type Seat struct {
	Name   string `net:"len=32"`
	Rating int32
	// Tricks is how many tricks the player has won in this game.
	Tricks uint8
	// Held is the number of cards in Hand, which every player may know.
	Held uint8
	// Hand is sent only to the seat's owner.
	Hand []Card `net:"owner,len=5,max=51"`
}

// Play asks to play a card.
//
//net:rpc reply=Played rate=10
type Play struct {
	Card Card `net:"max=51"`
}

// Played is the reply to a card that was allowed.
type Played struct{}

// Taken says who won a trick, which is then cleared from the table.
//
//net:rpc to=clients
type Taken struct {
	By    world.Peer
	Trick []Card `net:"len=3,max=51"`
}
