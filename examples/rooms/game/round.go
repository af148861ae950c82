package game

import (
	"math/rand/v2"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// coinCount is how many coins lie on the field at any time.
	coinCount = 12
	// scoreTicks is how long the scores are shown after play has stopped.
	scoreTicks = 2 * TickRate
)

// Setup starts a round that lasts for a number of ticks, and scatters its coins.
func Setup(w *world.World, ticks uint32) error {
	if err := RoundChannel.Set(w.Root(), Round{TicksLeft: ticks}); err != nil {
		return err
	}
	IndexCoins(w)
	for range coinCount {
		round := RoundChannel.Get(w.Root())
		square := round.freeSquare(w)
		e, err := w.Spawn(world.Server, CoinChannel.With(square))
		if err != nil {
			return err
		}
		round.coins[square] = e
	}
	return nil
}

// IndexCoins builds the server's index of the coins from the coins' entities.
func IndexCoins(w *world.World) {
	coins := map[Coin]world.Entity{}
	for e, coin := range CoinChannel.All(w) {
		coins[*coin] = e
	}
	RoundChannel.Get(w.Root()).coins = coins
}

// Join gives a runner to a player who has saved a number of coins in earlier rounds.
func Join(w *world.World, player world.Peer, saved uint32) error {
	start := Runner{X: Width/2 - 3 + 2*float32(player%4), Y: Height / 2}
	_, err := w.Spawn(player, RunnerChannel.With(start), PurseChannel.With(Purse{Saved: saved}), StickCommand.Attach())
	return err
}

// IsFinished reports whether the round is over and its scores have been shown.
func (r *Round) IsFinished() bool { return r.Over && r.TicksLeft == 0 }

// referee runs the clock, and gives each runner the coin in the runner's square.
func referee(w *world.World) {
	round := RoundChannel.Get(w.Root())
	round.TicksLeft -= min(round.TicksLeft, 1)
	if round.Over {
		return
	}
	for e, runner := range RunnerChannel.All(w) {
		square := Coin{Column: uint8(runner.X), Row: uint8(runner.Y)}
		if coin, found := round.coins[square]; found {
			purse := PurseChannel.Get(e)
			purse.Score++
			purse.Carried++
			round.moveCoin(w, coin)
		}
	}
	if round.TicksLeft == 0 {
		round.Over = true
		round.TicksLeft = scoreTicks
	}
}

// moveCoin puts a coin that has been collected in another square.
func (r *Round) moveCoin(w *world.World, e world.Entity) {
	coin := CoinChannel.Get(e)
	next := r.freeSquare(w)
	delete(r.coins, *coin)
	r.coins[next] = e
	*coin = next
	e.Teleport()
}

// freeSquare returns a square that has no coin. The choice depends only on the world, so no generator has to be saved.
func (r *Round) freeSquare(w *world.World) Coin {
	random := rand.New(rand.NewPCG(uint64(w.Tick()), 0))
	for {
		square := Coin{Column: uint8(random.IntN(Width)), Row: uint8(random.IntN(Height))}
		if _, isTaken := r.coins[square]; !isTaken {
			return square
		}
	}
}
