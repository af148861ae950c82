package core

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
)

// Position says how to read an entity's position from one channel. It is the underlying type of world.Position.
type Position struct {
	channel *entity.Channel
	read    func(v erased.Value) (x, y float32)
}

// NewPosition returns the position that read takes from a channel's value.
func NewPosition(ch *entity.Channel, read func(v erased.Value) (x, y float32)) Position {
	return Position{channel: ch, read: read}
}

// UsePosition makes a channel say where its entities are.
func (w *World) UsePosition(p Position) error {
	table := w.Entities.Table(p.channel)
	if table == nil {
		return ErrNotInProtocol
	}
	if p.read == nil {
		return errors.New("the function that reads its position is nil")
	}
	table.Locate = p.read
	return nil
}
