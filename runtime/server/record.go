package server

import (
	"github.com/netgen-go/netgen/runtime/internal/exchange"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/wire"
)

// encoder is the scratch memory for encoding one client at a time.
type encoder struct {
	base              wire.Baseline
	records           wire.Writer // each starts on a byte
	chosen            []choice
	opened            []int
	datagram          wire.Writer
	group, groupEntry wire.Writer
	items             exchange.Queue
}

// writeRecord writes an entity's datagram channels against up to two baselines.
func (e *encoder) writeRecord(w *wire.Writer, p *peer, v *view, now, newer, older store.Snapshot) {
	e.base.Slope = 0
	if older != 0 {
		e.base.Slope = wire.SlopeOf(uint64(older), uint64(newer), uint64(now))
	}
	flagged := newer != 0 && v.several
	for c := range v.cells {
		if c.Channel.Policy.OnStream() {
			continue
		}
		shape := c.Channel.Shape
		w.Reserve(1 + shape.MaxBits)
		if flagged {
			changed := c.ChangedFor(v.fields) > newer
			if w.Put(uint64(wire.Bit(changed)), 1); !changed {
				continue
			}
		}
		switch {
		case older != 0:
			e.base.New, e.base.Old = c.LanesAt(newer), c.LanesAt(older)
		case newer != 0:
			e.base.New = c.LanesAt(newer)
			e.base.Old = e.base.New
		default:
			e.base.New, e.base.Old = c.Table.Zero.Lanes, c.Table.Zero.Lanes
		}
		shape.Encode(w, &c.State, &e.base, p.fieldsOf(v, c))
	}
}

// writeState writes one cell against one baseline.
func (e *encoder) writeState(w *wire.Writer, c *store.Cell, base *wire.State, fields wire.View) {
	e.base = base.Alone()
	w.Reserve(c.Channel.Shape.MaxBits)
	c.Channel.Shape.Encode(w, &c.State, &e.base, fields)
}
