package predict

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/wire"
)

// between is a point on the way from one quantised value to another.
type between struct {
	from, to []uint32
	// anchor is the value that fraction is measured from. It also supplies the fields that cannot be blended. It is the
	// from field when interpolating, and the to field when extrapolating.
	anchor []uint32
	// fraction places the point at anchor + fraction*(to-from).
	fraction float64
}

// blender is the scratch memory for blending the values of one channel.
type blender struct {
	state    wire.State
	from, to erased.Value
}

func (d *Display) blenderOf(table *entity.Table) *blender {
	if d.blenders[table.Number] == nil {
		valueType := table.Channel.Type
		d.blenders[table.Number] = &blender{from: valueType.New(), to: valueType.New()}
	}
	return d.blenders[table.Number]
}

// blend sets the given fields of v to a point between two values.
func (d *Display) blend(table *entity.Table, v erased.Value, point between, fields wire.View) {
	valueType := table.Channel.Type
	b := d.blenderOf(table)
	unpack := func(v erased.Value, lanes []uint32) {
		b.state.Lanes = lanes
		_ = valueType.Unpack(v, &b.state, fields) // a field that its conversion refuses stays as it was
	}
	unpack(v, point.anchor)
	unpack(b.from, point.from)
	unpack(b.to, point.to)
	valueType.Shift(v, b.from, b.to, point.fraction)
}
