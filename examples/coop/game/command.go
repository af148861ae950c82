// Package game is a co-operative shooter's rules: players hold out against waves of threats.
package game

import "errors"

//go:generate go tool netgen

// Version is the version of the command's envelope.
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

// Player is what a player does on one tick. Its text form is the line that a C#
// tool would write. netgen orders commands and stamps their sender itself, so
// gameplay believes neither Tick, Sequence nor PlayerID.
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
	Ready              bool
	Target             uint64
	State              uint8
}

// Validate runs on the server for every command, after its tags are checked.
func (p Player) Validate() error {
	if p.Kind == Interact && p.Target == 0 {
		return errors.New("an interaction needs a target")
	}
	return nil
}
