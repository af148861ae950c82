package entity

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Blame returns err as a [*store.ValueError] about the cell.
func (c *Cell) Blame(err error) error {
	return &store.ValueError{Entity: c.Entity.ID, Channel: c.Channel.Name, Err: err}
}

// ReportPackFaults reports what the last call of [Cell.Pack] found: any clamped fields, and the error that it returned.
func (c *Cell) ReportPackFaults(err error) {
	s := c.Table.store
	if len(s.packer.Clamped()) > 0 {
		s.faults.Clamps(&s.packer, c.Channel.Type.Shape, c.Channel.Name, c.Blame)
	}
	if err != nil {
		c.ReportUnsendable(err)
	}
}

// ReportUnsendable reports that the live value cannot be encoded. Other machines keep the last value that could be.
func (c *Cell) ReportUnsendable(err error) {
	faults := c.Table.store.faults
	path := ""
	if fieldErr, ok := errors.AsType[*wire.FieldError](err); ok {
		path = fieldErr.Field
	}
	faults.Counts.Unsendable++
	if faults.Due(c.Channel.Name, path) {
		faults.Defer(c.Blame(err))
	}
}
