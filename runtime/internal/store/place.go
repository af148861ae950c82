package store

import (
	"math"

	"github.com/netgen-go/netgen/runtime/internal/grid"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Position is the underlying type of world.Position.
type Position struct {
	channel *Channel
	read    func(*Cell) (x, y float32)
}

// NewPosition returns the position in a channel whose type is T.
func NewPosition[T any](ch *Channel, read func(*T) (x, y float32)) Position {
	return Position{ch, func(c *Cell) (x, y float32) { return read(Value[T](c)) }}
}

// Locate makes a position count, and reports whether its channel is in the protocol.
func (w *World) Locate(p Position) bool {
	table := w.Table(p.channel)
	if table != nil {
		table.locate = p.read
	}
	return table != nil
}

// Located returns the cell that says where e is, or nil. The root is everywhere.
func (e *Entity) Located() *Cell {
	for _, c := range e.Cells {
		if c.Table.locate != nil && e.ID != RootID {
			return c
		}
	}
	return nil
}

// Place returns where a cell that has a position says that its entity is.
func (c *Cell) Place() grid.Point {
	x, y := c.Table.locate(c)
	return grid.Point{X: finite(x), Y: finite(y)}
}

// New reports whether the cell was first sent in the last snapshot.
func (c *Cell) New() bool { return c.bornAt == c.Table.world.Swept }

// finite makes 0 of what is not, as quantising does.
func finite(v float32) float32 {
	if v >= -math.MaxFloat32 && v <= math.MaxFloat32 {
		return v
	}
	return 0
}

// SetAlwaysNear says whether e is told of at any distance.
func (e *Entity) SetAlwaysNear(on bool) {
	if e.AlwaysNear != on {
		e.AlwaysNear = on
		e.restructure()
	}
}

// Nearness is what spatial interest says of a peer and an entity.
type Nearness uint8

// The answers. In the margin a peer goes on seeing what it saw, and starts to see nothing.
const (
	Near Nearness = iota
	InMargin
	Far
)

// Interest is a server's spatial interest.
type Interest interface {
	Nearness(peer protocol.Peer, e *Entity) Nearness
	// Visible visits the entities that a client is told of, or was so lately that it may have been drawing them.
	Visible(peer protocol.Peer, visit func(*Entity))
}

// NearnessTo returns whether e is close enough for a peer to be told of it.
func (e *Entity) NearnessTo(peer protocol.Peer) Nearness {
	if w := e.World; w.Interest != nil && peer != w.Local {
		return w.Interest.Nearness(peer, e)
	}
	return Near
}
