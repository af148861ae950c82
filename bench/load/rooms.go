//go:build linux

package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

const (
	roomsScene = "rooms"
	roomKind   = "match"
	roomSeats  = 4
)

// newRoomServer returns a server of rooms that sets no limit by address, since all the bots have the same address.
func newRoomServer(meter *match.Meter) (*room.Server, error) {
	game := session.Game{
		Protocol: match.Protocol,
		Server:   func(*session.Session) server.Config { return meter.ServerConfig(tickRate) },
	}
	unlimited := room.Rate{Burst: -1}
	return room.NewServer(room.Config{
		Kinds:  []room.Kind{{Name: roomKind, Game: game, Seats: roomSeats}},
		Limits: room.Limits{Requests: unlimited, Creations: unlimited},
		Logger: slog.New(slog.DiscardHandler),
	})
}

// runRooms is the server's process for the scene of rooms. Its count of missed ticks adds up every room's.
func runRooms(listener *quic.Listener, opts options) error {
	var meter match.Meter
	rooms, err := newRoomServer(&meter)
	if err != nil {
		return err
	}
	// The process ends with its parent, so the server is never stopped.
	go func() { _ = rooms.Run(context.Background(), listener) }()
	if err := rig.Report(listener.JoinAddress()); err != nil {
		return err
	}

	profile := rig.NewProfile(opts.Profile, "server")
	start := time.Now()
	for range rig.Requests() {
		ticks := meter.Read()
		report := serverReport{
			Uptime:   time.Since(start),
			Clients:  rooms.Stats().Kinds[0].Players,
			Commands: ticks.Commands,
			Missed:   ticks.Missed,
			Worst:    ticks.Worst,
		}
		if err := profile.Toggle(); err != nil {
			return err
		}
		if err := rig.Report(report); err != nil {
			return err
		}
	}
	return nil
}
