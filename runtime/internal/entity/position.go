package entity

import "math"

// Point is a place on the ground.
type Point struct{ X, Y float32 }

// SquaredDistance returns the square of the distance between two points.
func SquaredDistance(a, b Point) float32 { return (a.X-b.X)*(a.X-b.X) + (a.Y-b.Y)*(a.Y-b.Y) }

// PositionCell returns the cell that says where the entity is. For a child, that is a cell of its topmost ancestor. It
// returns nil if there is no such cell, and always for the root.
func (e *Entity) PositionCell() *Cell {
	if e.ID == RootID {
		return nil
	}
	for _, c := range e.Top().Cells {
		if c.Table.Locate != nil {
			return c
		}
	}
	return nil
}

// Position returns where the cell's live value says that the entity is. The cell's table must have a Locate function.
// If the game's function panics, known is false.
func (c *Cell) Position() (at Point, known bool) {
	known = c.Table.store.faults.Protect("Position", func() { at.X, at.Y = c.Table.Locate(c.Value) })
	return Point{X: finite(at.X), Y: finite(at.Y)}, known
}

// finite returns zero in place of an infinity or a NaN, as quantising does.
func finite(v float32) float32 {
	if v >= -math.MaxFloat32 && v <= math.MaxFloat32 {
		return v
	}
	return 0
}
