package game

import (
	"context"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// databaseTimeout is how long one database call may take. A server that is closing waits up to this long for a call.
const databaseTimeout = 5 * time.Second

// Ratings is a database of players' ratings. Its methods are slow, so the dealer calls them outside the tick.
type Ratings interface {
	// Load returns a player's rating.
	Load(ctx context.Context, name string) (int32, error)
	// Add adds to several players' ratings. It changes all of them or none.
	Add(ctx context.Context, gains map[string]int32) error
}

// loadRating looks up the rating of the player whose seat is the entity e, and then adds the player to the order
// of play. The player is added even if the lookup fails.
func (d *Dealer) loadRating(w *world.World, e world.Entity) {
	name := SeatChannel.Get(e).Name // The query runs on another goroutine, which must not touch the world.
	query := func(ctx context.Context) (int32, error) { return d.Ratings.Load(ctx, name) }

	world.Go(w, query).Timeout(databaseTimeout).Then(func(rating int32, err error) {
		if err != nil {
			d.Report(fmt.Errorf("the rating of %q: %w", name, err))
		}
		if e.Alive() { // The player may have left during the query.
			SeatChannel.Get(e).Rating = rating
			d.seat(w, e.Owner())
		}
	})
}

// finish ends the game, and stores one rating point for each trick won.
// The players see their new ratings only after the database has stored them.
func (d *Dealer) finish(w *world.World) {
	*TableChannel.Get(w.Root()) = Table{Phase: Saving}
	gains := map[string]int32{}
	for _, seat := range SeatChannel.All(w) {
		gains[seat.Name] = int32(seat.Tricks)
	}
	store := func(ctx context.Context) (struct{}, error) { return struct{}{}, d.Ratings.Add(ctx, gains) }

	world.Go(w, store).Timeout(databaseTimeout).Then(func(_ struct{}, err error) {
		TableChannel.Get(w.Root()).Phase = Over
		if err != nil {
			d.Report(fmt.Errorf("the result %v may not be stored: %w", gains, err))
			return
		}
		for _, seat := range SeatChannel.All(w) {
			seat.Rating += gains[seat.Name]
		}
	})
}
