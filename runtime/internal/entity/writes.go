package entity

import (
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// This file holds the server's side of a channel that clients may write. Such a channel's state ends with a stamp,
// whose override counter settles which end's value wins: see [message.StampOverride].

// proposal is scratch memory for checking a client's write. It is separate from the table's other scratch memory,
// because the game's guard may set other values of the same channel.
type proposal struct {
	state  wire.State
	value  erased.Value
	packer wire.Packer
}

// Override raises the cell's override counter. Writers then adopt the server's value,
// and any of their writes that are still on the way are ignored.
func (c *Cell) Override() {
	// The entity does the counting, so that a channel which is removed and added again never repeats a number.
	c.Entity.overrides++
	stamp := c.Channel.Stamp(c.written)
	stamp[message.StampOverride] = c.Entity.overrides
	stamp[message.StampWriter] = 0
}

// stampLive copies the cell's current override counter and other counters of writes into live, which is the quantised
// live value. If gameplay on the server has changed the value, it first calls [Cell.Override].
func (c *Cell) stampLive(live *wire.State) {
	if !c.Channel.SameValue(live, c.written) {
		c.Override()
	}
	copy(c.Channel.Stamp(live), c.Channel.Stamp(c.written))
	c.written.Set(live)
}

// CurrentStamp returns the cell's counters of writes: see [Channel.Stamp]. It first raises the override counter if
// gameplay has changed the value since the last snapshot.
func (c *Cell) CurrentStamp() []uint32 {
	if live, err := c.Pack(c.written); err == nil {
		c.stampLive(live)
	}
	return c.Channel.Stamp(c.written)
}

// RestoreStamp sets what [Cell.CurrentStamp] returned on another server. The cell's State must be up to date.
func (c *Cell) RestoreStamp(stamp []uint32) {
	c.written.Set(&c.State)
	copy(c.Channel.Stamp(c.written), stamp)
}

// Overrides returns the last override counter that was given to any of the entity's cells.
func (e *Entity) Overrides() uint32 { return e.overrides }

// RestoreOverrides sets what [Entity.Overrides] returned on another server.
func (e *Entity) RestoreOverrides(count uint32) { e.overrides = count }

// Write applies a client's write, or returns the reason for refusing it. The parameter override is the override counter
// that the client sent with the write. The decode function is given a state that holds the server's value, and must
// overwrite the fields that the client sent.
func (c *Cell) Write(from protocol.Peer, override uint16, decode func(*wire.State) error) error {
	if override != uint16(c.CurrentStamp()[message.StampOverride]) {
		return protocol.Overridden
	}
	if c.Table.proposal == nil {
		c.Table.proposal = &proposal{value: c.Channel.Type.New()}
	}
	p := c.Table.proposal
	p.state.Set(c.written)
	err := decode(&p.state)
	if err == nil {
		err = c.accept(from, p)
	}
	if err != nil {
		c.Override()
		return err
	}

	// Copy the stamp again, because the guard may have transferred the entity and so changed the stamp.
	stamp := c.Channel.Stamp(&p.state)
	copy(stamp, c.Channel.Stamp(c.written))
	if c.Channel.Shared() {
		stamp[message.StampWriter] = uint32(from)
		stamp[message.StampWrites]++
	}
	c.written.Set(&p.state)
	return nil
}

// accept makes a proposed state the live value, if it passes the struct's validation and the game's guard.
func (c *Cell) accept(from protocol.Peer, p *proposal) error {
	valueType := c.Channel.Type
	// Start from the live value, so that its local fields are kept.
	valueType.Copy(p.value, c.Value)
	defer valueType.Clear(p.value)
	if err := valueType.Unpack(p.value, &p.state, wire.Whole); err != nil {
		return message.Malformed("%v", err)
	}
	err := fault.Safely(func() error {
		if err := valueType.Validate(&p.packer, p.value); err != nil {
			return err
		}
		if c.Table.Guard == nil {
			return nil
		}
		return c.Table.Guard(from, c.Entity.Ref(), c.Value, p.value)
	})
	if err != nil {
		return fault.Invalid(err)
	}
	valueType.Copy(c.Value, p.value)
	return nil
}
