package replicate

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// closedViews remembers the entities that one client has recently stopped seeing. Each field serves a different need.
type closedViews struct {
	// recent lists the entities that the client may still be drawing, oldest first. Lag compensation must rewind these
	// entities too. The list is kept only if the server has spatial interest.
	recent []closedView
	// handedOff lists the entities that went to another zone since the last message to the client. The next message may
	// still carry calls about these entities.
	handedOff []protocol.ID
	// writable holds the [viewExtras] of each entity that the client can write to, until the client has been told that
	// the entity is out of sight. If the entity comes back into sight first, the client keeps its copy of the entity,
	// so the server must still know which of the client's writes it has had.
	writable map[protocol.ID]*viewExtras
}

type closedView struct {
	entityIndex int32
	// at is the tick on which the client stopped seeing the entity.
	at protocol.Tick
}

// expire forgets the entities in c.recent that left the client's sight more than maxRewind ticks before now.
func (c *closedViews) expire(now, maxRewind protocol.Tick) {
	expired := 0
	for expired < len(c.recent) && c.recent[expired].at+maxRewind < now {
		expired++
	}
	c.recent = slices.Delete(c.recent, 0, expired)
}

func (c *closedViews) keepWritable(id protocol.ID, extra *viewExtras) {
	if c.writable == nil {
		c.writable = map[protocol.ID]*viewExtras{}
	}
	c.writable[id] = extra
}

func (c *closedViews) wasHandedOff(id protocol.ID) bool { return slices.Contains(c.handedOff, id) }

func (c *closedViews) forgetHandOffs() { c.handedOff = c.handedOff[:0] }
