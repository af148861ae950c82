package replicate

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
)

const (
	// linksPerPage is the number of links in each array of [viewerIndex.pages]. Growing adds a page and copies no
	// links. With many clients and entities, copying them all would take longer than a tick.
	linksPerPage = 256
	// unlinksPerTick is the most slots of removed clients that one tick takes out of the index.
	unlinksPerTick = 16 << 10
	// noLink ends a list. The link with that number exists, so that writing to it needs no test, but it is never read.
	noLink = 0
)

// viewerIndex lists the clients that see each entity, so that a change is marked only for those clients. Each entity
// has a linked list. The lists share one pool of links, so adding and removing a viewer rarely allocates. The slices
// entities, first, resting and soleCell are indexed by [entity.Entity.Index].
type viewerIndex struct {
	entities []*entity.Entity
	// first holds the first link of each entity's list.
	first []int32
	// resting says, for each entity, that some client who sees the entity does not have its slot in
	// [slotTable.pending]. While an entity keeps changing, its slots stay pending, and its list of viewers need not be
	// walked at all.
	resting []bool
	// soleCell holds the cell of each entity's only datagram channel, or nil if the entity has several or none. For a
	// client who sees just the public fields, the entity's record can be written from that cell alone.
	soleCell []*entity.Cell
	// moved holds the entities in which a public field of a datagram channel has changed in this snapshot.
	moved bitset.Set

	pages []*[linksPerPage]viewerLink
	// highest is the highest link that has ever been used.
	highest int32
	// free is the first link in the list of unused links.
	free int32
	// removed lists the clients that have gone and that are still in some entities' lists. Marking changes for such a
	// client does no harm.
	removed []*Client
}

// viewerLink is one element of an entity's list: a client that sees the entity, and the entity's slot for that client.
type viewerLink struct {
	client         *Client
	slot           int32
	next, previous int32
}

// noteRestructured updates the index for an entity that is new, or whose set of channels may have changed.
func (x *viewerIndex) noteRestructured(e *entity.Entity) {
	for len(x.first) <= e.Index {
		x.entities = append(x.entities, nil)
		x.first = append(x.first, noLink)
		x.resting = append(x.resting, false)
		x.soleCell = append(x.soleCell, nil)
	}
	x.entities[e.Index] = e
	datagramCells := 0
	for _, c := range e.Cells {
		if !c.Channel.Policy.OnStream() {
			x.soleCell[e.Index] = c
			datagramCells++
		}
	}
	if datagramCells != 1 {
		x.soleCell[e.Index] = nil
	}
}

func (x *viewerIndex) link(number int32) *viewerLink {
	return &x.pages[uint32(number)/linksPerPage][uint32(number)%linksPerPage]
}

// add puts a client and its slot at the front of an entity's list, and returns the number of the new link.
func (x *viewerIndex) add(entityIndex int32, c *Client, slot int) int32 {
	number := x.free
	if number != noLink {
		x.free = x.link(number).next
	} else {
		x.highest++
		number = x.highest
		if int(number) >= len(x.pages)*linksPerPage {
			x.pages = append(x.pages, new([linksPerPage]viewerLink))
		}
	}
	next := x.first[entityIndex]
	*x.link(number) = viewerLink{client: c, slot: int32(slot), next: next, previous: noLink}
	x.link(next).previous = number
	x.first[entityIndex] = number
	return number
}

// remove takes a link out of an entity's list.
func (x *viewerIndex) remove(entityIndex, number int32) {
	old := *x.link(number)
	x.link(old.next).previous = old.previous
	if old.previous == noLink {
		x.first[entityIndex] = old.next
	} else {
		x.link(old.previous).next = old.next
	}
	*x.link(number) = viewerLink{next: x.free}
	x.free = number
}

// each visits the clients that see an entity, each with the entity's slot.
func (x *viewerIndex) each(entityIndex int32, visit func(c *Client, slot int)) {
	for number := x.first[entityIndex]; number != noLink; {
		link := x.link(number)
		visit(link.client, int(link.slot))
		number = link.next
	}
}

// removeClient schedules a client's removal from every list. Later calls of unlinkSome do the removing.
func (x *viewerIndex) removeClient(c *Client) { x.removed = append(x.removed, c) }

// unlinkSome takes up to unlinksPerTick slots of removed clients out of the lists.
func (x *viewerIndex) unlinkSome() {
	for left := unlinksPerTick; left > 0 && len(x.removed) > 0; left-- {
		slots := &x.removed[0].slots
		last := len(slots.tracks) - 1
		if last < 0 {
			x.removed = slices.Delete(x.removed, 0, 1)
			continue
		}
		if t := &slots.tracks[last]; t.open {
			x.remove(t.entityIndex, slots.views[last].link)
		}
		slots.tracks = slots.tracks[:last]
	}
}

// markChanges marks each changed cell and log as dirty, in the slot table of every client that sees its entity.
func (x *viewerIndex) markChanges(journal *entity.Journal) {
	x.moved.Clear()
	for i := range journal.Changed {
		if change := &journal.Changed[i]; change.OnStream {
			x.markStreamChange(change.Cell, journal.Swept)
		} else {
			x.markDatagramChange(change)
		}
	}
	for _, e := range journal.Logged {
		x.each(int32(e.Index), func(c *Client, slot int) { c.slots.logged.Add(slot) })
	}
}

func (x *viewerIndex) markStreamChange(cell *entity.Cell, now timeline.Snapshot) {
	i := slices.Index(cell.Entity.Cells, cell)
	x.each(cell.EntityIndex, func(c *Client, slot int) {
		if v := &c.slots.views[slot]; v.shows(i) && cell.ChangedFor(v.fields) == now {
			c.slots.ordered.Add(slot)
			if cell.Channel.Shape.Blobs > 0 && c.takesEdits() {
				c.slots.edited.Add(slot)
			}
		}
	})
}

func (x *viewerIndex) markDatagramChange(change *entity.Change) {
	if change.Public {
		x.moved.Add(int(change.EntityIndex))
	}
	// The client's encoder decides later whether the client may see the change. It has to fetch the slot's state
	// anyway.
	if x.resting[change.EntityIndex] {
		x.resting[change.EntityIndex] = false
		x.each(change.EntityIndex, func(c *Client, slot int) { c.slots.pending.Add(slot) })
	}
}

// markResting notes that each of these entities is no longer in some client's [slotTable.pending], so that the entity's
// next change must be marked for its viewers again.
func (x *viewerIndex) markResting(entityIndexes []int32) {
	for _, index := range entityIndexes {
		x.resting[index] = true
	}
}
