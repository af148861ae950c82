package soak

import (
	"errors"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// worldSide is the length of each side of the square world.
	worldSide = 200
	// interestRadius lets a player see about a tenth of the world, in a match that has spatial interest.
	interestRadius = 35
	interestMargin = 5
)

// chooseConfig draws the server's configuration.
func (r *run) chooseConfig() {
	type rates struct{ tick, snapshot int }
	chosen := pick(r, rates{60, 20}, rates{30, 30}, rates{20, 20}, rates{30, 10})
	r.config = server.Config{
		TickRate:     chosen.tick,
		SnapshotRate: chosen.snapshot,
		Budget:       pick(r, 0, 0, 1500+r.random.IntN(5000)),
		// Some matches start just before the tick overflows 16 or 32 bits.
		StartTick:     pick[world.Tick](r, 0, 1<<16-100, 1<<32-100),
		Timeout:       serverTimeout,
		Setup:         r.setUpServer,
		Step:          r.step,
		OnError:       r.onServerError,
		Admit:         admit,
		OnJoin:        r.onJoin,
		OnLeave:       r.onLeave,
		AllowTransfer: r.allowTransfer,
	}
	if r.oneIn(2) {
		r.config.Relevance = func(peer world.Peer, e world.Entity) bool {
			return r.answerOrPanic(!r.hidden[view{peer, e.ID()}])
		}
	}
	if r.oneIn(2) {
		position := BodyChannel.Position(func(b *Body) (x, y float32) { return b.Pos.X, b.Pos.Y })
		r.config.Interest = server.Interest{
			Radius:    interestRadius,
			Margin:    interestMargin,
			Positions: []world.Position{position},
		}
	}
}

// isRelevant reports whether the match's Relevance rule, if there is one, allows a view.
func (r *run) isRelevant(v view) bool { return r.config.Relevance == nil || !r.hidden[v] }

// setUpServer registers the server's handlers, watcher and rules.
func (r *run) setUpServer(w *world.World) error {
	r.world = w
	r.handleServerRPCs(w)
	r.watched = r.watch(w)

	show := func(peer world.Peer, e world.Entity) bool { return r.answerOrPanic(r.shown[view{peer, e.ID()}]) }
	acceptWrite := func(world.Peer, world.Entity, *Board, *Board) error {
		r.mayPanic()
		return nil
	}
	ignoreBase := func(world.Entity, Terrain) {}
	applyEvent := func(_ world.Entity, dig Dig) { r.logSum = addToSum(r.logSum, dig) }
	return errors.Join(
		HandChannel.ShowIf(w, show),
		edges.DossierChannel.ShowIf(w, show),
		edges.LeverChannel.ShowIf(w, show),
		BoardChannel.Guard(w, acceptWrite),
		terrainLog().Follow(w, ignoreBase, applyEvent),
	)
}

// onServerError fails the match on any error that the soak has not caused on purpose.
func (r *run) onServerError(err error) {
	_, badValue := errors.AsType[*world.ValueError](err)
	overBudget := errors.Is(err, server.ErrTooManyPredicted)
	expected := isPlannedPanic(err) || overBudget || (badValue && r.has(unsendableValues))
	if !expected {
		r.check(err)
	}
}

// onJoin gives a player two entities. The game changes the first at random. The second is the player's avatar,
// which takes their commands and which the game never changes. In some matches the player also gets a car.
func (r *run) onJoin(w *world.World, peer world.Peer) error {
	r.spawn(peer)
	if r.hasCars() {
		r.addCar(peer)
	}
	_, err := w.Spawn(peer, PadCommand.Attach(), edges.PaintChannel.With(edges.Paint{}))
	return err
}

// onLeave fails the match if the server loses a player who was meant to stay.
func (r *run) onLeave(_ *world.World, peer world.Peer, reason error) {
	if r.playerOf(peer) != nil {
		r.failf("the server lost peer %d: %v", peer, reason)
	}
	r.mayPanic()
}

// allowTransfer lets a player take any entity but an avatar.
func (r *run) allowTransfer(_ world.Peer, e world.Entity) error {
	r.mayPanic()
	if edges.PaintChannel.Get(e) != nil {
		return protocol.Denied
	}
	return nil
}
