package server

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/bitset"
	"github.com/netgen-go/netgen/runtime/internal/exchange"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// scope is what one client has been, and has yet to be, told.
type scope struct {
	// channels is how its build numbers them, and which fields it has.
	channels *exchange.Dialect
	views    []view      // by slot
	slotOf   map[int]int // by entity index
	free     bitset.Set  // slots below len(views)
	// ordered is the slots that have something for the stream, and pending those
	// whose datagram channels have a change that the client may lack.
	ordered, pending bitset.Set
	logged           bitset.Set // slots whose retained logs have news

	// predicted is the slots that it may be asked to predict.
	predicted bitset.Set
	group     group

	// framedAt is the snapshot of the last message. The client's stream channels are as of then.
	framedAt store.Snapshot
	lastID   world.ID     // the last one named in a message
	peers    []world.Peer // as the client knows them
	filled   bool         // it has been given the world as it was at its join
}

func newScope(at store.Snapshot) scope { return scope{slotOf: map[int]int{}, framedAt: at} }

// view is one entity as one client knows it.
type view struct {
	entity *store.Entity // nil once it is gone or hidden
	shown  uint64        // a bit for each of its cells that the client sees
	fields wire.View

	// changedAt is the last change to a datagram channel. The entity is resent
	// until a record from then or later is acknowledged.
	changedAt store.Snapshot
	// newer and older are the last two records that the client is known to have.
	newer, older record
	openedAt     store.Snapshot
	// readyAt is how much of the stream the client must have read to know this
	// epoch. Until then records go on the stream; streamed is the last two.
	readyAt  uint64
	streamed [2]store.Snapshot

	extra *extras // nil for the many views that need none

	weight, urgency uint32
	viewerIndex     int32 // in Server.viewers
	several         bool  // the client sees more than one datagram channel
	reopen          bool  // it needs a new epoch
	told            bool  // the client has an entity in this slot
}

// extras is what outlasts an epoch, for as long as the client sees the entity.
type extras struct {
	lastWrite map[int]uint64 // the serial of the client's last write, by channel
	logged    []int          // how many events of each of the entity's logs it has had
}

func (v *view) extras() *extras {
	if v.extra == nil {
		v.extra = &extras{lastWrite: map[int]uint64{}}
	}
	return v.extra
}

// record names an entity's state as it was sent in a datagram. Zero is none.
type record struct {
	seq uint64
	at  store.Snapshot
}

// viewer leads from an entity to one view of it.
type viewer struct {
	peer *peer
	slot int
}

// updateViews turns the changes since the last snapshot into work for each client.
// An entity that has not changed costs nothing here, unless a visibility rule is set.
func (s *Server) updateViews() {
	s.store.Sealed = true
	defer func() { s.store.Sealed = false }()
	for _, e := range s.store.Restructured {
		for len(s.viewers) <= e.Index {
			s.viewers = append(s.viewers, nil)
		}
		for _, p := range s.peers {
			if p.active() && p.filled {
				s.review(p, e, true)
			}
		}
	}
	ruled := s.store.Relevant != nil || slices.ContainsFunc(s.store.Tables, func(t *store.Table) bool { return t.Show != nil })
	for _, p := range s.peers {
		if p.active() && (!p.filled || ruled) {
			p.filled = true
			for e := range s.store.Entities() {
				s.review(p, e, false)
			}
		}
	}
	for _, c := range s.store.Changed {
		s.spread(c)
	}
	for _, e := range s.store.Logged {
		for _, at := range s.viewers[e.Index] {
			at.peer.logged.Add(at.slot)
		}
	}
}

// review opens, closes or renews a client's view of an entity.
func (s *Server) review(p *peer, e *store.Entity, restructured bool) {
	slot, seen := p.slotOf[e.Index]
	if e.Dead || !e.RelevantTo(p.id) {
		if seen {
			s.closeView(p, slot)
		}
		return
	}
	if !seen {
		if len(p.views)-p.free.Len() >= protocol.MaxVisible {
			s.overflow(p, fmt.Sprintf("it would see more than %d entities", protocol.MaxVisible))
			return
		}
		slot = s.openView(p, e)
	}
	if v, shown := &p.views[slot], e.ShownTo(p.id)&p.knownOf(e); !seen || restructured || shown != v.shown {
		v.shown, v.fields, v.reopen = shown, e.ViewFor(p.id), true
		p.ordered.Add(slot)
		p.pending.Remove(slot)
		if p.predicted.Remove(slot); (e.Owner == p.id || e.ForAll) && e.HasReconciled() {
			p.predicted.Add(slot)
		}
	}
}

// knownOf returns a bit for each of an entity's cells that the client's build has.
func (sc *scope) knownOf(e *store.Entity) (known uint64) {
	for i, c := range e.Cells {
		known |= uint64(wire.Bit(sc.channels.Knows(c.Table.Number))) << i
	}
	return known
}

// fieldsOf returns the fields of a cell that the client has and may see.
func (sc *scope) fieldsOf(v *view, c *store.Cell) wire.View {
	return sc.channels.View(c.Table.Number) & v.fields
}

// overflow drops a client over a limit that the game, and not the client, has passed.
func (s *Server) overflow(p *peer, reason string) {
	refusal := &protocol.Refusal{Code: protocol.TooLarge, Reason: reason}
	if p.dropped == nil {
		s.config.OnError(fmt.Errorf("%v: %w", p, refusal))
	}
	s.drop(p, refusal)
}

// openView takes the lowest free slot, since records are addressed by the gaps between slots.
func (s *Server) openView(p *peer, e *store.Entity) int {
	slot := len(p.views)
	for slot = range p.free.All() {
		break
	}
	if p.free.Remove(slot); slot == len(p.views) {
		p.views = append(p.views, view{})
	}
	p.views[slot] = view{entity: e, viewerIndex: int32(len(s.viewers[e.Index]))}
	if p.slotOf[e.Index] = slot; len(e.Logs) > 0 {
		p.logged.Add(slot)
	}
	s.viewers[e.Index] = append(s.viewers[e.Index], viewer{p, slot})
	return slot
}

func (s *Server) closeView(p *peer, slot int) {
	v := &p.views[slot]
	viewers := s.viewers[v.entity.Index]
	last := viewers[len(viewers)-1]
	viewers[v.viewerIndex], last.peer.views[last.slot].viewerIndex = last, v.viewerIndex
	viewers[len(viewers)-1] = viewer{}
	s.viewers[v.entity.Index] = viewers[:len(viewers)-1]

	delete(p.slotOf, v.entity.Index)
	p.logged.Remove(slot)
	p.predicted.Remove(slot)
	p.pending.Remove(slot)
	if *v = (view{told: v.told}); v.told {
		p.ordered.Add(slot)
	} else {
		p.ordered.Remove(slot)
		p.free.Add(slot)
	}
}

func (s *Server) forgetViews(p *peer) {
	for slot := range p.views {
		if p.views[slot].entity != nil {
			s.closeView(p, slot)
		}
	}
}

// spread queues a changed cell for each client that sees the change.
func (s *Server) spread(c *store.Cell) {
	now, bit := s.now(), uint64(1)<<slices.Index(c.Entity.Cells, c)
	onStream, weight := c.Channel.Policy.OnStream(), c.Channel.Policy.Priority.Weight()
	// One more record after its last change says that it has stopped, where silence would not.
	until := now + store.Snapshot(wire.Bit(c.Channel.Smoothed() && c.Channel.Policy.Interval == 0))
	for _, at := range s.viewers[c.Entity.Index] {
		v := &at.peer.views[at.slot]
		switch {
		case v.reopen || v.shown&bit == 0 || c.ChangedFor(v.fields) != now:
		case onStream:
			at.peer.ordered.Add(at.slot)
		default:
			v.changedAt, v.weight = max(v.changedAt, until), max(v.weight, weight)
			at.peer.pending.Add(at.slot)
		}
	}
}

// cells visits the cells that the client sees.
func (v *view) cells(yield func(*store.Cell) bool) {
	for shown := v.shown; shown != 0; shown &= shown - 1 {
		if !yield(v.entity.Cells[bits.TrailingZeros64(shown)]) {
			return
		}
	}
}

// settle notes that the client has, or is sure to get, the entity's last change.
func (p *peer) settle(slot int) {
	p.views[slot].weight, p.views[slot].urgency = 0, 0
	p.pending.Remove(slot)
}
