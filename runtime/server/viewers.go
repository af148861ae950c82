package server

import (
	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/store"
)

// viewers leads from each entity to the views of it. The lists share one pool of
// links, so that entities can come into view and go without allocating.
type viewers struct {
	first []int32  // by entity index
	links []viewer // link 0 stands for none
	free  int32
	// resting says, by entity index, that some client is not already looking out for its changes.
	resting []bool
	// sole has, by entity index, its one datagram channel, or nil. A plain view's record needs nothing else.
	sole []*store.Cell
	// moved is the entities with a public change to a datagram channel in this snapshot.
	moved bitset.Set
}

type viewer struct {
	peer                 *peer
	slot, next, previous int32
}

// cover takes in an entity that is new, or has other channels.
func (vs *viewers) cover(e *store.Entity) {
	for len(vs.first) <= e.Index {
		vs.first, vs.resting, vs.sole = append(vs.first, 0), append(vs.resting, false), append(vs.sole, nil)
	}
	count := 0
	for _, c := range e.Cells {
		if !c.Channel.Policy.OnStream() {
			vs.sole[e.Index], count = c, count+1
		}
	}
	if count != 1 {
		vs.sole[e.Index] = nil
	}
	if vs.links == nil {
		vs.links = make([]viewer, 1)
	}
}

// add returns the new link.
func (vs *viewers) add(index int32, p *peer, slot int) int32 {
	link := vs.free
	if link == 0 {
		link, vs.links = int32(len(vs.links)), append(vs.links, viewer{})
	}
	next := vs.first[index]
	vs.free, vs.links[link] = vs.links[link].next, viewer{p, int32(slot), next, 0}
	vs.first[index], vs.links[next].previous = link, link
	return link
}

func (vs *viewers) remove(index, link int32) {
	old := vs.links[link]
	if vs.links[old.next].previous = old.previous; old.previous == 0 {
		vs.first[index] = old.next
	} else {
		vs.links[old.previous].next = old.next
	}
	vs.links[link], vs.free = viewer{next: vs.free}, link
}

// each visits the clients that see an entity, with its slot.
func (vs *viewers) each(index int32, visit func(p *peer, slot int)) {
	for link := vs.first[index]; link != 0; link = vs.links[link].next {
		visit(vs.links[link].peer, int(vs.links[link].slot))
	}
}
