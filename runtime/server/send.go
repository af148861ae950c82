package server

import (
	"cmp"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/frame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// maxUrgency keeps the sum from overflowing while a client is starved.
const maxUrgency = 1 << 30

// choice is an entity that is encoded and waiting for a place in a datagram.
type choice struct {
	slot        int
	start, bits int // in encoder.records: a byte offset, and a length
}

func (s *Server) duration(ticks protocol.Tick) time.Duration {
	return time.Duration(ticks) * time.Second / time.Duration(s.config.TickRate)
}

// send spends one snapshot's budget on a client.
func (s *Server) send(p *peer) {
	share := int(min(int64(s.config.Budget)*int64(s.interval)/int64(s.config.TickRate), 1<<28)) + 1
	p.credit = min(p.credit+share, share+share/2)
	room := p.conn.Room(s.duration(protocol.Tick(s.interval)))
	half := (min(share, room) + 1) / 2
	p.datagramCredit = min(p.datagramCredit+half, share)
	// An unreliable RPC that misses its snapshot would only be stale in the next.
	defer func() { p.link.Unreliable.Discard(p.link.Unreliable.Len()) }()
	budget := min(p.credit, room)
	if budget <= 0 {
		p.stats.SkippedSnapshots++
		return
	}
	// The stream and the datagrams may each have half, and what the other leaves.
	if !p.outbox.Busy() {
		if s.compose(p, budget/2); p.dropped != nil {
			return
		}
	}
	spent := s.flushStream(p, (budget+1)/2)
	if !p.outbox.Busy() {
		p.datagramCredit = half
	}
	s.renewGroup(p, budget/2)
	items := p.group.size() + p.link.Unreliable.Fit(max((budget-spent)/2, frame.MaxItemBytes))
	if s.encoder.chosen = s.encoder.chosen[:0]; p.datagramCredit > 0 {
		s.choose(p, budget-spent-items)
	}
	sent := s.sendDatagrams(p)
	p.datagramCredit -= sent
	s.flushStream(p, budget-spent-sent)
}

func (s *Server) flushStream(p *peer, budget int) int {
	spent := p.outbox.Flush(p.conn, min(budget, frame.MaxUnread-int(p.outbox.Sent-p.read)))
	s.charge(p, spent)
	return spent
}

func (s *Server) charge(p *peer, bytes int) {
	p.credit -= bytes
	p.stats.BytesSent += uint64(bytes)
	s.stats.BytesSent += uint64(bytes)
}

// choose encodes the pending entities that fit the budget, in order of slot. If
// not all do, the most urgent go, and the last of them may overdraw.
func (s *Server) choose(p *peer, budget int) {
	e := &s.encoder
	e.records.Reset()
	if !p.datagrams.hasRoom() {
		return
	}
	for slot := range p.pending.All() {
		if v := &p.views[slot]; v.readyAt <= p.read {
			v.urgency = min(v.urgency+v.weight, maxUrgency)
			e.chosen = append(e.chosen, choice{slot: slot})
		}
	}
	// Any two neighbouring datagrams hold more than one could, so half the limit always fits.
	budget = min(budget, (protocol.MaxDatagramsPerSnapshot/2-1)*protocol.MaxEntityBytes)
	room := 8 * (budget - (1+budget/protocol.MaxDatagram)*typicalHeaderBytes)
	if s.fill(p, room) == len(e.chosen) {
		return
	}
	slices.SortFunc(e.chosen, func(a, b choice) int {
		return cmp.Or(cmp.Compare(p.views[b.slot].urgency, p.views[a.slot].urgency), cmp.Compare(a.slot, b.slot))
	})
	e.chosen = e.chosen[:s.fill(p, room)]
	slices.SortFunc(e.chosen, func(a, b choice) int { return cmp.Compare(a.slot, b.slot) })
}

// The sizes that choosing assumes. The budget is charged what is really sent.
const (
	typicalHeaderBytes = 4
	typicalAddressBits = 3
)

// maxCountBytes is the most that the size of a datagram's items takes.
const maxCountBytes = 4

// fill encodes choices from the first until room is used up, and returns how many that is.
func (s *Server) fill(p *peer, room int) int {
	e, now := &s.encoder, s.now()
	for i := range e.chosen {
		if i > 0 && room <= 0 {
			return i
		}
		c := &e.chosen[i]
		if c.bits == 0 {
			v := &p.views[c.slot]
			newer, older := p.baselines(v, now)
			e.records.Align()
			c.start = e.records.Len() / 8
			e.writeRecord(&e.records, p, v, now, newer, older)
			c.bits = e.records.Len() - 8*c.start
		}
		room -= c.bits + typicalAddressBits
	}
	return len(e.chosen)
}

// sendDatagrams sends the chosen records. With none it still sends a header,
// which tells the client the tick and draws an acknowledgement.
func (s *Server) sendDatagrams(p *peer) (spent int) {
	e, rest := &s.encoder, s.encoder.chosen
	for i := range protocol.MaxDatagramsPerSnapshot {
		header, entry := p.datagrams.add(s.now())
		w, last := &e.datagram, -1
		w.Reset()
		w.Reserve(8 * protocol.MaxDatagram)
		header.Write(w)
		p.timing.Ahead = int64(p.timedTick - s.store.Tick)
		p.timing.Write(w)
		p.timing.Present = false
		if i == 0 {
			entry.group = p.group.write(w)
		} else {
			w.Bits(uint64(frame.GroupAbsent), frame.GroupBits)
		}
		items := p.link.Unreliable.Peek(protocol.MaxDatagram - len(w.Bytes()) - maxCountBytes)
		frame.WriteItems(w, items)
		p.link.Unreliable.Discard(len(items))
		for ; len(rest) > 0 && !header.Absolute; rest = rest[1:] {
			c := rest[0]
			gap := uint64(c.slot - last - 1)
			if w.Len()+wire.CountBits(gap)+c.bits > 8*protocol.MaxDatagram {
				break
			}
			w.PutCount(gap)
			w.Splice(&e.records, c.start, c.bits)
			last, entry.slots, p.views[c.slot].urgency = c.slot, append(entry.slots, int32(c.slot)), 0
		}
		p.conn.SendDatagram(w.Bytes())
		spent += len(w.Bytes())
		p.stats.Datagrams++
		p.stats.Records += uint64(len(entry.slots))
		if len(rest)+p.link.Unreliable.Len() == 0 || !p.datagrams.hasRoom() {
			break
		}
	}
	s.charge(p, spent)
	return spent
}
