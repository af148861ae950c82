// Package store declares the type that world.ValueError is an alias of, and nothing else.
// The import path of that type is a part of the released API, so the type cannot move to package entity.
package store

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// ValueError says which value a fault is in. Package world exports it.
type ValueError struct {
	// Entity is the entity that has the value.
	Entity protocol.ID
	// Channel is the name of the value's channel.
	Channel string
	// Err is the fault.
	Err error
}

func (e *ValueError) Error() string {
	return fmt.Sprintf("channel %s of entity %d: %v", e.Channel, e.Entity, e.Err)
}

func (e *ValueError) Unwrap() error { return e.Err }
