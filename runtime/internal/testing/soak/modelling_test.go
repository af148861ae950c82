package soak

import (
	"errors"
	"fmt"
	"hash/fnv"

	"github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/world"
)

func (r *run) setHoard(e world.Entity) error {
	return edges.HoardChannel.Set(e, harness.RandomHoard(r.random, pick(r, 0, 3, 30)))
}

// editHoard sometimes edits an entity's Hoard, if it has one.
func (r *run) editHoard(e world.Entity) {
	if hoard := edges.HoardChannel.Get(e); hoard != nil && r.oneIn(4) {
		harness.EditHoard(r.random, hoard)
	}
}

// hoardKey is the key function of the Hoard channel.
func hoardKey(v *edges.Hoard, owner bool) uint64 {
	seen := *v
	seen.Buried = ifOwner(owner, v.Buried)
	hash := fnv.New64a()
	fmt.Fprint(hash, seen)
	return hash.Sum64()
}

// flyComet moves an entity's Comet and Tail, if it has them.
func (r *run) flyComet(e world.Entity) {
	seconds := float64(r.world.Tick()%500) / float64(r.config.TickRate)
	if comet := edges.CometChannel.Get(e); comet != nil {
		*comet = harness.CometAt(int(e.ID()), seconds)
	}
	if tail := edges.TailChannel.Get(e); tail != nil {
		tail.Angle += 3
	}
}

// cometKey is the key function of the Comet channel.
func cometKey(v *edges.Comet, owner bool) edges.Comet {
	return edges.Comet{Pos: v.Pos, Rot: v.Rot, Fuel: ifOwner(owner, v.Fuel)}
}

// adopt gives an entity a random parent, or none.
func (r *run) adopt(e world.Entity) {
	parent := pick(r, r.entities...)
	if r.oneIn(4) || !parent.Alive() {
		parent = world.Entity{}
	}
	if err := e.SetParent(parent); !errors.Is(err, world.ErrCycle) {
		r.check(err)
	}
}

func topOf(e world.Entity) world.Entity {
	for e.Parent().Alive() {
		e = e.Parent()
	}
	return e
}

// link says that an entity has had a parent, which is zero for none.
type link struct{ child, parent world.ID }

// recordLinks notes the parent of each entity.
func (o *oracle) recordLinks(r *run) {
	for e := range r.world.Entities() {
		o.links[link{e.ID(), e.Parent().ID()}] = true
	}
}

// checkLinks fails the match if a player has an entity under a parent that it never had, or has another's entity
// without a parent although the entity has always had one.
func (o *oracle) checkLinks(r *run, p *player) {
	if !r.has(families) || p.speaksWire1 {
		return
	}
	for e := range p.World().Entities() {
		isOwnAndLoose := e.Owner() == p.peer() && !e.Parent().Alive()
		if !isOwnAndLoose && !o.links[link{e.ID(), e.Parent().ID()}] {
			r.failf("peer %d has %v under %v, which it never was", p.peer(), e, e.Parent())
		}
	}
}
