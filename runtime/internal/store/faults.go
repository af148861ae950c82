package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// faultSilence is how long a field is left out of reports after one about it.
// A bad value is found again by every sweep.
const faultSilence = 10 * time.Second

var errClamped = fmt.Errorf("%w, and was sent clamped", wire.ErrRange)

// Faults counts the values that could not be sent as they were.
type Faults struct {
	Clamped, Refused uint64
	silentUntil      map[faultKey]protocol.Tick
}

type faultKey struct {
	table *Table
	field string
}

func (f *Faults) due(table *Table, field string) bool {
	w, key := table.world, faultKey{table, field}
	if w.Tick < f.silentUntil[key] {
		return false
	}
	if f.silentUntil == nil {
		f.silentUntil = map[faultKey]protocol.Tick{}
	}
	f.silentUntil[key] = w.Tick + w.Ticks(faultSilence)
	return true
}

// fault reports a value that stays as it last was for everyone else.
func (c *Cell) fault(err error) {
	w, field := c.Table.world, ""
	if fieldErr, ok := errors.AsType[*wire.FieldError](err); ok {
		field = fieldErr.Field
	}
	if w.Faults.Refused++; w.Faults.due(c.Table, field) {
		w.Report(c.describeFault(err))
	}
}

func (c *Cell) describeFault(err error) error {
	return fmt.Errorf("channel %s of entity %d: %w", c.Channel.Name, c.Entity.ID, err)
}
