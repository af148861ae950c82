//go:build linux

package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/netgen-go/netgen/bench/internal/rig"
	"github.com/netgen-go/netgen/bench/match"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

// roomsInBatch is how many rooms have players at once while idle rooms are being made. The clients share the server's
// heap, so a small batch keeps the holes that they leave from counting as the rooms' resident memory.
const roomsInBatch = 100

// idleResult is what one empty room adds to the whole process, while it ticks 60 times a second.
type idleResult struct {
	Rooms int `json:"rooms"`
	// Used is true if four players have played in each room. Otherwise each room's creator left on arriving.
	Used bool `json:"used"`
	// LiveKB is the heap and the stacks after a collection.
	LiveKB float64 `json:"live_kb"`
	// ResidentKB is the resident memory after the process has returned its free pages to the system.
	ResidentKB float64 `json:"resident_kb"`
	// CPUMicroseconds is the user and system time in one second.
	CPUMicroseconds float64 `json:"cpu_us"`
}

func measureIdle(ctx context.Context, opts options, used bool) (idleResult, error) {
	s, err := startSite(ctx, func(*session.Session) server.Config { return match.ServerConfig() })
	if err != nil {
		return idleResult{}, err
	}
	defer s.stop()
	before, err := measureFootprint()
	for made := 0; made < opts.Rooms && err == nil; made += roomsInBatch {
		err = s.addIdleRooms(ctx, min(roomsInBatch, opts.Rooms-made), used, opts.WarmUp)
	}
	if err == nil {
		err = s.awaitEmpty(ctx, opts.Rooms)
	}
	if err != nil {
		return idleResult{}, err
	}

	profile := rig.NewProfile(opts.Profile, opts.Role)
	if err := profile.Toggle(); err != nil {
		return idleResult{}, err
	}
	cores := coresUsedFor(opts.For)
	profileErr := profile.Toggle()
	after, err := measureFootprint()
	rooms := float64(opts.Rooms)
	return idleResult{
		Rooms:           s.counts().Rooms,
		Used:            used,
		LiveKB:          (after.live - before.live) / rooms / 1000,
		ResidentKB:      (after.resident - before.resident) / rooms / 1000,
		CPUMicroseconds: cores / rooms * 1e6,
	}, errors.Join(err, profileErr)
}

// addIdleRooms creates rooms and leaves them. If they are to be used, it first fills them and plays for a time.
func (s *site) addIdleRooms(ctx context.Context, rooms int, used bool, playFor time.Duration) error {
	players, err := s.join(ctx, slices.Repeat([]room.Request{room.Create(kindName, room.Settings{})}, rooms))
	if err != nil || !used {
		return errors.Join(err, players.leave())
	}

	var requests []room.Request
	for _, creator := range players {
		requests = append(requests, slices.Repeat([]room.Request{room.ByCode(creator.Room().Code)}, seats-1)...)
	}
	friends, err := s.join(ctx, requests)
	if err != nil {
		return err
	}
	players = append(players, friends...)
	return errors.Join(players.play(ctx, playFor), players.leave())
}
