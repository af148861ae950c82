package command

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Export writes a cell's commands for the zone that its entity is being handed to. It writes the commands in the ring
// that have yet to run, and also the most recent commands, which are needed to detect a button press.
func (b *Buffers) Export(w *wire.Writer, c *entity.Cell) {
	in := b.Input(c)
	for _, lanes := range in.remembered() {
		WriteLanes(w, *lanes)
	}
	w.Count(uint64(in.newest.tick))
	for _, future := range &in.ring {
		if future.tick > b.clock.Tick || future.tick > in.newest.tick && in.backlog.hasLate {
			w.Count(uint64(future.tick))
			w.Count(uint64(future.lag))
			WriteLanes(w, future.lanes)
		}
	}
	w.Count(0)
}

// Import reads what [Buffers.Export] wrote. It then adds the commands that came here before the entity did.
func (b *Buffers) Import(r *wire.Reader, c *entity.Cell) {
	in := b.Input(c)
	size := c.Channel.Command.Shape.Lanes
	for _, lanes := range in.remembered() {
		*lanes = ReadLanes(r, size)
	}
	in.newest.tick = protocol.Tick(r.Count())
	for tick := r.Count(); tick != 0 && r.Err() == nil; tick = r.Count() {
		future := tickCommand{tick: protocol.Tick(tick)}
		future.lag = uint16(r.Count())
		future.lanes = ReadLanes(r, size)
		in.putIfMissing(future, b.clock.Tick)
	}

	if early := b.Early.take(c); early != nil {
		for _, stored := range &early.ring {
			in.putIfMissing(stored, b.clock.Tick)
		}
	}
}

// remembered returns the commands that are kept outside in.ring, in the order in which [Buffers.Export] writes them.
func (in *Input) remembered() [4]*[]uint32 {
	return [...]*[]uint32{&in.Current, &in.Intent, &in.lastApplied, &in.newest.lanes}
}

func (in *Input) putIfMissing(c tickCommand, now protocol.Tick) {
	if in.Has(c.tick) {
		return
	}
	stored := message.Command{Lanes: c.lanes, Lag: c.lag}
	if c.tick <= now && c.lanes != nil {
		in.PutLate(c.tick, stored)
	} else {
		in.Put(c.tick, stored)
	}
}

// WriteLanes writes a slice of lanes, which may be nil, as a part of a hand-off.
func WriteLanes(w *wire.Writer, lanes []uint32) {
	w.Bool(lanes != nil)
	for _, lane := range lanes {
		w.Int(int64(int32(lane)))
	}
}

// ReadLanes reads what [WriteLanes] wrote. The reader must know how many lanes there are.
func ReadLanes(r *wire.Reader, count int) []uint32 {
	if !r.Bool() {
		return nil
	}
	lanes := make([]uint32, count)
	for i := range lanes {
		lanes[i] = uint32(r.Int())
	}
	return lanes
}
