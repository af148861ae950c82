package server

import (
	"fmt"
	"maps"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/world"
)

// players adds players to the game and removes them. It knows nothing of their connections.
type players struct {
	world  *core.World
	config *Config
	// last is the last number that was given to a player.
	last world.Peer
	// kicked holds the players who must leave once the current phase of the tick has ended, each with the reason.
	kicked map[world.Peer]*protocol.Refusal
}

func newPlayers(w *core.World, config *Config) *players {
	return &players{world: w, config: config, kicked: map[world.Peer]*protocol.Refusal{}}
}

// checkRoom returns a refusal if the game is full.
func (p *players) checkRoom() error {
	if len(p.world.Roster.Peers) < p.config.MaxPeers {
		return nil
	}
	reason := fmt.Sprintf("the server is full, with %d players", p.config.MaxPeers)
	return &protocol.Refusal{Code: protocol.ServerFull, Reason: reason}
}

// add puts a new player in the game, if there is room. It does not run OnJoin.
func (p *players) add(name string) (world.Peer, error) {
	if err := p.checkRoom(); err != nil {
		return 0, err
	}
	p.last++
	p.world.Roster.Add(p.last)
	p.world.Roster.Names[p.last] = name
	return p.last, nil
}

func (p *players) runOnJoin(player world.Peer) error {
	if p.config.OnJoin == nil {
		return nil
	}
	return fault.Safely(func() error { return p.config.OnJoin(publicWorld(p.world), player) })
}

// addLocal puts a new player in the game as the one at this machine, and runs OnJoin.
func (p *players) addLocal(name string) (world.Peer, error) {
	player, err := p.add(name)
	if err != nil {
		return 0, err
	}
	p.makeLocal(player)
	if err := p.runOnJoin(player); err != nil {
		p.leave(player, err)
		p.world.Roster.Local = 0
		p.world.RPC.Loopback = p.world.RPC.NewLink(world.Server, true)
		return 0, err
	}
	return player, nil
}

// makeLocal makes a player who is in the game the one at this machine.
func (p *players) makeLocal(player world.Peer) {
	endpoint := p.world.RPC
	endpoint.PumpToServer() // what the server has sent to itself until now does not come from the player
	p.world.Roster.Local = player
	endpoint.Loopback.Peer = player
	endpoint.AddClient(endpoint.Loopback)
}

// kick has a player leave once the current phase of the tick has ended. If the player has been kicked already, the
// first reason stands.
func (p *players) kick(player world.Peer, reason *protocol.Refusal) {
	if !p.isKicked(player) {
		p.kicked[player] = reason
	}
}

func (p *players) isKicked(player world.Peer) bool { return p.kicked[player] != nil }

// removeNextKicked makes the kicked player with the lowest number leave. It reports false if nobody has been kicked.
func (p *players) removeNextKicked() bool {
	if len(p.kicked) == 0 {
		return false
	}
	player := slices.Min(slices.Collect(maps.Keys(p.kicked)))
	p.leave(player, p.kicked[player])
	return true
}

// leave takes a player out of the game, runs OnLeave, and then despawns the player's entities.
func (p *players) leave(player world.Peer, reason error) {
	w := p.world
	delete(p.kicked, player)
	if !w.Roster.Has(player) {
		return
	}
	w.Roster.Remove(player)
	w.Commands.ForgetLag(player)
	w.Visibility.Forget(player)
	if link := w.RPC.Client(player); link != nil {
		link.Close(reason)
	}
	if p.config.OnLeave != nil {
		w.Faults.Protect("OnLeave", func() { p.config.OnLeave(publicWorld(w), player, reason) })
	}

	delete(w.Roster.Names, player)
	for _, e := range w.Entities.Owned(player) {
		// A dead entity has gone with its parent.
		if !e.Dead && !e.Kept {
			w.DestroyFamily(e)
		}
	}
	// Only kept entities remain. They pass to the server last, since a server's child is despawned with its parent.
	for _, e := range w.Entities.Owned(player) {
		e.SetOwner(world.Server)
	}
}
