package main

import (
	"slices"

	"github.com/netgen-go/netgen/internal/conformance/matches/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/world"
)

// player plays a client at random.
type player struct {
	*subject
	dice dice
	// requests counts the actions so far.
	requests int
	// dragging counts the frames for which the player will go on moving their tokens.
	dragging int
}

// act does what the player does in one frame.
func (p *player) act() {
	d := p.dice
	pad := &p.current.Pad
	if d.oneIn(20) {
		pad.Move = int8(d.IntN(3) - 1)
		pad.Aim = float32(d.IntN(33)-16) / 16
	}
	pad.Fire = pad.Fire && !d.oneIn(3) || d.oneIn(40)
	pad.Blink = d.oneIn(150)
	if p.client.State() != client.Connected {
		return
	}

	w := p.client.World()
	if d.oneIn(60) {
		p.dragging = d.IntN(40)
	}
	if p.dragging > 0 {
		p.dragging--
		p.doToOwn("moveToken", entitiesWith(w, game.TokenChannel))
	}
	if !d.oneIn(8) {
		return
	}
	pick(d,
		func() { p.do("say", world.Entity{}, pick[int32](d, 0, 5, 20_000)) },
		func() { p.doTo("sayAbout", entitiesWith(w, game.ScoreChannel)) },
		func() { p.do("ping", world.Entity{}, d.number()) },
		func() { p.do("ask", world.Entity{}, int32(d.IntN(5)-1)) },
		func() { p.do("count", world.Entity{}, int32(d.IntN(4))) },
		func() { p.do("predictOwnOnly", world.Entity{}, pick[int32](d, 0, 0, 0, 0, 1)) },
		func() { p.doTo("requestOwnership", entitiesWith(w, game.TokenChannel)) },
		func() { p.doTo("moveBoard", entitiesWith(w, game.BoardChannel)) },
		func() { p.doTo("vote", entitiesWith(w, game.SignChannel)) },
		func() { p.doToOwn("teleportToken", entitiesWith(w, game.TokenChannel)) },
		func() { p.doToOwn("rename", entitiesWith(w, game.LoadoutChannel)) },
	)()
}

func (p *player) do(name string, e world.Entity, n int32) {
	p.requests++
	p.perform(action{Do: name, Entity: uint64(e.ID()), N: n, Request: p.requests})
}

// doTo does an action to one of some entities, if there are any.
func (p *player) doTo(name string, entities []world.Entity) {
	if len(entities) > 0 {
		p.do(name, pick(p.dice, entities...), p.dice.number())
	}
}

func (p *player) doToOwn(name string, entities []world.Entity) {
	local := p.client.World().Local()
	p.doTo(name, slices.DeleteFunc(entities, func(e world.Entity) bool { return e.Owner() != local }))
}

func entitiesWith[T any](w *world.World, channel *world.Channel[T]) (entities []world.Entity) {
	for e := range channel.All(w) {
		entities = append(entities, e)
	}
	return entities
}
