package replicate

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// A client sees a child only while it sees the parent, unless the player owns the child. Both enter and leave the
// client's sight in the same message.

// seesParent reports whether a client sees a child's parent. Unless the client already sees both, it first decides on
// the parent again. So the order in which entities are reviewed never makes a child leave the client's sight for a
// moment, and a child is never sent because of a parent that is about to leave it.
func (u *viewUpdater) seesParent(c *Client, child *entity.Entity) bool {
	if !c.Sees(child.Parent) || !c.Sees(child) {
		u.review(c, child.Parent, false)
	}
	return c.Sees(child.Parent)
}

// reviewChildren runs when an entity has entered or left a client's sight. A child that stays in sight is sent whole
// again, because the client must be told of the link.
func (u *viewUpdater) reviewChildren(c *Client, parent *entity.Entity) {
	// A family is never split over two messages. Its work is still charged, so other entities wait longer.
	wasOverdrawable := c.ration.overdrawable
	c.ration.overdrawable = true
	for _, child := range parent.Children {
		switch {
		case c.Sees(child):
			u.reviewAlone(c, child, c.Sees(parent), true)
		case !c.Sees(parent):
		case !c.join.reviewed:
			// The whole first message is applied at once, so a large family may be written over several snapshots.
			c.join.candidates = append(c.join.candidates, child)
		default:
			u.reviewAlone(c, child, true, false)
		}
	}
	c.ration.overdrawable = wasOverdrawable
}

// reviewHiddenChildren asks the game's rule again about the children that it has hidden from a client who sees their
// parent.
func (u *viewUpdater) reviewHiddenChildren(c *Client, parent *entity.Entity) {
	for _, child := range parent.Children {
		if !c.Sees(child) {
			u.review(c, child, false)
		}
	}
}

// parentFor returns the ID of an entity's parent, or zero if it has none that the client sees.
func (c *Client) parentFor(e *entity.Entity) protocol.ID {
	if e.Parent == nil || !c.Sees(e.Parent) {
		return 0
	}
	return e.Parent.ID
}

// KnowsParents implements [predict.Predictor].
func (c *Client) KnowsParents() bool { return c.terms.Version >= message.Version2 }
