package soak

import (
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/world"
)

// maxCrates is enough crates that their exact state takes several datagrams, and more than a small budget has room for.
const maxCrates = 60

// exactHistory holds the value that one predicted channel had on the server at each snapshot.
type exactHistory[T comparable] map[entityAtTick]T

type entityAtTick struct {
	id   world.ID
	tick world.Tick
}

func (h exactHistory[T]) record(w *world.World, channel *world.Channel[T]) {
	for e, value := range channel.All(w) {
		h[entityAtTick{e.ID(), w.Tick()}] = *value
	}
}

// addCrates spawns a heap of sleeping crates that every player predicts.
func (r *run) addCrates() {
	for range r.random.IntN(maxCrates - len(r.crates) + 1) {
		crate, err := r.world.Spawn(world.Server, edges.CrateChannel.With(edges.Crate{X: r.random.Float64()}))
		r.check(err)
		r.check(crate.PredictForAll(true))
		r.crates = append(r.crates, crate)
	}
}

// disturbCrates wakes some crates and puts the others to sleep. It also despawns one.
func (r *run) disturbCrates() {
	if len(r.crates) == 0 {
		return
	}
	r.check(r.crates[0].Despawn())
	r.crates = r.crates[1:]
	oneAwakeIn := pick(r, 1, 5, maxCrates)
	for _, e := range r.crates {
		crate := edges.CrateChannel.Get(e)
		crate.Spin = 0
		if r.oneIn(oneAwakeIn) {
			crate.VX = r.random.NormFloat64()
			crate.Spin = r.random.NormFloat64()
		}
	}
}

// predict is a player's Step.
func (r *run) predict(p *player, w *world.World) {
	r.driveOnClient(p, w)
	edges.Slide(w)
	r.mayPanic()
}

// checkRestored is a player's OnRestore. It fails the match unless every body has the exact value that the server had
// on one tick, whichever datagrams were lost.
func (r *run) checkRestored(p *player, w *world.World) {
	if r.settling {
		return // Settle holds the server's Step back, so nothing is recorded
	}
	for e, crate := range edges.CrateChannel.Simulated(w) {
		if want := r.crateHistory[entityAtTick{e.ID(), w.Tick()}]; *crate != want {
			r.failf("peer %d restored %v to %+v for tick %d, and it was %+v", p.peer(), e, *crate, w.Tick(), want)
		}
	}
	for e, car := range edges.CarChannel.Simulated(w) {
		want := r.carHistory[entityAtTick{e.ID(), w.Tick()}]
		want.Plan = ifOwner(e.Owner() == p.peer(), want.Plan)
		if *car != want {
			r.failf("peer %d restored %v to %+v for tick %d, and it was %+v", p.peer(), e, *car, w.Tick(), want)
		}
	}
}

// checkPredictionsAtRest checks that a player has no dart left over, and draws each body where the server has it.
func (r *run) checkPredictionsAtRest(p *player) {
	for e := range edges.TrophyChannel.All(p.World()) {
		r.failf("peer %d still has the dart %v", p.peer(), e)
	}
	for e, crate := range edges.CrateChannel.All(p.World()) {
		onServer, _ := r.world.Find(e.ID())
		want, drawn := edges.CrateChannel.Get(onServer), edges.CrateChannel.View(e)
		// Each crate that joins the prediction causes a rollback, which keeps a trace of every fade alive.
		if *crate != *want || !cmp.Equal(drawn, want, cmpopts.EquateApprox(0, 1e-9)) {
			r.failf("peer %d has %+v of %v and draws %+v, and it rests at %+v", p.peer(), *crate, e, *drawn, *want)
		}
	}
}
