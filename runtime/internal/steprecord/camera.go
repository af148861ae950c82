package steprecord

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/exact"
	"github.com/netgen-go/netgen/runtime/wire"
)

// camera copies a world's live values. It has scratch memory of its own, so that it changes nothing in the world.
type camera struct {
	world  *core.World
	coder  exact.Coder
	packer wire.Packer
	// err describes the first value that could not be encoded.
	err error
}

func (c *camera) takePicture() picture {
	p := picture{entities: map[int64]entityState{}, teleports: map[int64]uint32{}}
	for e := range c.world.Entities.All {
		if e.Absent() {
			continue
		}
		id := recordedID(e)
		p.order = append(p.order, id)
		p.entities[id] = c.copyEntity(e)
		p.teleports[id] = c.world.Prediction.Display.Teleports(e)
	}
	return p
}

// recordedID returns an ID that a JSON number holds exactly, which the local ID of a predicted spawn is too large for.
func recordedID(e *entity.Entity) int64 {
	if entity.IsLocalID(e.ID) {
		return -int64(e.ID - entity.FirstLocalID)
	}
	return int64(e.ID)
}

func (c *camera) copyEntity(e *entity.Entity) entityState {
	policy := c.world.Prediction.Policy
	copied := entityState{
		ID:        recordedID(e),
		Owner:     e.Owner,
		Prefab:    e.Prefab,
		Predicted: policy.Predicted(e),
		Relayed:   policy.Relayed(e),
		Channels:  map[string]value{},
		Commands:  map[string]commandState{},
	}
	if e.Parent != nil && !e.Parent.Absent() {
		copied.Parent = recordedID(e.Parent)
	}
	for _, cell := range e.Cells {
		if cell.Channel.Command == nil {
			copied.Channels[cell.Channel.Name] = c.copyValue(cell)
			continue
		}
		input := c.world.Commands.Input(cell)
		copied.Commands[cell.Channel.Name] = commandState{
			Current:  slices.Clone(input.Current),
			Previous: slices.Clone(input.Previous),
			Relayed:  input.Relayed,
		}
	}
	return copied
}

func (c *camera) copyValue(cell *entity.Cell) value {
	ch := cell.Channel
	if ch.Smoothed() {
		lanes, err := c.coder.Capture(ch.Exact(), cell.Value, nil)
		c.noteFault(cell, err)
		return value{Lanes: lanes}
	}
	state := ch.Type.Shape.NewState()
	c.packer.Reset()
	ch.Type.Pack(&c.packer, &state, cell.Value)
	c.noteFault(cell, c.packer.Err())
	copied := value{Lanes: state.Lanes}
	for _, blob := range state.Blobs {
		copied.Blobs = append(copied.Blobs, base64.StdEncoding.EncodeToString(blob))
	}
	return copied
}

// noteFault keeps the first error in encoding a value of the player's own. In anyone else's value the owner fields are
// zero, which need not be valid, and a reader skips those fields.
func (c *camera) noteFault(cell *entity.Cell, err error) {
	if err != nil && c.err == nil && cell.Entity.Owner == c.world.Roster.Local {
		c.err = fmt.Errorf("tick %d: %w", c.world.Clock.Tick, cell.Blame(err))
	}
}

// rewoundValues copies, during a rewind, each smoothed value that the client does not predict.
func (c *camera) rewoundValues() []rewoundValue {
	var values []rewoundValue
	for e := range c.world.Entities.All {
		for cell := range e.Smoothed {
			isPredicted := cell.Channel.Reconciled() && c.world.Prediction.Policy.Predicted(e)
			if isPredicted || e.Absent() || entity.IsLocalID(e.ID) {
				continue
			}
			values = append(values, rewoundValue{
				ID:      recordedID(e),
				Channel: cell.Channel.Name,
				Hidden:  cell.Hidden,
				Lanes:   c.copyValue(cell).Lanes,
			})
		}
	}
	return values
}
