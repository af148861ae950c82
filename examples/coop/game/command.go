// Package game is a co-operative shooter's rules: each player's survivor holds out against waves of walkers.
package game

import "errors"

//go:generate go tool netgen

// Version is the version of the command's format, as its sender states it.
type Version struct {
	Major        uint16 `net:"nonzero"`
	Minor, Patch uint16
}

// Kind says what a command is mainly for.
type Kind uint8

// The kinds of command.
const (
	Movement Kind = iota
	Look
	Fire
	Reload
	Interact
	ReadyState
)

// Player is the command that says what a player does on one tick.
//
// PlayerCommand.AppendText and ParseText convert a Player to and from one line of text, for tools in other languages.
// The line holds the 17 values in order, separated by "|", with numbers and booleans as .NET writes them. The fields
// Tick, Sequence and PlayerID exist only for that line. The game ignores them, because netgen itself orders commands
// and identifies their sender.
//
//net:rpc command fields=17
type Player struct {
	Version            Version
	Tick               uint32
	Sequence           uint16
	PlayerID           uint64  `net:"nonzero"`
	Kind               Kind    `net:"enum"`
	MoveX, MoveY       float32 `net:"step=0.01,min=-1,max=1"`
	LookYaw, LookPitch float32 `net:"angle=360,min=-180,step=0.1"`
	Fire, Reload, Use  bool
	// Ready asks for the next wave to start.
	Ready bool
	// Target is the ID of the entity to use.
	Target uint64
	// State holds Locomotion bits. The Sprinting bit asks for a dash.
	State uint8
}

// Validate runs on the server for every command, after its tags are checked.
func (p Player) Validate() error {
	if p.Kind == Interact && p.Target == 0 {
		return errors.New("an interaction needs a target")
	}
	return nil
}
