package core

import (
	"errors"
	"sync/atomic"
)

// The errors of changing a world. Package world exports and documents them.
var (
	ErrNotServer      = errors.New("only the server may do this")
	ErrDead           = errors.New("the entity does not exist")
	ErrUnknownPeer    = errors.New("the peer is not in the game")
	ErrNotInProtocol  = errors.New("it is not part of this world's protocol; compose its package's Protocol")
	ErrRoot           = errors.New("the root entity always exists, belongs to the server, and has no parent or child")
	ErrSealed         = errors.New("a visibility rule must not change the world")
	ErrWrongGoroutine = errors.New(
		"the world belongs to the goroutine that runs its server; from any other, use World.Post")
)

// Access says whether gameplay may change the world at this moment.
type Access struct {
	// Parked says that the goroutine which runs the server is asleep. Any call that is made meanwhile must come from
	// the wrong goroutine.
	Parked atomic.Bool
	// Sealed says that the runtime is asking the game's visibility rules, which must change nothing.
	Sealed bool
}

// CheckGoroutine returns [ErrWrongGoroutine] if the caller is known to be on the wrong goroutine.
func (a *Access) CheckGoroutine() error {
	if a.Parked.Load() {
		return ErrWrongGoroutine
	}
	return nil
}

// Seal forbids changes to the world while run runs, by setting Sealed.
func (a *Access) Seal(run func()) {
	a.Sealed = true
	defer func() { a.Sealed = false }()
	run()
}

// MayChange returns an error unless the caller may spawn, despawn and restructure entities here and now.
func (w *World) MayChange() error {
	switch {
	case !w.Roster.IsServer:
		return ErrNotServer
	case w.Access.Parked.Load():
		return ErrWrongGoroutine
	case w.Access.Sealed:
		return ErrSealed
	default:
		return nil
	}
}
