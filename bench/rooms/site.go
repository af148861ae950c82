//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

const (
	kindName = "match"
	seats    = 4
	// address is never looked up, because a site is its own network.
	address = "memory:1"
	// frame is the time between two updates of the clients that a measurement drives itself.
	frame = time.Second / 60
)

// site is a server in this process, and the [session.Network] that reaches it.
type site struct {
	server   *room.Server
	listener memory.Listener
	// stop ends the server, and waits for it.
	stop func()
}

// startSite starts a server of one kind of room, which keeps its empty rooms and sets no limit by address.
func startSite(ctx context.Context, rules func(*session.Session) server.Config) (*site, error) {
	game := session.Game{Protocol: match.Protocol, Server: rules}
	started, err := room.NewServer(room.Config{
		Kinds:  []room.Kind{{Name: kindName, Game: game, Seats: seats, KeepEmpty: time.Hour}},
		Limits: room.Limits{Exempt: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}},
		Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	s := &site{server: started, stop: func() {
		cancel()
		<-stopped // Run fails only to save players' data, and this game has none.
	}}
	go func() { stopped <- started.Run(ctx, loopbackListener{&s.listener}) }()
	return s, nil
}

// Listen implements [session.Network].
func (*site) Listen() (transport.Listener, string, error) { return nil, "", errors.ErrUnsupported }

// Dial implements [session.Network].
func (s *site) Dial(string) transport.Dialer { return &s.listener }

func (s *site) counts() room.KindStats { return s.server.Stats().Kinds[0] }

// join makes a whole client for each request, and updates the clients until all of them play.
func (s *site) join(ctx context.Context, requests []room.Request) (players crowd, err error) {
	game := session.Game{Protocol: match.Protocol, Client: client.Config{Input: match.SteerOwnBody}}
	for _, request := range requests {
		c, err := room.Join(game, address, request, session.Options{Network: s})
		if err != nil {
			return nil, err
		}
		players = append(players, c)
	}
	// A client that plays is left alone, so that its play is not counted as a part of its join.
	waiting := slices.Clone(players)
	err = until(ctx, "the clients play", func() (bool, error) {
		err := waiting.update()
		waiting = waiting.notPlaying()
		return len(waiting) == 0, err
	})
	return players, err
}

// awaitEmpty waits until the server has no players, and has exactly a number of rooms.
func (s *site) awaitEmpty(ctx context.Context, rooms int) error {
	return until(ctx, fmt.Sprintf("the server has %d empty rooms", rooms), func() (bool, error) {
		counts := s.counts()
		return counts.Rooms == rooms && counts.Players+counts.Reserved == 0, nil
	})
}

// until calls step once a frame, until it reports true or fails.
func until(ctx context.Context, what string, step func() (bool, error)) error {
	for ; ctx.Err() == nil; time.Sleep(frame) {
		if isDone, err := step(); isDone || err != nil {
			return err
		}
	}
	return fmt.Errorf("waiting until %s: %w", what, ctx.Err())
}

// loopbackListener gives memory connections an IP address, which a server can exempt from its limits.
type loopbackListener struct{ *memory.Listener }

func (l loopbackListener) Accept() transport.Conn {
	if conn := l.Listener.Accept(); conn != nil {
		return loopbackConn{conn}
	}
	return nil
}

type loopbackConn struct{ transport.Conn }

func (loopbackConn) RemoteAddr() string { return "127.0.0.1:1" }
