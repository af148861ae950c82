package nettest_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	evolved "github.com/netgen-go/netgen/runtime/internal/evolution/v1"
	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// savedMatch returns a world with some of everything, and what it saves as.
func savedMatch(t testing.TB) (*match, *ground, []byte) {
	m := newMatch(t, server.Config{})
	truth, log, peer := follow(m, m.world), world.NewLog(TerrainRPC, DigRPC), peerOf(m.join(nettest.Link{}))
	hero, err := world.NewPrefab("hero", PadCommand.Attach()).Spawn(m.world, peer, at(1.2345678), BagChannel.With(Bag{Items: []int32{1, 2}, Notes: "mine"}), CursorChannel.With(Cursor{X: 3}))
	m.must(err)
	m.must(m.spawn(world.Server).Despawn())
	m.must(hero.Keep())
	m.must(m.world.Focus(peer, hero))
	m.must(m.spawn(world.Server, RunnerChannel.With(Runner{X: 5}), HandChannel.With(Hand{Cards: []uint8{9}})).PredictForAll(true))
	m.must(ScoreChannel.Set(m.world.Root(), Score{Mood: Angry}))
	m.must(log.Append(m.world.Root(), Dig{Depth: 1}))
	m.must(log.Compact(m.world.Root(), Terrain{Sum: 1}))
	m.must(log.Append(m.world.Root(), Dig{Depth: 2}))
	m.Advance(time.Second)
	saved, err := m.server.Save()
	m.must(err)
	return m, truth, saved
}

func TestARestoredWorldIsTheSameAndGoesOn(t *testing.T) {
	original, truth, saved := savedMatch(t)
	var rebuilt *ground
	m := newMatch(t, server.Config{Restore: saved, Interest: within90(), Setup: func(w *world.World) error {
		rebuilt = follow(original, w)
		_, err := w.Spawn(world.Server, at(7)) // which the saved world replaces
		return err
	}})
	again, err := m.server.Save()
	m.must(err)
	expect(t, "it saves as the same bytes", bytes.Equal(again, saved), true)
	hero, _ := m.world.Find(2)
	expect(t, "an exact value", BodyChannel.Get(hero).Pos.X, 1.2345678)
	expect(t, "the log", rebuilt.sums[1], truth.sums[1])
	expect(t, "the next ID", m.spawn(world.Server).ID(), original.spawn(world.Server).ID())
	expectError(t, "a message to one who is not back", TellRPC.Send(m.world, Tell{}, 1), protocol.NotConnected)

	c := m.dial(steady(), client.Config{})
	followed := follow(m, c.World())
	m.settle()
	expect(t, "the next peer", peerOf(c), 2)
	expect(t, "the log on a client", followed.sums[1], truth.sums[1])
}

func TestADamagedOrForeignSaveIsRefused(t *testing.T) {
	_, _, saved := savedMatch(t)
	for size := range saved {
		if _, err := server.New(Protocol, server.Config{Restore: saved[:size]}); err == nil {
			t.Errorf("the first %d bytes of %d were taken", size, len(saved))
		}
	}
	_, err := server.New(evolved.Protocol, server.Config{Restore: saved})
	expectError(t, "another build's", err, server.ErrOtherBuild)
}

func FuzzRestore(f *testing.F) {
	_, _, saved := savedMatch(f)
	for i := range saved {
		f.Add(append(append(bytes.Clone(saved[:i]), saved[i]^1<<(i%8)), saved[i+1:]...))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		s, err := server.New(Protocol, server.Config{Restore: saved, Interest: within90(), OnError: func(error) {}})
		if err != nil {
			return
		}
		c, _ := client.New(Protocol, client.Config{OnError: func(error) {}})
		network := nettest.New(s, 1)
		network.Join(c, nettest.Link{})
		network.Advance(200 * ms)
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
}
