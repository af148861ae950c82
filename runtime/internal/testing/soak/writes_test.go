package soak

import (
	"cmp"
	"slices"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// writeOwnedTokens has a player write a random value to each Token that they own. Some writes are teleports.
func (r *run) writeOwnedTokens(p *player) {
	for e, token := range TokenChannel.All(p.World()) {
		if e.Owner() == p.peer() {
			token.X = float32(r.random.IntN(1000))
			r.oracle.token.allow(p.peer(), e, *token)
			if r.oneIn(3) {
				e.Teleport()
			}
		}
	}
}

// writeSharedChannels has a player write a random value to each shared channel of an entity in the player's world.
func (r *run) writeSharedChannels(p *player, e world.Entity) {
	if board := BoardChannel.Get(e); board != nil {
		board.Mark = r.random.Int32()
		r.oracle.board.allow(p.peer(), e, *board)
	}
	if lever := edges.LeverChannel.Get(e); lever != nil {
		lever.Angle = r.random.Int32()
		r.oracle.lever.allow(p.peer(), e, *lever)
	}
	if dial := edges.DialChannel.Get(e); dial != nil {
		dial.Turn = r.random.Int32()
		r.oracle.dial.allow(p.peer(), e, *dial)
	}
}

// addWriteTarget spawns an entity for [run.writeWhileHiding]. The game never changes the entity,
// so no later update can repair a client whose copy has diverged.
func (r *run) addWriteTarget() {
	target, err := r.world.Spawn(world.Server, BoardChannel.With(Board{}), edges.LeverChannel.With(edges.Lever{}))
	r.check(err)
	for peer := range r.world.Peers() {
		r.shown[view{peer, target.ID()}] = true
	}
	r.writeTargets = append(r.writeTargets, target.ID())
}

// writeWhileHiding has a player write to a write target just as the server hides the target from that player.
func (r *run) writeWhileHiding(p *player) {
	for i, id := range r.writeTargets {
		target, visible := p.World().Find(id)
		if !visible {
			continue
		}
		r.writeTargets = slices.Delete(r.writeTargets, i, i+1)
		r.mayClogStreams()
		r.writeSharedChannels(p, target)
		r.hideBriefly(view{p.peer(), id})
		return
	}
}

// mayClogStreams sends every player a large message half of the time, which delays the news that an entity is hidden.
// It sends nothing while a client is behind, or a slow link could not deliver all of the messages before the timeout.
func (r *run) mayClogStreams() {
	isBehind := func(peer server.PeerStats) bool { return peer.Unread > 10_000 }
	if !slices.ContainsFunc(r.server.Stats().Peers, isBehind) && r.oneIn(2) {
		budget := cmp.Or(r.config.Budget, 100_000)
		r.tellPlayers(min(budget/2, 30_000))
	}
}

// briefHide records that an entity, or its filtered channels, is hidden from a peer for a short time.
type briefHide struct {
	view view
	// until is the time after which the entity is shown again.
	until time.Time
}

// hideBriefly hides either an entity or its filtered channels from a peer, for less than a second.
func (r *run) hideBriefly(v view) {
	if r.oneIn(2) {
		r.hidden[v] = true
	} else {
		r.shown[v] = false
	}
	r.briefHides = append(r.briefHides, briefHide{view: v, until: r.net.Now().Add(r.upTo(time.Second))})
}

// endBriefHides shows each briefly hidden entity again once its time has passed.
func (r *run) endBriefHides() {
	r.briefHides = slices.DeleteFunc(r.briefHides, func(hide briefHide) bool {
		due := r.net.Now().After(hide.until)
		if due {
			r.hidden[hide.view] = false
			r.shown[hide.view] = true
		}
		return due
	})
}
