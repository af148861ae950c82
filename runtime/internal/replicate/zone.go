package replicate

import (
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/zoned"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// This file holds what replication does only in a server that is one zone of a larger world.

// reviewZoneRoot shows the root to a player if this zone is their home, and hides it otherwise.
func (u *viewUpdater) reviewZoneRoot(c *Client) {
	home := u.world.Zone.Homes[c.player]
	u.review(c, u.world.Entities.Root, home != nil && !home.RootSent)
	if home != nil {
		home.RootSent = true
	}
}

// adoptFollowed gives slots to the entities that have just arrived from another zone in which the player was seeing
// them. Otherwise an entity that is beyond the player's Radius, but within the Margin, would vanish at the border.
func (u *viewUpdater) adoptFollowed(c *Client) {
	zone := u.world.Zone
	followed := zone.Followed[c.player]
	if followed == nil {
		return
	}
	delete(zone.Followed, c.player)
	u.space.MoveViewpoints(c.viewpoints, u.world.Visibility.Focus[c.player], zone.RemoteViewpoints[c.player])
	for _, ref := range followed {
		e := ref.Live()
		if e == nil || c.Sees(e) || len(c.slots.views) >= limits.MaxVisible {
			continue
		}
		u.openView(c, e)
		// If a rule or the distance hides the entity, this takes the slot away again before the client is told.
		u.review(c, e, true)
		u.reviewChildren(c, e)
	}
}

// SettleViewers implements [zoned.Server]. A call about a handed-off entity goes to every client that was seeing the
// entity. The entity will be gone by the next snapshot, so the visibility rules must be asked about it now.
func (r *Replicator) SettleViewers(e *entity.Entity) (viewers []protocol.Peer) {
	r.world.Access.Seal(func() {
		for c := range r.activeClients {
			slot, seen := c.slots.find(e)
			if !seen {
				continue
			}
			if r.world.Visibility.MayKeep(c.player, e) {
				viewers = append(viewers, c.player)
			} else {
				r.views.closeView(c, slot)
			}
		}
	})
	return viewers
}

// Withheld implements [zoned.Server].
func (r *Replicator) Withheld(cell *entity.Cell) zoned.Withheld {
	most := zoned.NothingWithheld
	if int(cell.EntityIndex) >= len(r.viewers.first) {
		return most // no snapshot has had the entity
	}
	r.viewers.each(cell.EntityIndex, func(c *Client, slot int) {
		v := &c.slots.views[slot]
		switch {
		case !v.hasStandIn(cell):
		case v.hidesPublicFields(cell):
			most = zoned.AllWithheld
		default:
			most = max(most, zoned.OwnerFieldsWithheld)
		}
	})
	return most
}
