package server

import (
	"github.com/netgen-go/netgen/runtime/internal/exchange"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/wire"
)

// encoder is the scratch memory for encoding one client at a time.
type encoder struct {
	server *Server // only to be read
	now    store.Snapshot
	// metered is the client for whom what is being encoded should be counted, or nil.
	metered *peer

	base wire.Baseline
	shared
	chosen  []choice
	missing []missing
	// settled is the entities that some client has stopped looking out for, by index.
	settled []int32
	// fetched is the sum of what was read only to bring it into the cache.
	fetched                    uint64
	opened                     []int
	group, groupEntry, payload wire.Writer
	packer                     wire.Packer
	items                      exchange.Queue
}

// writeRecord writes an entity's datagram channels against up to two baselines.
func (e *encoder) writeRecord(w *wire.Writer, p *peer, v *view, newer, older store.Snapshot) {
	if e.setSlope(newer, older); v.only != nil {
		e.writeDelta(w, v.only, p.fieldsOf(v, v.only), newer, older)
		return
	}
	for c := range v.cells {
		if c.Channel.Policy.OnStream() {
			continue
		}
		if newer != 0 {
			changed := c.ChangedFor(v.fields) > newer
			if w.Bool(changed); !changed {
				continue
			}
		}
		e.writeDelta(w, c, p.fieldsOf(v, c), newer, older)
	}
}

func (e *encoder) setSlope(newer, older store.Snapshot) {
	if e.base.Slope = 0; older != 0 {
		e.base.Slope = wire.SlopeOf(uint64(older), uint64(newer), uint64(e.now))
	}
}

func (e *encoder) writeDelta(w *wire.Writer, c *store.Cell, fields wire.View, newer, older store.Snapshot) {
	switch {
	case older != 0:
		e.base.New, e.base.Old = c.LanesAt(newer), c.LanesAt(older)
	case newer != 0:
		e.base.New = c.LanesAt(newer)
		e.base.Old = e.base.New
	default:
		e.base.New, e.base.Old = c.Table.Zero.Lanes, c.Table.Zero.Lanes
	}
	e.encode(w, c, fields)
}

// writeState writes one cell against one baseline.
func (e *encoder) writeState(w *wire.Writer, c *store.Cell, base *wire.State, fields wire.View) {
	e.base = base.Alone()
	e.encode(w, c, fields)
}

func (e *encoder) encode(w *wire.Writer, c *store.Cell, fields wire.View) {
	shape := c.Table.Channel.Shape
	w.Reserve(shape.MaxBits)
	start := w.Len()
	if shape.Encode(w, &c.State, &e.base, fields); e.metered != nil {
		e.server.meter.delta(e.metered, c, fields, w, start)
	}
}
