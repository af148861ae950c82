package server

import (
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// compose puts everything that the client must get in order into one message,
// which it will apply all at once. While a message is going out no other is made,
// so later changes coalesce. budget limits only the records, which can wait.
func (s *Server) compose(p *peer, budget int) {
	for slot := range p.pending.All() {
		if p.views[slot].readyAt > p.read {
			p.ordered.Add(slot)
		}
	}
	if p.ordered.Len()+p.logged.Len()+p.link.Reliable.Len() == 0 && slices.Equal(p.peers, s.store.Peers) {
		return
	}
	now, w := s.now(), p.outbox.Begin()
	w.Count(uint64(now - p.framedAt - 1))
	writePeers(w, p.peers, s.store.Peers)
	last := -1
	opened := s.encoder.opened[:0]
	for slot := range p.ordered.All() {
		p.ordered.Remove(slot)
		v := &p.views[slot]
		withRecord := p.pending.Has(slot) && v.readyAt > p.read && w.Len() < 8*budget
		if v.entity != nil && !v.reopen && !withRecord && !v.changedOnStream(p.framedAt) {
			continue
		}
		w.Count(uint64(slot - last))
		last = slot
		switch {
		case v.entity == nil:
			w.Bits(uint64(frame.OpClose), frame.OpBits)
			v.told = false
			p.free.Add(slot)
		case v.reopen:
			w.Bits(uint64(frame.OpOpen), frame.OpBits)
			s.writeOpen(w, p, v)
			if opened = append(opened, slot); v.moving() {
				v.changedAt, v.weight = now+1, 1 // to say so, if it stops here
				p.pending.Add(slot)
			}
		default:
			w.Bits(uint64(frame.OpUpdate), frame.OpBits)
			s.writeUpdate(w, p, slot, withRecord)
		}
	}
	w.Count(0)
	items := &s.encoder.items
	s.queueLogs(p, items)
	items.Take(&p.link.Reliable)
	frame.WriteItems(w, items.Peek(items.Len()))
	items.Discard(items.Len())
	for _, slot := range opened {
		p.views[slot].readyAt = p.outbox.End()
	}
	s.encoder.opened, p.framedAt, p.peers = opened, now, s.store.Peers
	if size := len(w.Bytes()); size > protocol.MaxServerMessage {
		s.overflow(p, fmt.Sprintf("one snapshot's reliable changes take %d bytes, and the limit is %d", size, protocol.MaxServerMessage))
	}
}

// writePeers writes those who are in one sorted list and not the other.
func writePeers(w *wire.Writer, before, after []world.Peer) {
	var last world.Peer
	for len(before)+len(after) > 0 {
		var toggled world.Peer
		switch {
		case len(after) == 0 || len(before) > 0 && before[0] < after[0]:
			toggled, before = before[0], before[1:]
		case len(before) == 0 || after[0] < before[0]:
			toggled, after = after[0], after[1:]
		default:
			before, after = before[1:], after[1:]
			continue
		}
		w.Count(uint64(toggled - last))
		last = toggled
	}
	w.Count(0)
}

func (v *view) changedOnStream(since store.Snapshot) bool {
	for c := range v.cells {
		if c.Channel.Policy.OnStream() && c.ChangedFor(v.fields) > since {
			return true
		}
	}
	return false
}

// writeOpen starts an epoch: the entity's whole state, which voids every earlier baseline.
func (s *Server) writeOpen(w *wire.Writer, p *peer, v *view) {
	e, now := v.entity, s.now()
	w.Int(int64(e.ID - p.lastID))
	w.Count(uint64(e.Owner))
	if w.Bool(e.Prefab != 0); e.Prefab != 0 {
		w.Bits(uint64(e.Prefab), 32)
	}
	w.Bool(v.told && e.TeleportedAt > v.openedAt)
	caused := e.Cause != 0 && e.Owner == p.id && !v.told
	if w.Bool(caused); caused {
		w.Count(uint64(e.Cause))
		w.Count(uint64(s.store.Tick - e.BornAt))
	}
	p.lastID = e.ID
	last, unordered := -1, 0
	for c := range v.cells {
		number := p.channels.Theirs(c.Table.Number)
		w.Count(uint64(number - last))
		last = number
		s.encoder.writeState(w, c, &c.Table.Zero, p.fieldsOf(v, c))
		if !c.Channel.Policy.OnStream() {
			unordered++
		}
	}
	w.Count(0)
	*v = view{
		entity: e, shown: v.shown, fields: v.fields, viewerIndex: v.viewerIndex, extra: v.extra,
		told: true, several: unordered > 1, openedAt: now, streamed: [2]store.Snapshot{now},
	}
}

func (s *Server) writeUpdate(w *wire.Writer, p *peer, slot int, withRecord bool) {
	v, now := &p.views[slot], s.now()
	for c := range v.cells {
		if !c.Channel.Policy.OnStream() {
			continue
		}
		changed := c.ChangedFor(v.fields) > p.framedAt
		if w.Bool(changed); !changed {
			continue
		}
		base := c.StateAt(p.framedAt, v.fields)
		if w.Bool(base != nil); base == nil {
			base = &c.Table.Zero
		}
		s.encoder.writeState(w, c, base, p.fieldsOf(v, c))
	}
	if w.Bool(withRecord); !withRecord {
		return
	}
	for i, at := range v.streamed {
		if now-at >= protocol.History {
			v.streamed[i] = 0
		}
	}
	s.encoder.writeRecord(w, p, v, now, v.streamed[0], v.streamed[1])
	v.streamed = [2]store.Snapshot{now, v.streamed[0]}
	if now >= v.changedAt {
		p.settle(slot)
	}
}

// moving reports whether an interpolated channel changed in the snapshot in which the epoch opened.
func (v *view) moving() bool {
	for c := range v.cells {
		if c.Channel.Smoothed() && c.ChangedFor(v.fields) == v.openedAt {
			return true
		}
	}
	return false
}
