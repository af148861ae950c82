package client_test

import (
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestReconnectingResetsTheRootsLog(t *testing.T) {
	first := NewMatch(t, server.Config{})
	second := NewMatch(t, server.Config{})
	c := first.Join(nettest.Link{})
	sums := FollowTerrain(first, c.World())
	first.Must(world.NewLog(TerrainRPC, DigRPC).Append(first.World.Root(), Dig{Depth: 5}))
	first.Net.Advance(time.Second)
	Expect(t, "before", sums.ByEntity[c.World().Root().ID()], 5)
	second.Net.Join(c, nettest.Link{})
	Expect(t, "after", sums.ByEntity[c.World().Root().ID()], 0)
}

func TestReconnectingStartsFromAnEmptyWorld(t *testing.T) {
	m := NewMatch(t, server.Config{})
	gone := m.Spawn(world.Server, ScoreChannel.With(Score{}))
	stays := m.Spawn(world.Server, ScoreChannel.With(Score{}))
	c := m.Join(RoughLink())
	first := PeerOf(c)
	held := CopyOn(c, stays)
	m.Net.Drop(c)
	m.Settle()
	Expect(t, "the world stays while disconnected", CopyOn(c, gone).Alive(), true)
	m.Must(gone.Despawn())
	m.Net.Join(c, RoughLink())
	m.Await(c, client.Connected)
	if held.Alive() || CopyOn(c, gone).Alive() || !CopyOn(c, stays).Alive() || PeerOf(c) == first || c.Err() != nil {
		t.Errorf("peer %d has %v, and the error %v", PeerOf(c), slices.Collect(c.World().Entities()), c.Err())
	}
	m.Settle()
}

func TestStepMayConnectElsewhereInAReplay(t *testing.T) {
	track := &Track{}
	left := false
	track.Start(t, server.Config{}, SteadyLink(), func(w *world.World) {
		if w.IsReplaying() && track.Runner.Alive() && track.ClientRunner().X > 100 && !left {
			left = true
			track.Net.Join(track.Client, SteadyLink())
		}
	})
	RunnerChannel.Get(track.Runner).X = 200
	track.Net.Advance(time.Second)
	Expect(t, "it left and is connected", left && track.Client.State() == client.Connected, true)
}

func TestCloseEndsAConnectionBegunByTheCallbackOfAnUnansweredRequest(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(SteadyLink())
	stateInCallback := client.Idle
	AskRPC.Call(c.World(), Ask{}).Then(func(Answer, error) {
		m.Net.Join(c, SteadyLink())
		stateInCallback = c.State()
	})
	m.Must(c.Close())
	Expect(t, "the state in the callback", stateInCallback, client.Connecting)
	Expect(t, "the state after Close", c.State(), client.Disconnected)
}
