package entity

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/internal/limits"
)

// This file links entities to their parents. A family is an entity that has no parent, together with its descendants.

// The reasons for refusing a parent. Package world exports them.
var (
	ErrCycle   = errors.New("an entity cannot be its own ancestor")
	ErrTooDeep = fmt.Errorf("an entity may have at most %d ancestors", limits.MaxAncestors)
)

// family is an entity's place among its relatives.
type family struct {
	// Parent is nil for an entity that has no parent. Change it with [Entity.Link].
	Parent *Entity
	// Children is in no particular order. A loop over it must not link or destroy any entity.
	Children []*Entity
	// place is the entity's index in its parent's Children.
	place int32
}

// HasFamilies reports whether any entity has a parent.
func (s *Store) HasFamilies() bool { return s.links > 0 }

// Top returns the entity's topmost ancestor, or the entity itself if it has no parent.
func (e *Entity) Top() *Entity {
	for e.Parent != nil {
		e = e.Parent
	}
	return e
}

// Descendants visits the entity's children, their children and so on, each before its own children.
func (e *Entity) Descendants(yield func(*Entity) bool) { e.visitDescendants(yield) }

func (e *Entity) visitDescendants(yield func(*Entity) bool) (finished bool) {
	for _, child := range e.Children {
		if !yield(child) || !child.visitDescendants(yield) {
			return false
		}
	}
	return true
}

// CheckParent returns an error if making parent the entity's parent would give a cycle, or too deep a family.
func (e *Entity) CheckParent(parent *Entity) error {
	ancestors := 0
	for above := parent; above != nil; above = above.Parent {
		if above == e {
			return ErrCycle
		}
		ancestors++
	}
	if ancestors+e.height() > limits.MaxAncestors {
		return ErrTooDeep
	}
	return nil
}

// height returns the number of generations below the entity.
func (e *Entity) height() (generations int) {
	for _, child := range e.Children {
		generations = max(generations, 1+child.height())
	}
	return generations
}

// Link sets the entity's parent, which may be nil. [Entity.CheckParent] must allow the parent.
func (e *Entity) Link(parent *Entity) {
	if old := e.Parent; old != nil {
		last := len(old.Children) - 1
		old.Children[e.place] = old.Children[last]
		old.Children[e.place].place = e.place
		old.Children = old.Children[:last]
		e.store.links--
	}
	e.Parent = parent
	if parent != nil {
		e.place = int32(len(parent.Children))
		parent.Children = append(parent.Children, e)
		e.store.links++
	}
	e.MarkRestructured()
}

// TryLink is [Entity.Link] for a parent that is named by another machine or by a file. It does nothing and returns
// false if the parent is nil, or may not be the entity's parent.
func (e *Entity) TryLink(parent *Entity) bool {
	isAllowed := parent != nil && parent.ID != RootID && e.ID != RootID && e.CheckParent(parent) == nil
	if isAllowed {
		e.Link(parent)
	}
	return isAllowed
}

// unlinkAll takes the entity out of its family.
func (e *Entity) unlinkAll() {
	for len(e.Children) > 0 {
		e.Children[len(e.Children)-1].Link(nil)
	}
	e.Link(nil)
}

// GoesWithParent reports whether a child is despawned with its parent. A child that belongs to a player who does not
// own the parent is detached instead.
func (e *Entity) GoesWithParent() bool { return e.Owner == 0 || e.Owner == e.Parent.Owner }

// IsKeptByPlayer reports whether a player owns the entity, and it will pass to the server when they leave.
func (e *Entity) IsKeptByPlayer() bool { return e.Kept && e.Owner != 0 }

// HasEnded reports whether a client predicts that the entity has been despawned, by itself or with an ancestor.
func (e *Entity) HasEnded() bool { return e.Ended || e.Parent != nil && e.endsWithParent() }

func (e *Entity) endsWithParent() bool {
	for ; e.Parent != nil && e.GoesWithParent(); e = e.Parent {
		if e.Parent.Ended {
			return true
		}
	}
	return false
}
