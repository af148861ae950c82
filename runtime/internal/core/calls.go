package core

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// GameHandler is the game's function for a call that has passed every check. If the call is about no entity, about is
// the zero Ref. The entity may be dead, because the checks run the game's code, such as a Validate method.
type GameHandler func(from protocol.Peer, about entity.Ref, v erased.Value, serving *rpc.Serving)

// GameHandlerOf returns the game's function for a method, or nil. A client that plays an effect ahead of the server
// calls the function directly.
func (w *World) GameHandlerOf(method *rpc.Entry) GameHandler { return w.gameHandlers[method] }

// SetHandler makes the game's function handle each valid call of a method.
func (w *World) SetHandler(method *rpc.Entry, handler GameHandler) {
	w.gameHandlers[method] = handler
	method.Handler = func(from *rpc.Link, call message.Frame, serving *rpc.Serving) error {
		var about entity.Ref
		if call.About != 0 {
			e, err := w.SubjectOf(from, call)
			if err != nil {
				return err
			}
			if from.Serves && e.Owner != from.Peer {
				return protocol.NotOwner
			}
			if !from.Serves && w.Prediction.Effects.TakePlayed(method.Number, e.ID) {
				return nil
			}
			about = e.Ref()
		}
		return method.CallCoder().Decode(call.Payload, from.View(method), func(v erased.Value) {
			handler(from.Peer, about, v, serving)
		})
	}
}

// SubjectOf returns the entity that a call is about. It returns UNKNOWN_ENTITY if the entity is gone,
// or is hidden from the player who made or receives the call.
func (w *World) SubjectOf(from *rpc.Link, call message.Frame) (*entity.Entity, error) {
	player := w.Roster.Local
	if from.Serves {
		player = from.Peer
	}
	e := w.Entities.Find(call.About)
	if e == nil || player != 0 && !w.Visibility.MayKeep(player, e) {
		return nil, protocol.UnknownEntity
	}
	return e, nil
}
