package nats_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/nats"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/embedded"
)

// These tests use real sockets, and so real time. patience only ends a test that would otherwise hang.
const patience = time.Minute

func quiet() *slog.Logger { return slog.New(slog.DiscardHandler) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sharedOptions returns the options of an embedded NATS that keeps its port and its files when it is started again.
func sharedOptions(t *testing.T) embedded.Options {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	return embedded.Options{Dir: t.TempDir(), Address: free.Addr().String(), Logger: quiet()}
}

func share(t *testing.T, options embedded.Options) *embedded.Shared {
	shared, err := embedded.Share(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, shared.Close()) })
	return shared
}

func connect(t *testing.T, url string) *nats.Conn {
	conn, err := nats.Connect(t.Context(), nats.Options{URL: url, Logger: quiet()})
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// process is a server of rooms whose game counts each player's visits.
type process struct {
	*room.Server
	address string
	stop    func()
}

func start(t *testing.T, url string) process {
	listener, err := quic.Listen("127.0.0.1:0", quic.Options{Logger: quiet()})
	must(t, err)
	var visits room.Data[int64]
	game := session.Game{Protocol: testgame.Protocol, Server: func(s *session.Session) server.Config {
		return server.Config{OnJoin: func(w *world.World, peer world.Peer) error {
			*visits.Of(s, peer)++
			_, err := w.Spawn(peer, testgame.ScoreChannel.With(testgame.Score{Points: *visits.Of(s, peer)}))
			return err
		}}
	}}
	rooms, err := room.NewServer(room.Config{
		Kinds:   []room.Kind{{Name: "match", Game: game, Seats: 2, OnMoved: rebuildNothing}},
		Data:    &visits,
		Cluster: connect(t, url),
		Address: listener.JoinAddress(),
		Limits:  room.Limits{Exempt: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}},
		Logger:  quiet(),
	})
	must(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- rooms.Run(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		cancel()
		must(t, <-done)
	})
	t.Cleanup(stop)
	return process{Server: rooms, address: listener.JoinAddress(), stop: stop}
}

// players updates some clients on the test's goroutine.
type players struct {
	t   *testing.T
	all []*room.Client
}

func (ps *players) ask(p process, name string, request room.Request) *room.Client {
	game := session.Game{Protocol: testgame.Protocol}
	c, err := room.Join(game, p.address, request, session.Options{Credential: name})
	must(ps.t, err)
	ps.all = append(ps.all, c)
	return c
}

func (ps *players) until(what string, holds func() bool) {
	ps.t.Helper()
	deadline := time.Now().Add(patience)
	for now := range time.Tick(5 * time.Millisecond) {
		for _, c := range ps.all {
			c.Update(now)
		}
		if holds() {
			return
		}
		if now.After(deadline) {
			ps.t.Fatalf("it did not happen that %s", what)
		}
	}
}

func (ps *players) join(p process, name string, request room.Request) *room.Client {
	ps.t.Helper()
	c := ps.ask(p, name, request)
	ps.until(name+" is answered", func() bool { return c.Playing() || c.Err() != nil })
	must(ps.t, c.Err())
	return c
}

func (ps *players) close() {
	for _, c := range ps.all {
		_ = c.Close()
	}
}

func visitsOf(c *room.Client) int64 {
	_, score := testgame.ScoreChannel.OwnedBy(c.World(), c.World().Local())
	return score.Points
}

func TestTwoProcessesDeployWhileTheirSharedNATSChangesHands(t *testing.T) {
	options := sharedOptions(t)
	oldNATS := share(t, options)
	newNATS := share(t, options)
	old := start(t, oldNATS.URL())
	ps := players{t: t}
	defer ps.close()
	ada := ps.join(old, "ada", room.Create("match", room.Settings{}))

	next := start(t, newNATS.URL())
	drained := make(chan error, 1)
	go func() { drained <- old.Drain(t.Context()) }()
	ps.until("the room has moved", func() bool { return len(drained) == 1 && ada.Playing() })
	must(t, <-drained)
	Expect(t, "the moves", ada.Moves(), 1)
	old.stop()
	must(t, oldNATS.Close())

	// The directory was in the memory of the old NATS, so the new one learns of the room only from its server.
	var third *nats.Conn
	ps.until("NATS is back", func() bool {
		third, _ = nats.Connect(t.Context(), nats.Options{URL: newNATS.URL(), Logger: quiet()})
		return third != nil
	})
	third.Close()
	latest := start(t, newNATS.URL())
	ps.until("the servers have met", func() bool { return latest.Stats().Processes == 2 && next.CheckReady() == nil })
	Expect(t, "the player is still playing", ada.Playing(), true)
	again := ps.join(latest, "ada", room.ByCode(ada.Room().Code))
	Expect(t, "the visits", visitsOf(again), 2)
	ps.until("the datagrams take the lean path", func() bool {
		return again.Session().Client().Stats().Wire.Path == "srtp"
	})
}

func TestTwoHundredClientsRaceForTheLastSeatAcrossTwoProcesses(t *testing.T) {
	url := share(t, sharedOptions(t)).URL()
	processes := []process{start(t, url), start(t, url)}
	ps := players{t: t}
	defer ps.close()
	ps.until("the servers have met", func() bool { return processes[1].Stats().Processes == 2 })
	code := ps.join(processes[0], "host", room.Create("match", room.Settings{Private: true})).Room().Code

	for i := range 200 {
		ps.ask(processes[i%2], fmt.Sprint("racer", i), room.ByCode(code))
	}
	seated := 0
	for _, racer := range ps.all[1:] {
		ps.until("a racer is answered", func() bool { return racer.Playing() || racer.Err() != nil })
		if racer.Playing() {
			seated++
		} else {
			ExpectError(t, "a racer's refusal", racer.Err(), room.Full)
		}
	}
	Expect(t, "the seated racers", seated, 1)
}

func TestTheQueueIsShared(t *testing.T) {
	url := share(t, sharedOptions(t)).URL()
	first, second := start(t, url), start(t, url)
	ps := players{t: t}
	defer ps.close()
	request := room.Queue("match", room.Entry{Party: room.NewParty(2)})
	ada := ps.ask(first, "ada", request)
	bo := ps.join(second, "bo", request)
	ps.until("both play", ada.Playing)
	Expect(t, "the room", ada.Room().ID, bo.Room().ID)
}

func TestOfRacingReplacementsExactlyOneWins(t *testing.T) {
	store := connect(t, share(t, sharedOptions(t)).URL())
	const key = "player/a name with. > and *"
	var revision uint64
	for range 2 {
		var winners atomic.Int32
		var racers sync.WaitGroup
		for i := range 20 {
			racers.Go(func() {
				_, err := store.Replace(t.Context(), key, fmt.Append(nil, i), revision)
				if err == nil {
					winners.Add(1)
				} else if !errors.Is(err, ledger.ErrConflict) {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		Expect(t, "the winners", winners.Load(), 1)

		var err error
		_, revision, err = store.Load(t.Context(), key)
		must(t, err)
	}
}

func TestAStreamThatWouldLoseSavesIsRefused(t *testing.T) {
	url := share(t, sharedOptions(t)).URL()
	client, err := natsgo.Connect(url)
	must(t, err)
	defer client.Close()
	js, err := jetstream.New(client)
	must(t, err)

	for want, config := range map[string]jetstream.StreamConfig{
		"memory":  {Storage: jetstream.MemoryStorage},
		"direct":  {AllowDirect: true},
		"forgets": {MaxAge: time.Hour},
	} {
		config.Name = "netgen-players-" + want
		_, err := js.CreateStream(t.Context(), config)
		must(t, err)
		_, err = nats.Connect(t.Context(), nats.Options{URL: url, Game: want, Logger: quiet()})
		if err == nil || !strings.Contains(err.Error(), "cannot keep players' data") {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func rebuildNothing(*session.Session) error { return nil }
