package core

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
)

// SetParent gives an entity another parent, or none if parent is nil.
func (w *World) SetParent(e, parent *entity.Entity) error {
	switch {
	case parent == e.Parent:
		return nil
	case e.ID == entity.RootID || parent != nil && parent.ID == entity.RootID:
		return ErrRoot
	}
	if err := e.CheckParent(parent); err != nil {
		return err
	}
	w.reparent(e, parent)
	return nil
}

// reparent counts as a teleport, because a child's coordinates may mean something else under another parent.
func (w *World) reparent(e, parent *entity.Entity) {
	e.Link(parent)
	e.ReparentedAt = w.Entities.Journal.NextSnapshot()
	w.Teleport(e)
}

// DestroyFamily removes an entity from a server's world, together with the descendants that go with it. It detaches
// the other children.
func (w *World) DestroyFamily(e *entity.Entity) {
	for len(e.Children) > 0 {
		child := e.Children[len(e.Children)-1]
		passesToServer := child.IsKeptByPlayer() && !w.Roster.Has(child.Owner)
		if child.GoesWithParent() && !passesToServer {
			w.DestroyFamily(child)
		} else {
			w.reparent(child, nil)
		}
	}
	e.Destroy()
}
