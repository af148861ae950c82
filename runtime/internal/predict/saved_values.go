package predict

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// savedValues is a ring of one cell's live values after recent ticks, indexed by tick. It is nil until the first save.
type savedValues []savedValue

type savedValue struct {
	// used says that the other fields are set.
	used  bool
	tick  protocol.Tick
	value erased.Value
}

// save keeps the cell's live value as the value after a tick. The first call makes a ring of depth values.
func (s *savedValues) save(c *entity.Cell, tick protocol.Tick, depth int) {
	if *s == nil {
		*s = make(savedValues, depth)
		for i, v := range c.Channel.Type.NewValues(depth) {
			(*s)[i].value = v
		}
	}
	saved := &(*s)[tick%protocol.Tick(len(*s))]
	saved.used = true
	saved.tick = tick
	c.Channel.Type.Copy(saved.value, c.Value)
}

// at returns the value after a tick, or nil if that value is not kept.
func (s savedValues) at(tick protocol.Tick) erased.Value {
	if s == nil {
		return nil
	}
	if saved := &s[tick%protocol.Tick(len(s))]; saved.used && saved.tick == tick {
		return saved.value
	}
	return nil
}

// reset forgets every value, and keeps the memory.
func (s savedValues) reset(valueType *erased.Type) {
	for i := range s {
		s[i].used = false
		valueType.Clear(s[i].value)
	}
}
