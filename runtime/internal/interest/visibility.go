// Package interest decides what each player may see. [Visibility] asks the game's rules, and [Space] answers by
// distance. Keeping track of what each client has actually been sent is the job of package replicate.
//
// A viewpoint is a position that a player sees from. A scan is one search for the entities near a player's viewpoints.
package interest

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/roster"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Visibility holds everything that decides whether a player sees an entity or one of its channels.
type Visibility struct {
	// Relevance is the game's rule for whether a player is told of an entity. Nil tells everyone.
	Relevance func(viewer protocol.Peer, e entity.Ref) bool
	// SeesRoot says whether a player is told of the root. Nil tells everyone. Only a zone sets it.
	SeesRoot func(viewer protocol.Peer) bool
	// Space is nil unless the server has spatial interest.
	Space *Space
	// Focus holds the entities that each player sees from. A player with none sees from the entities that they own.
	Focus map[protocol.Peer][]entity.Ref

	roster *roster.Roster
	faults *fault.Reporter
	// filters holds each channel's ShowIf rule, by channel number. Only the elements for filtered channels are used.
	filters []filter
}

// Rule says whether a player sees one filtered channel of an entity.
type Rule func(viewer protocol.Peer, e entity.Ref) bool

type filter struct {
	// rule is nil until the game sets it. Until then nobody sees the channel.
	rule Rule
	// bit is the channel's [Visibility.FilterBit].
	bit uint64
}

// NewVisibility returns a visibility that has no rules and no spatial interest.
func NewVisibility(tables []*entity.Table, players *roster.Roster, faults *fault.Reporter) *Visibility {
	v := &Visibility{
		Focus:   map[protocol.Peer][]entity.Ref{},
		roster:  players,
		faults:  faults,
		filters: make([]filter, len(tables)),
	}
	bit := uint64(1)
	for _, table := range tables {
		if table.Channel.Policy.Filtered {
			v.filters[table.Number].bit = bit
			bit <<= 1
		}
	}
	return v
}

// SetRule sets the rule for who sees a filtered channel.
func (v *Visibility) SetRule(table *entity.Table, rule Rule) { v.filters[table.Number].rule = rule }

// HideFilteredWhile wraps each rule that has been set so far, so that the rule says no whenever hidden returns true.
func (v *Visibility) HideFilteredWhile(hidden func() bool) {
	for i := range v.filters {
		if rule := v.filters[i].rule; rule != nil {
			v.filters[i].rule = func(viewer protocol.Peer, e entity.Ref) bool { return !hidden() && rule(viewer, e) }
		}
	}
}

// FilterBit returns a different bit for each of the first 64 filtered channels, and zero for any other channel.
func (v *Visibility) FilterBit(table *entity.Table) uint64 { return v.filters[table.Number].bit }

// Relevant reports whether the game's rule lets a player be told of an entity, and of the entity's parent. An owner is
// always told.
func (v *Visibility) Relevant(viewer protocol.Peer, e *entity.Entity) (relevant bool) {
	if e.ID == entity.RootID {
		return v.SeesRoot == nil || v.SeesRoot(viewer)
	}
	if v.Relevance == nil || e.Owner == viewer {
		return true
	}
	if e.Parent != nil && !v.Relevant(viewer, e.Parent) {
		return false
	}
	v.faults.Protect("Relevance", func() { relevant = v.Relevance(viewer, e.Ref()) })
	return relevant
}

// Nearness classifies the distance from a player to an entity. It reads the entity's live position.
func (v *Visibility) Nearness(viewer protocol.Peer, e *entity.Entity) Nearness {
	if v.Space == nil || viewer == v.roster.Local {
		return Near
	}
	return v.Space.liveNearness(viewer, e)
}

// MayKeep reports whether a player who sees an entity may go on seeing it.
func (v *Visibility) MayKeep(viewer protocol.Peer, e *entity.Entity) bool {
	return v.Nearness(viewer, e) != Far && v.Relevant(viewer, e)
}

// MayGain reports whether a player who does not see an entity should start to see it.
func (v *Visibility) MayGain(viewer protocol.Peer, e *entity.Entity) bool {
	return v.Nearness(viewer, e) == Near && v.Relevant(viewer, e)
}

// Shows reports whether a player who sees an entity also sees one of its cells.
func (v *Visibility) Shows(viewer protocol.Peer, c *entity.Cell) (shown bool) {
	if !c.Channel.Policy.Filtered {
		return true
	}
	if rule := v.filters[c.Table.Number].rule; rule != nil {
		v.faults.Protect("ShowIf", func() { shown = rule(viewer, c.Entity.Ref()) })
	}
	return shown
}

// ShownCells returns a mask that has bit i set if a player sees e.Cells[i].
func (v *Visibility) ShownCells(viewer protocol.Peer, e *entity.Entity) (mask uint64) {
	for i, c := range e.Cells {
		if v.Shows(viewer, c) {
			mask |= 1 << i
		}
	}
	return mask
}

// Forget drops what is kept for a player who has left the game.
func (v *Visibility) Forget(player protocol.Peer) {
	delete(v.Focus, player)
	if v.Space != nil {
		delete(v.Space.viewpoints, player)
	}
}
