package embedded_test

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

// startCluster runs three NATS servers as a cluster, and returns their URLs separated by commas.
func startCluster(t *testing.T) (nodes []*natsserver.Server, urls string) {
	var ports []int
	var routes []string
	// Each server must know the ports of the other servers before any server starts.
	for range 3 {
		l := must(net.Listen("tcp", "127.0.0.1:0"))(t)
		ports = append(ports, l.Addr().(*net.TCPAddr).Port)
		routes = append(routes, "nats://"+l.Addr().String())
		check(t, l.Close())
	}
	for i, port := range ports {
		node := startWith(t, &natsserver.Options{
			ServerName: fmt.Sprint("n", i),
			JetStream:  true,
			StoreDir:   t.TempDir(),
			SyncAlways: true,
			Cluster:    natsserver.ClusterOpts{Name: "three", Host: "127.0.0.1", Port: port},
			Routes:     natsserver.RoutesFromStr(strings.Join(routes, ",")),
		})
		nodes = append(nodes, node)
		urls = urls + "," + node.ClientURL()
	}
	return nodes, urls[1:]
}

func TestPlayGoesOnWhenAClustersLeaderStops(t *testing.T) {
	for _, stream := range []string{"netgen-world", "KV_netgen-world"} {
		t.Run(stream, func(t *testing.T) {
			t.Parallel()
			stopLeader(t, stream)
		})
	}
}

// stopLeader stops the leader of a stream while runners cross a border, and checks that the runners go on
// crossing.
func stopLeader(t *testing.T, stream string) {
	const runners = 20
	nodes, urls := startCluster(t)
	lobby := must(zone.NewLobby(Protocol, zone.LobbyConfig{
		Zones:   []zone.Zone{{Name: "west", MinX: -50, MaxY: 1}, {Name: "east", MaxX: 50, MaxY: 1}},
		Broker:  connect(t, nats.Options{URL: urls}),
		Network: direct.Network{},
		OnError: func(error) {},
		// An election can take 9 seconds.
		Lease: 20 * time.Second,
	}))(t)
	t.Cleanup(func() { check(t, lobby.Close()) })
	ran := map[[2]uint64]bool{}
	arrivals := map[world.ID]int{}
	var servers []*zone.Server
	position := RunnerChannel.Position(func(r *Runner) (x, y float32) { return r.X, 0 })
	for range 2 {
		s := must(zone.NewServer(Protocol, zone.Config{
			Broker:     connect(t, nats.Options{URL: urls}),
			Network:    direct.Network{},
			Checkpoint: time.Second,
			OnArrive:   func(a zone.Arrival) { arrivals[a.Entity.ID()]++ },
			Game: server.Config{
				OnError:  func(error) {},
				Interest: server.Interest{Radius: 10, Positions: []world.Position{position}},
				Setup: func(w *world.World) (err error) {
					for i := 0; i < runners/2 && err == nil; i++ {
						_, err = w.Spawn(world.Server, RunnerChannel.With(Runner{}))
					}
					return err
				},
				Step: func(w *world.World) {
					for e, r := range RunnerChannel.All(w) {
						key := [2]uint64{uint64(e.ID()), uint64(w.Tick())}
						if ran[key] {
							t.Errorf("two servers ran %v on tick %d", e, w.Tick())
						}
						ran[key] = true
						// Each runner jumps to the other side of the border every 30 ticks.
						r.X = float32(4*int((uint64(w.Tick())+3*uint64(e.ID()))/30%2) - 2)
					}
				},
			},
		}))(t)
		t.Cleanup(func() { check(t, s.Close()) })
		servers = append(servers, s)
	}
	player := must(client.New(Protocol, client.Config{Timeout: time.Minute}))(t)
	player.Connect(zone.Dialer(lobby.Address(), direct.Network{}.Dial))
	t.Cleanup(func() { check(t, player.Close()) })
	everyoneCrosses := func() {
		t.Helper()
		clear(arrivals)
		until(t, "every runner to cross and come back", func(now time.Time) bool {
			must(lobby.Update(now))(t)
			for _, s := range servers {
				must(s.Update(now))(t)
			}
			player.Update(now)
			check(t, player.Err())
			allCrossed := len(arrivals) == runners && slices.Min(slices.Collect(maps.Values(arrivals))) >= 3
			return player.State() == client.Connected && allCrossed
		})
	}
	everyoneCrosses()
	leader := slices.IndexFunc(nodes, func(n *natsserver.Server) bool {
		return n.JetStreamIsStreamLeader("$G", stream)
	})
	if leader < 0 {
		t.Fatal("there is no leader")
	}
	nodes[leader].Shutdown()
	stoppedAt := time.Now()
	everyoneCrosses()
	took := time.Since(stoppedAt).Round(time.Millisecond)
	t.Logf("every runner had crossed three times %v after the leader stopped", took)
}
