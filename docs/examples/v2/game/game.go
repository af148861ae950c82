// Package game is the second release of a game that the manual changes.
package game

//go:generate go tool netgen

// Hero is a player's character.
//
//net:channel
type Hero struct {
	Score int32
	Level uint8 // new in version 1.1
}
