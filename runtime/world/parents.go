package world

import (
	"cmp"
	"iter"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
)

// SetParent makes the entity a child of parent. The zero Entity detaches it. Only the server may call it.
//
// A child is seen only with its parent, is despawned with it, crosses zones with it, and is drawn on the same timeline.
// There are two exceptions. A player always sees their own entities. And a child that belongs to a player who does not
// own the parent, such as a rider, is detached when the parent is despawned.
//
// What a child's coordinates mean is up to the game. A change of parent counts as a [Entity.Teleport], so set the new
// coordinates on the same tick. The errors include [ErrCycle] and [ErrTooDeep].
func (e Entity) SetParent(parent Entity) error {
	return e.change("set parent of", func(record *entity.Entity) error {
		if parent == (Entity{}) {
			return e.core().SetParent(record, nil)
		}
		if parent.core() != e.core() || !parent.Alive() {
			return parent.blame("the parent,", ErrDead)
		}
		return e.core().SetParent(record, parent.live())
	})
}

// Parent returns the entity's parent. It returns the zero Entity if there is none, or if this machine does not see it.
func (e Entity) Parent() Entity {
	record := e.live()
	if record == nil {
		return Entity{}
	}
	return Entity(e.core().HandleOf(record.Parent))
}

// Children visits the entity's children that this machine sees, in order of ID. The loop may despawn entities and set
// their parents. It skips an entity that is no longer a child, and does not visit a new child.
func (e Entity) Children() iter.Seq[Entity] {
	return func(yield func(Entity) bool) { e.eachChild(yield) }
}

func (e Entity) eachChild(yield func(Entity) bool) {
	record := e.live()
	if record == nil {
		return
	}
	// Room for a few children stays on the stack.
	children := make([]entity.Ref, 0, 16)
	for _, child := range record.Children {
		children = append(children, child.Ref())
	}
	slices.SortFunc(children, func(a, b entity.Ref) int { return cmp.Compare(a.ID(), b.ID()) })
	for _, ref := range children {
		child := ref.Live()
		if child != nil && child.Parent == record && !child.Absent() && !yield(Entity(e.core().HandleOf(child))) {
			return
		}
	}
}
