package core

import "github.com/netgen-go/netgen/runtime/internal/entity"

// WorldHandle is the underlying type of world.World. Its one field is unexported, so gameplay cannot reach the
// runtime's state through it.
type WorldHandle struct{ world *World }

// WorldOf returns the world behind a handle. It is not a method, so that it cannot be mistaken for gameplay's API.
func WorldOf(h *WorldHandle) *World { return h.world }

// EntityHandle is the underlying type of world.Entity. The zero EntityHandle refers to no entity.
type EntityHandle struct {
	world *World
	ref   entity.Ref
}

// HandleOf returns the handle of one of the world's entities. A nil entity gives the zero handle.
func (w *World) HandleOf(e *entity.Entity) EntityHandle {
	if e == nil {
		return EntityHandle{}
	}
	return EntityHandle{world: w, ref: e.Ref()}
}

// HandleOfRef returns the handle for a reference to one of the world's entities, which may have died.
func (w *World) HandleOfRef(ref entity.Ref) EntityHandle { return EntityHandle{world: w, ref: ref} }

// World returns the entity's world, or nil for the zero handle.
func (h EntityHandle) World() *World { return h.world }

// Ref returns the reference to the entity.
func (h EntityHandle) Ref() entity.Ref { return h.ref }
