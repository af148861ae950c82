package server_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	evolved "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v1"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// newSavedMatch returns a match whose world has one of everything that a save holds,
// the sums of the world's logs, and the save.
func newSavedMatch(t testing.TB) (*Match, *TerrainSums, []byte) {
	m := NewMatch(t, server.Config{})
	truth := FollowTerrain(m, m.World)
	log := world.NewLog(TerrainRPC, DigRPC)
	peer := PeerOf(m.Join(nettest.Link{}))
	hero, err := world.NewPrefab("hero", PadCommand.Attach()).Spawn(m.World, peer,
		BodyAt(1.2345678),
		BagChannel.With(Bag{Items: []int32{1, 2}, Notes: "mine"}),
		CursorChannel.With(Cursor{X: 3}),
	)
	m.Must(err)
	m.Must(m.Spawn(world.Server).Despawn())
	m.Must(hero.Keep())
	m.Must(m.World.Focus(peer, hero))
	runner := m.Spawn(world.Server, RunnerChannel.With(Runner{X: 5}), HandChannel.With(Hand{Cards: []uint8{9}}))
	m.Must(runner.PredictForAll(true))
	m.Must(ScoreChannel.Set(m.World.Root(), Score{Mood: Angry}))
	m.Must(log.Append(m.World.Root(), Dig{Depth: 1}))
	m.Must(log.Compact(m.World.Root(), Terrain{Sum: 1}))
	m.Must(log.Append(m.World.Root(), Dig{Depth: 2}))
	m.Net.Advance(time.Second)
	saved, err := m.Server.Save()
	m.Must(err)
	return m, truth, saved
}

func TestARestoredWorldEqualsTheSavedOneAndKeepsRunning(t *testing.T) {
	original, truth, saved := newSavedMatch(t)
	var rebuilt *TerrainSums
	m := NewMatch(t, server.Config{Restore: saved, Interest: InterestWithin90(), Setup: func(w *world.World) error {
		rebuilt = FollowTerrain(original, w)
		_, err := w.Spawn(world.Server, BodyAt(7)) // The restored world replaces this entity.
		return err
	}})
	again, err := m.Server.Save()
	m.Must(err)
	Expect(t, "it saves as the same bytes", bytes.Equal(again, saved), true)
	hero, _ := m.World.Find(2)
	Expect(t, "an exact value", BodyChannel.Get(hero).Pos.X, 1.2345678)
	Expect(t, "the log", rebuilt.ByEntity[1], truth.ByEntity[1])
	Expect(t, "the next ID", m.Spawn(world.Server).ID(), original.Spawn(world.Server).ID())
	ExpectError(t, "a message to an absent player", TellRPC.Send(m.World, Tell{}, 1), protocol.NotConnected)

	c := m.Dial(SteadyLink(), client.Config{})
	followed := FollowTerrain(m, c.World())
	m.Settle()
	Expect(t, "the next peer", PeerOf(c), 2)
	Expect(t, "the log on a client", followed.ByEntity[1], truth.ByEntity[1])
}

func TestADamagedOrForeignSaveIsRefused(t *testing.T) {
	_, _, saved := newSavedMatch(t)
	for size := range saved {
		if _, err := server.New(Protocol, server.Config{Restore: saved[:size]}); err == nil {
			t.Errorf("the first %d bytes of %d were taken", size, len(saved))
		}
	}
	for bit := range 8 * len(saved) {
		damaged := bytes.Clone(saved)
		damaged[bit/8] ^= 1 << (bit % 8)
		_, err := server.New(Protocol, server.Config{Restore: damaged})
		if err == nil || !strings.Contains(err.Error(), "saved") {
			t.Errorf("with bit %d changed the error is: %v", bit, err)
		}
	}
	_, err := server.New(evolved.Protocol, server.Config{Restore: saved})
	ExpectError(t, "another build's", err, server.ErrOtherBuild)
}

func FuzzRestore(f *testing.F) {
	_, _, saved := newSavedMatch(f)
	f.Add(saved)
	// The first save format has no checksum, so in that format a changed bit reaches the parser.
	saved = hooks.SaveInOldestFormat(saved)
	for i := range saved {
		damaged := bytes.Clone(saved)
		damaged[i] ^= 1 << (i % 8)
		f.Add(damaged)
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		s, err := server.New(Protocol, server.Config{
			Restore:  saved,
			Interest: InterestWithin90(),
			OnError:  func(error) {},
		})
		if err != nil {
			return
		}
		c, _ := client.New(Protocol, client.Config{OnError: func(error) {}})
		network := nettest.New(s, 1)
		network.Join(c, nettest.Link{})
		network.Advance(200 * time.Millisecond)
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
}
