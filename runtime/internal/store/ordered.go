package store

import (
	"cmp"
	"iter"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// ordered is a list in order of entity ID that can change while it is visited:
// removal leaves a tombstone, and addition appends.
type ordered[T member] struct {
	items                []T
	tombstones, unsorted bool
}

type member interface {
	id() protocol.ID
	gone() bool
}

func (o *ordered[T]) add(item T) {
	if n := len(o.items); n > 0 && o.items[n-1].id() > item.id() {
		o.unsorted = true
	}
	o.items = append(o.items, item)
}

// all leaves out what is added during the visit.
func (o *ordered[T]) all(w *World) iter.Seq[T] {
	return func(yield func(T) bool) {
		if o.unsorted && w.iterating == 0 {
			o.sort()
		}
		w.iterating++
		defer func() { w.iterating-- }()
		for _, item := range o.items {
			if !item.gone() && !yield(item) {
				return
			}
		}
	}
}

func (o *ordered[T]) tidy(recycle func(T)) {
	if o.tombstones {
		o.items = slices.DeleteFunc(o.items, func(item T) bool {
			gone := item.gone()
			if gone {
				recycle(item)
			}
			return gone
		})
	}
	if o.tombstones = false; o.unsorted {
		o.sort()
	}
}

func (o *ordered[T]) sort() {
	slices.SortFunc(o.items, func(a, b T) int { return cmp.Compare(a.id(), b.id()) })
	o.unsorted = false
}
