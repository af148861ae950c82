package server

import (
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// ownershipHandler returns the handler of [world.Entity.RequestOwnership]. If allow is nil, it denies every transfer.
func ownershipHandler(w *core.World, allow func(to world.Peer, e world.Entity) error) rpc.Handler {
	return func(from *rpc.Link, call message.Frame, serving *rpc.Serving) error {
		e, err := w.SubjectOf(from, call)
		if err != nil {
			return err
		}
		if !e.HasWritable() || e.ID == entity.RootID {
			return protocol.ReadOnly
		}
		if e.Owner == from.Peer {
			return serving.Reply(message.EmptyValue())
		}
		if allow == nil {
			return protocol.Denied
		}

		// The game's function may despawn the entity, so use the public methods, which check for that.
		wanted := world.Entity(w.HandleOf(e))
		if err := allow(from.Peer, wanted); err != nil {
			return err
		}
		if err := wanted.SetOwner(from.Peer); err != nil {
			return fmt.Errorf("%w: %w", protocol.UnknownEntity, err)
		}
		return serving.Reply(message.EmptyValue())
	}
}
