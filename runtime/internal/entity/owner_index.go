package entity

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// ownerIndex holds the head of a linked list of each player's entities. When a player leaves, the server finds their
// entities without searching the whole world. A nil index keeps no lists.
type ownerIndex map[protocol.Peer]*Entity

// ownerLinks is an entity's place in its owner's list.
type ownerLinks struct{ previous, next *Entity }

// Owned returns a player's entities, in order of ID. Only a [Journaled] store keeps track of them.
func (s *Store) Owned(player protocol.Peer) []*Entity {
	var owned []*Entity
	for e := s.owners[player]; e != nil; e = e.sameOwner.next {
		owned = append(owned, e)
	}
	slices.SortFunc(owned, func(a, b *Entity) int { return cmp.Compare(a.ID, b.ID) })
	return owned
}

func (index ownerIndex) lists(e *Entity) bool { return index != nil && e.Owner != 0 && !e.Dead }

func (index ownerIndex) add(e *Entity) {
	if !index.lists(e) {
		return
	}
	next := index[e.Owner]
	if next != nil {
		next.sameOwner.previous = e
	}
	e.sameOwner = ownerLinks{next: next}
	index[e.Owner] = e
}

func (index ownerIndex) remove(e *Entity) {
	if !index.lists(e) {
		return
	}
	previous, next := e.sameOwner.previous, e.sameOwner.next
	if next != nil {
		next.sameOwner.previous = previous
	}
	switch {
	case previous != nil:
		previous.sameOwner.next = next
	case next != nil:
		index[e.Owner] = next
	default:
		delete(index, e.Owner)
	}
	e.sameOwner = ownerLinks{}
}
