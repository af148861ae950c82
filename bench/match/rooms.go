package match

import (
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// ServerConfig returns the rules of one match, for a server of rooms.
func ServerConfig() server.Config { return server.Config{Step: move, OnJoin: join} }

// SteerOwnBody is the Input function of a bot that is a whole client.
func SteerOwnBody(w *world.World) {
	for e := range InputCommand.Each(w) {
		// Set fails only for an entity that takes no commands from this player, and Each visits no such entity.
		_ = InputCommand.Set(e, Steer(e.ID(), w.Tick()))
	}
}
