package server

import (
	"cmp"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

const (
	// maxUrgency keeps the sum from overflowing while a client is starved.
	maxUrgency = 1 << 30
	// The sizes that choosing assumes. The budget is charged what is really sent.
	typicalHeaderBytes = 4
	typicalAddressBits = 3
	// maxCountBytes is the most that the size of a datagram's items takes.
	maxCountBytes = 4
)

// choice is an entity that is waiting for a place in a datagram.
type choice struct {
	slot         int
	newer, older store.Snapshot // its baselines
	start, bits  int            // in encoder.records: a byte offset, and a length
}

// choose encodes the pending entities that fit the budget, in order of slot. If
// not all do, the most urgent go, and the last of them may overdraw.
func (e *encoder) choose(p *peer, budget int) {
	e.records.Reset()
	if !p.datagrams.hasRoom() {
		return
	}
	e.gather(p)
	// Any two neighbouring datagrams hold more than one could, so half the limit always fits.
	budget = min(budget, (protocol.MaxDatagramsPerSnapshot/2-1)*protocol.MaxEntityBytes)
	room := 8 * (budget - (1+budget/protocol.MaxDatagram)*typicalHeaderBytes)
	if e.fill(p, room) == len(e.chosen) {
		return
	}
	slices.SortFunc(e.chosen, func(a, b choice) int {
		return cmp.Or(cmp.Compare(p.views[b.slot].urgency, p.views[a.slot].urgency), cmp.Compare(a.slot, b.slot))
	})
	e.chosen = e.chosen[:e.fill(p, room)]
	slices.SortFunc(e.chosen, func(a, b choice) int { return cmp.Compare(a.slot, b.slot) })
}

// gather lists the entities that are owed a record now, and settles those that are owed none.
func (e *encoder) gather(p *peer) {
	for slot := range p.pending.All() {
		v := &p.views[slot]
		if !v.isDue(slot, e.now) || v.reopen || v.readyAt > p.read {
			continue
		}
		weight := v.weight()
		if weight == 0 {
			v.urgency = 0
			p.pending.Remove(slot)
			continue
		}
		v.urgency = min(v.urgency+weight, maxUrgency)
		newer, older := p.baselines(v, e.now)
		e.chosen = append(e.chosen, choice{slot: slot, newer: newer, older: older})
	}
}

// fill encodes choices from the first until room is used up, and returns how many that is.
func (e *encoder) fill(p *peer, room int) int {
	for i := range e.chosen {
		if i > 0 && room <= 0 {
			return i
		}
		c := &e.chosen[i]
		if c.bits == 0 {
			e.records.Align()
			c.start = e.records.Len() / 8
			e.writeRecord(&e.records, p, &p.views[c.slot], c.newer, c.older)
			c.bits = e.records.Len() - 8*c.start
		}
		room -= c.bits + typicalAddressBits
	}
	return len(e.chosen)
}

// writeDatagrams packs the chosen records. With none it still writes a header,
// which tells the client the tick and draws an acknowledgement.
func (e *encoder) writeDatagrams(p *peer) {
	w, rest := &p.parcel.datagrams, e.chosen
	w.Reset()
	for i := range protocol.MaxDatagramsPerSnapshot {
		header, entry := p.datagrams.add(e.now)
		end, last := len(w.Bytes())+protocol.MaxDatagram, -1
		w.Align()
		header.Write(w)
		p.timing.Ahead = int64(p.timedTick - e.server.store.Tick)
		p.timing.Write(w)
		p.timing.Present = false
		if i == 0 {
			entry.group = p.group.write(w)
		} else {
			w.Bits(uint64(frame.GroupAbsent), frame.GroupBits)
		}
		items := p.link.Unreliable.Peek(end - len(w.Bytes()) - maxCountBytes)
		frame.WriteItems(w, items)
		p.link.Unreliable.Discard(len(items))
		for ; len(rest) > 0 && !header.Absolute; rest = rest[1:] {
			c := &rest[0]
			gap := uint64(c.slot - last - 1)
			if w.Len()+wire.CountBits(gap)+c.bits > 8*end {
				break
			}
			w.Count(gap)
			w.Splice(&e.records, c.start, c.bits)
			v := &p.views[c.slot]
			last, v.urgency, v.sentAt = c.slot, 0, e.now
			p.datagrams.carry(entry, c.slot)
		}
		p.parcel.ends = append(p.parcel.ends, len(w.Bytes()))
		p.stats.Datagrams++
		p.stats.Records += uint64(entry.count)
		if len(rest)+p.link.Unreliable.Len() == 0 || !p.datagrams.hasRoom() {
			break
		}
	}
}
