package entity

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// ordered is a list in order of entity ID that may change while a loop ranges over it.
// An item that has gone stays in the list until compact is called, and a new item is put at the end.
type ordered[T item] struct {
	items []T
	// hasGone says that some of the items have gone.
	hasGone bool
	// unsorted says that some of the items are out of order.
	unsorted bool
}

type item interface {
	sortKey() protocol.ID
	gone() bool
}

func (o *ordered[T]) add(added T) {
	if n := len(o.items); n > 0 && o.items[n-1].sortKey() > added.sortKey() {
		o.unsorted = true
	}
	o.items = append(o.items, added)
}

// begin adds one to *loops, the count of running loops, and returns the items for a new loop. It sorts the items only
// if no other loop is running.
func (o *ordered[T]) begin(loops *int) []T {
	if o.unsorted && *loops == 0 {
		o.sort()
	}
	*loops++
	return o.items
}

// compact sorts the list, and removes the items that have gone. It appends those items to removed, and returns the
// result.
func (o *ordered[T]) compact(removed []T) []T {
	if o.hasGone {
		o.items = slices.DeleteFunc(o.items, func(candidate T) bool {
			if candidate.gone() {
				removed = append(removed, candidate)
			}
			return candidate.gone()
		})
		o.hasGone = false
	}
	if o.unsorted {
		o.sort()
	}
	return removed
}

func (o *ordered[T]) sort() {
	slices.SortFunc(o.items, func(a, b T) int { return cmp.Compare(a.sortKey(), b.sortKey()) })
	o.unsorted = false
}
