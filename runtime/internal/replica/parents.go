package replica

import "github.com/netgen-go/netgen/runtime/protocol"

// findReparented sets [opening.isReparented] and [opening.isCarried]. Call it before the message changes any link.
func (s *Source) findReparented(m *Changes) {
	store := s.world.Entities
	reparented := map[protocol.ID]bool{}
	for i := range m.opened {
		o := &m.opened[i]
		e := store.Find(o.ID)
		// A link also changes when the parent enters or leaves the player's sight, and that is no teleport.
		o.isReparented = e != nil && o.Teleported && o.Parent != e.SentParent
		if o.isReparented {
			reparented[o.ID] = true
		}
	}
	for i := range m.opened {
		o := &m.opened[i]
		o.isCarried = false
		for e := store.Find(o.ID); e != nil && e.Parent != nil && !o.isCarried; e = e.Parent {
			o.isCarried = o.Teleported && reparented[e.Parent.ID]
		}
	}
}

// linkParents gives each entity that a message has sent whole the parent that the message names.
func (s *Source) linkParents(m *Changes) {
	store := s.world.Entities
	// The old links go first, because the message may turn a parent into its own child's child.
	for i := range m.opened {
		if e := m.opened[i].epoch.entity; e != nil && e.Parent != nil && e.Parent.ID != e.SentParent {
			e.Link(nil)
		}
	}
	for i := range m.opened {
		if e := m.opened[i].epoch.entity; e != nil && e.Parent == nil && e.SentParent != 0 {
			e.TryLink(store.Find(e.SentParent))
		}
	}
	for i := range m.opened {
		if o := &m.opened[i]; o.isReparented && o.epoch.entity != nil {
			s.world.Prediction.Display.ShowAncestors(o.epoch.entity)
		}
	}
}
