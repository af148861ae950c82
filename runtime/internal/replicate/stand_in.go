package replicate

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/wire"
)

// standIn is a substitute that one client is sent in place of a cell's State. A State can be older than the cell's live
// value: see [entity.Cell.Lagging]. If the client has only just gained the right to see the cell, that old State could
// reveal a secret. So the client is sent the quantised live value instead.
//
// The stand-in goes in the message that sends the entity whole, and no changes to the cell follow. Once the cell's
// State has caught up, the entity is sent whole again with that State.
type standIn struct {
	cell  *entity.Cell
	state *wire.State
}

// stateOf returns the state to send to the client for a cell: its [standIn] if it has one, and otherwise its State.
func (v *view) stateOf(c *entity.Cell) *wire.State {
	if v.extra != nil {
		for _, s := range v.extra.standIns {
			if s.cell == c {
				return s.state
			}
		}
	}
	return &c.State
}

func (v *view) hasStandIn(c *entity.Cell) bool { return v.stateOf(c) != &c.State }

func (v *view) hasStandIns() bool { return v.extra != nil && len(v.extra.standIns) > 0 }

// hidesPublicFields reports whether the client is being sent a [standIn] whose public fields differ from the cell's
// State. If so, every field of that State may be a secret from the client.
func (v *view) hidesPublicFields(c *entity.Cell) bool {
	return c.Differs(v.stateOf(c), wire.Whole.Public())
}

func (v *view) removeStandIns(match func(*entity.Cell) bool) {
	if v.extra != nil {
		v.extra.standIns = slices.DeleteFunc(v.extra.standIns, func(s standIn) bool { return match(s.cell) })
	}
}

// useLiveValue makes the cell's live value the [standIn] that this client is sent. No stand-in is kept if the fields
// that the client sees are the same in the cell's State.
//
// If the live value cannot be encoded, the stand-in is a copy of State with the possible secrets set to zero. The owner
// fields always count as secret. The other fields do if allSecret is set, or if an earlier stand-in hid them.
func (v *view) useLiveValue(c *entity.Cell, allSecret bool) {
	live := c.LiveState()
	if live == nil {
		live = c.Blanked(!allSecret && !v.hidesPublicFields(c))
	}
	v.removeStandIns(func(other *entity.Cell) bool { return other == c })
	if c.Differs(live, v.fields) {
		kept := &wire.State{}
		kept.Set(live)
		extra := v.extras()
		extra.standIns = append(extra.standIns, standIn{cell: c, state: kept})
	}
}

// gain is what has just changed in a client's right to see an entity.
type gain struct {
	// isNew says that the client did not see the entity before.
	isNew bool
	// fieldsChanged says that the client has gained or lost the fields that only the entity's owner sees.
	fieldsChanged bool
	// filtersBefore is the value of [view.shownFilters] before the change.
	filtersBefore uint64
}

// chooseStandIns runs before a slot's entity is sent whole. It sets a [standIn] for each cell whose State may date from
// a time when the cell was hidden from the client.
func (u *viewUpdater) chooseStandIns(c *Client, slot int, gained gain) {
	v := &c.slots.views[slot]
	v.removeStandIns(func(cell *entity.Cell) bool {
		i := slices.Index(v.entity.Cells, cell)
		return i < 0 || !v.shows(i) || !cell.Lagging()
	})

	visibility := u.world.Visibility
	// An entity that was merely too far away is no secret, but an entity that the Relevance rule hid may be.
	revealedEntity := gained.isNew && visibility.Relevance != nil && v.entity.ID != entity.RootID
	for cell := range v.cells {
		if !cell.Lagging() && !u.unswept {
			continue
		}
		ch := cell.Channel
		revealedCell := ch.Policy.Filtered && gained.filtersBefore&visibility.FilterBit(cell.Table) == 0
		// A writable channel counts as having owner fields, because its stamp is sent only to those who may write it.
		changedOwner := gained.fieldsChanged && (ch.HasOwnerFields() || ch.Writable())
		if gained.isNew || revealedCell || changedOwner {
			v.useLiveValue(cell, revealedCell || revealedEntity)
		}
	}
	setMember(&c.slots.withStandIns, slot, v.hasStandIns())
}

// renewStandIns removes each [standIn] whose cell's State has caught up with the live value, and has the entity sent
// whole again. It also refreshes a stand-in whose override counter is out of date.
func (u *viewUpdater) renewStandIns(c *Client) {
	for slot := range c.slots.withStandIns.All() {
		v := &c.slots.views[slot]
		for cell := range v.cells {
			switch {
			case !v.hasStandIn(cell):
			case !cell.Lagging():
				v.removeStandIns(func(other *entity.Cell) bool { return other == cell })
				c.slots.reopen(slot)
			case cell.ChangedAt == u.world.Entities.Journal.Swept:
				// The State still lags, so only its override counter has changed. The stand-in needs the new counter.
				v.useLiveValue(cell, false)
				c.slots.reopen(slot)
			}
		}
		setMember(&c.slots.withStandIns, slot, v.hasStandIns())
	}
}
