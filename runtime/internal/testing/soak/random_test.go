package soak

import (
	"slices"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/world"
)

// pick returns one of the choices at random. A choice that is listed twice is twice as likely.
func pick[T any](r *run, choices ...T) T { return choices[r.random.IntN(len(choices))] }

// oneIn reports true with a probability of 1/n.
func (r *run) oneIn(n int) bool { return r.random.IntN(n) == 0 }

// perSecond reports true the given number of times a second, on average, if it is called once on every tick.
func (r *run) perSecond(times float64) bool {
	return r.random.Float64() < times/float64(r.config.TickRate)
}

// upTo returns a random duration below the limit.
func (r *run) upTo(limit time.Duration) time.Duration {
	return time.Duration(r.random.Int64N(int64(limit)))
}

// randomLink returns a link whose quality is anything from perfect to cut in both directions.
func (r *run) randomLink() nettest.Link {
	const short = 100 * time.Millisecond
	faultChance := func() float64 { return pick(r, 0, 0.25*r.random.Float64(), 0.25) }
	return nettest.Link{
		Delay:     pick(r, 0, r.upTo(short), r.upTo(short), r.upTo(time.Second), time.Second),
		Jitter:    pick(r, 0, r.upTo(200*time.Millisecond)),
		Loss:      faultChance(),
		Duplicate: faultChance(),
		Reorder:   faultChance(),
		Bandwidth: pick(r, 0, 0, 0, 2000+r.random.IntN(10_000)),
		CutUp:     r.oneIn(12),
		CutDown:   r.oneIn(12),
	}
}

// randomBody returns a Body at a random position in the world.
func (r *run) randomBody() Body {
	return Body{Pos: Vec{X: worldSide * r.random.Float32(), Y: worldSide * r.random.Float32()}}
}

// randomOwner returns one of the connected peers, or the server.
func (r *run) randomOwner() world.Peer {
	return pick(r, append(slices.Collect(r.world.Peers()), world.Server, world.Server)...)
}
