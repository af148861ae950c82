package zone

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/zonetest"
)

// newDetachedRegion returns a region around a plain game server. The region has
// no lobby, lease or journal, so it can only export and import the state of its world.
func newDetachedRegion(t testing.TB, p *world.Protocol) (*region, *server.Server) {
	config := &Config{Game: server.Config{OnError: func(error) {}}}
	game, err := server.New(p, config.Game)
	if err != nil {
		t.Fatal(err)
	}
	loop := newUpdateLoop(zonetest.New(time.Now).Connect(), config.Game.OnError)
	r := newRegion(regionOptions{config: config, protocol: p, loop: loop})
	r.core.Attach(game.World(), hooks.RootID, r.clientHandlers())
	return r, game
}
