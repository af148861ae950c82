package replica

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// ApplyChanges applies the changes to entities in the message that was last read. The caller must apply the message's
// changes to the list of players, and its RPC frames.
func (s *Source) ApplyChanges(m *Changes) {
	s.hasWorld = true
	accepted := s.acceptOpenings(m)
	s.replica.Despawns.makeWayFor(accepted)
	for i := range m.opened {
		o := &m.opened[i]
		o.isRenewal = s.Has(o.ID) && s.epochs.byID[o.ID].slot == o.epoch.slot
	}
	s.findReparented(m)

	s.applyClosings(m, accepted)
	for i := range m.opened {
		o := &m.opened[i]
		if accepted[o.ID] {
			s.applyOpening(o)
		} else {
			o.epoch.detachedStates = o.streamStates()
		}
		s.epochs.begin(o.epoch)
	}
	s.linkParents(m)
	for i := range m.updated {
		s.applyUpdate(&m.updated[i], m.Snapshot)
	}
	for _, staged := range s.staging.records {
		lanes := s.staging.lanesOf(staged)
		staged.epoch.keepFromStream(m.Snapshot, lanes)
		s.applyRecord(staged.epoch, m.Snapshot, lanes)
	}
	s.noteSnapshot(m.Snapshot)
}

// applyClosings ends the epochs that a message ends, and despawns their entities unless they are in reopened.
func (s *Source) applyClosings(m *Changes, reopened map[protocol.ID]bool) {
	despawns := s.replica.Despawns
	tick := s.world.Clock.TickOf(m.Snapshot)
	// Every entity is marked before any is removed, because a child that leaves with its parent lasts as long as it.
	for _, c := range m.closed {
		if e := c.epoch.entity; e != nil && !reopened[e.ID] && !c.handedOff {
			despawns.markLeaving(e, tick)
		}
	}
	for _, c := range m.closed {
		if e := c.epoch.entity; e != nil && !reopened[e.ID] && !e.Dead {
			despawns.add(e, tick, c.handedOff)
		}
		s.epochs.end(c.epoch, m.Snapshot)
	}
}

// acceptOpenings returns the IDs of the entities that a message sends whole, and that the client should take from this
// server. With one server that is every such entity. With several, an entity is left out if another server has sent
// the entity whole since this message was written.
func (s *Source) acceptOpenings(m *Changes) map[protocol.ID]bool {
	accepted := make(map[protocol.ID]bool, len(m.opened))
	for i := range m.opened {
		if id := m.opened[i].ID; s.others == nil || !s.others.IsOvertaken(id, m.Snapshot) {
			accepted[id] = true
		}
	}
	if s.others != nil {
		for _, c := range m.closed {
			s.others.Closed(c.epoch.id, c.epoch.openedAt)
		}
	}
	return accepted
}

func (o *opening) streamStates() (states []wire.State) {
	for _, v := range o.values {
		if v.table.Channel.Policy.OnStream() {
			states = append(states, v.state)
		}
	}
	return states
}

// applyOpening creates or updates an entity that the server has sent whole. An entity that the client already has keeps
// its local fields.
func (s *Source) applyOpening(o *opening) {
	w := s.world
	display := w.Prediction.Display
	at := o.epoch.openedAt
	e := s.entityFor(o)
	if s.others != nil {
		s.others.Opened(e, at)
	}
	e.Prefab = o.Prefab
	e.SentParent = o.Parent
	if s.version >= message.Version2 {
		w.Prediction.Spawns.SetLineage(e, predict.Lineage{Origin: o.Cause, Path: o.Path})
	}
	if e.Owner != o.Owner {
		display.BeforeTransfer(e)
	}
	if e.Owner == w.Roster.Local && o.Owner != e.Owner {
		display.ForgetOwnerFields(e)
	}
	e.SetOwner(o.Owner)

	for _, cell := range slices.Clone(e.Cells) {
		if !slices.ContainsFunc(o.values, func(v channelValue) bool { return v.table == cell.Table }) {
			e.Remove(cell)
		}
	}
	for i := range o.values {
		v := &o.values[i]
		cell := e.Cell(v.table.Channel)
		if cell == nil {
			cell = e.Add(v.table)
		}
		s.replica.receive(cell, &v.state, o.epoch.fields)
		if o.isReparented || o.isCarried && display.FollowsParentInPast(cell) {
			display.StartAfresh(cell, o.epoch.fields)
		}
		display.AddOpeningSample(cell, w.Clock.TickOf(at), o.Teleported)
	}
	display.AfterTransfer(e)
	if o.Teleported {
		e.TeleportedAt = max(e.TeleportedAt, at)
		display.StopFading(e)
	}
	o.epoch.entity = e
	w.Taps.Opened(e, at, o.Teleported)
}

// entityFor returns the client's entity for one that the server has sent whole. That is an entity which the client
// already has, or a matching predicted spawn, or else a new entity.
func (s *Source) entityFor(o *opening) *entity.Entity {
	w := s.world
	e := w.Entities.Find(o.ID)
	if e == nil && o.Cause != 0 {
		bornAt := w.Clock.TickOf(o.epoch.openedAt) - o.Age
		e = w.Prediction.Adopt(o.Opening, bornAt)
		if e != nil {
			s.replica.reconciler.Confirm(e)
		}
	}
	if e == nil {
		return w.Entities.Create(o.ID, o.Owner)
	}
	if s.others != nil && !o.isRenewal {
		s.others.TakeOver(e)
	}
	return e
}

func (s *Source) applyUpdate(u *update, at timeline.Snapshot) {
	ep := u.epoch
	if ep.entity == nil {
		ep.detachedStates[u.index] = u.value.state
		return
	}
	cell := ep.entity.Cell(u.value.table.Channel)
	s.replica.receive(cell, &u.value.state, ep.fields)
	s.world.Taps.Changed(cell, at)
}
