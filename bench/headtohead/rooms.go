//go:build linux

package main

import (
	"context"
	"log/slog"
	"net/netip"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/serve"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

const roomKind = "match"

// serveRooms serves the matches as a game would, with package room/serve and its defaults.
func serveRooms(address string, _ int) error {
	local, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	game := session.Game{
		Protocol: match.Protocol,
		Server:   func(*session.Session) server.Config { return match.ServerConfig() },
	}
	flags := serve.Flags{Bind: local.Addr().String(), Port: int(local.Port()), NetExempt: local.Addr().String()}
	process, err := flags.Listen(room.Config{
		Kinds:  []room.Kind{{Name: roomKind, Game: game, Seats: match.Size}},
		Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	if err := rig.Report(process.Address); err != nil {
		return err
	}
	return process.Run(context.Background())
}

// roomBot holds the settings of a bot that finds its match by quick play.
type roomBot struct {
	// sendRate is the client's [client.Config.SendRate].
	sendRate int
}

func (b roomBot) join(address string, _ int, onUpdate func()) (frame, error) {
	config := client.Config{Input: match.SteerOwnBody, SendRate: b.sendRate}
	game := session.Game{Protocol: match.Protocol, Client: config}
	c, err := room.Join(game, address, room.QuickPlay(roomKind, nil), session.Options{})
	if err != nil {
		return nil, err
	}
	watchOwnBody(c.World(), onUpdate)
	return func() error {
		c.Update(time.Now())
		return c.Err()
	}, nil
}
