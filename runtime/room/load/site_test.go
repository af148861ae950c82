package load_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/load"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

// race returns a game in which every player runs to the right.
func race() session.Game {
	return session.Game{
		Protocol: Protocol,
		Server:   func(*session.Session) server.Config { return server.Config{OnJoin: spawnRunner, Step: moveRunners} },
		Client: client.Config{Input: func(w *world.World) {
			for e := range PadCommand.Each(w) {
				_ = PadCommand.Set(e, Pad{X: 1})
			}
		}},
	}
}

func spawnRunner(w *world.World, peer world.Peer) error {
	_, err := w.Spawn(peer, BodyChannel.With(Body{}), PadCommand.Attach())
	return err
}

func moveRunners(w *world.World) {
	for e, pad := range PadCommand.Each(w) {
		BodyChannel.Get(e).Pos.X += pad.X / 20
	}
}

// site is some servers in virtual time, and the [session.Network] that reaches them.
type site struct {
	t         *testing.T
	ctx       context.Context
	listeners map[string]*memory.Listener
	stopped   sync.WaitGroup
	// cuts counts the times that the network has been cut. A connection stays silent after a cut.
	cuts atomic.Int64
}

func simulate(t *testing.T, test func(s *site)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		s := &site{t: t, ctx: ctx, listeners: map[string]*memory.Listener{}}
		defer func() {
			cancel()
			s.stopped.Wait()
			time.Sleep(time.Minute) // Every goroutine must have ended by then, or synctest fails the test.
		}()
		test(s)
	})
}

// start starts a server of races for four. The cluster may be nil.
func (s *site) start(address string, cluster room.Cluster, limits room.Limits) *room.Server {
	s.t.Helper()
	kind := room.Kind{Name: "race", Game: race(), Seats: 4, OnMoved: func(*session.Session) error { return nil }}
	started, err := room.NewServer(room.Config{
		Kinds:   []room.Kind{kind},
		Cluster: cluster,
		Address: address,
		Workers: 2,
		Limits:  limits,
		Logger:  slog.New(slog.DiscardHandler),
	})
	if err != nil {
		s.t.Fatal(err)
	}
	listener := new(memory.Listener)
	s.listeners[address] = listener
	s.stopped.Go(func() { _ = started.Run(s.ctx, listener) })
	time.Sleep(time.Second)
	return started
}

// config returns a run of racers against the server "first:1". Each change is applied to every bot.
func (s *site) config(bots int, duration time.Duration, changes ...func(n int, bot *load.Bot)) load.Config {
	return load.Config{Address: "first:1", Bots: bots, Duration: duration, Bot: func(n int) load.Bot {
		bot := load.Bot{Game: race(), Request: room.QuickPlay("race", nil), Options: session.Options{Network: s}}
		for _, change := range changes {
			change(n, &bot)
		}
		return bot
	}}
}

func (s *site) run(config load.Config) load.Report {
	s.t.Helper()
	report, err := load.Run(s.ctx, config)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Log("\n", report)
	return report
}

func (s *site) Listen() (transport.Listener, string, error) { return nil, "", errors.ErrUnsupported }

func (s *site) Dial(address string) transport.Dialer { return siteDialer{s, s.listeners[address]} }

type siteDialer struct {
	site     *site
	listener *memory.Listener
}

func (d siteDialer) Dial() transport.Conn {
	return &cuttable{Conn: d.listener.Dial(), site: d.site, cuts: d.site.cuts.Load()}
}

// cuttable is a bot's connection, which receives nothing once the site's network has been cut.
type cuttable struct {
	transport.Conn
	site *site
	// cuts is the site's count when the connection was made.
	cuts int64
}

func (c *cuttable) isCut() bool { return c.site.cuts.Load() != c.cuts }

func (c *cuttable) ReceiveDatagram() []byte {
	if c.isCut() {
		return nil
	}
	return c.Conn.ReceiveDatagram()
}

func (c *cuttable) Receive() ([]byte, error) {
	if c.isCut() {
		return nil, nil
	}
	return c.Conn.Receive()
}

func (c *cuttable) Hangup(last []byte) {
	if !c.isCut() {
		c.Conn.Hangup(last)
	}
}
