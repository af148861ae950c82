package game_test

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

const roundTicks = 10 * game.TickRate

// newServer returns a server on which the server's own runner chases coins.
func newServer(t *testing.T, saved []byte) *server.Server {
	s, err := server.New(game.Protocol, server.Config{
		TickRate: game.TickRate,
		Restore:  saved,
		OnError:  func(err error) { t.Error(err) },
		Setup: func(w *world.World) error {
			if err := game.Setup(w, roundTicks); err != nil {
				return err
			}
			return game.Join(w, world.Server, 0)
		},
		Step: func(w *world.World) {
			for e, runner := range game.RunnerChannel.All(w) {
				if err := game.StickCommand.Set(e, game.Chase(w, runner)); err != nil {
					t.Error(err)
				}
			}
			game.Step(w)
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// playUntil runs a server until its round meets a condition, and returns the runner's score.
func playUntil(t *testing.T, s *server.Server, now *time.Time, isDone func(*game.Round) bool) uint16 {
	for range 2 * roundTicks {
		*now = now.Add(time.Second / game.TickRate)
		s.Update(*now)
		if isDone(game.RoundChannel.Get(s.World().Root())) {
			_, purse := game.PurseChannel.OwnedBy(s.World(), world.Server)
			return purse.Score
		}
	}
	t.Fatal("the round never reached that point")
	return 0
}

func TestCoinsAreCollectedUntilPlayStops(t *testing.T) {
	s := newServer(t, nil)
	now := time.Unix(1, 0)
	atWhistle := playUntil(t, s, &now, func(r *game.Round) bool { return r.Over })
	atEnd := playUntil(t, s, &now, (*game.Round).IsFinished)
	if atWhistle == 0 || atEnd != atWhistle {
		t.Errorf("the score was %d when play stopped, and %d at the end", atWhistle, atEnd)
	}
}

func TestARestoredRoundNeedsItsIndexOfCoins(t *testing.T) {
	saved, err := newServer(t, nil).Save()
	if err != nil {
		t.Fatal(err)
	}
	for _, isIndexed := range []bool{false, true} {
		s := newServer(t, saved)
		if isIndexed {
			game.IndexCoins(s.World())
		}
		score := playUntil(t, s, new(time.Unix(1, 0)), (*game.Round).IsFinished)
		if (score > 0) != isIndexed {
			t.Errorf("the score is %d when the index is rebuilt: %v", score, isIndexed)
		}
	}
}
