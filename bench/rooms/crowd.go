//go:build linux

package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
)

// crowd is some clients that one goroutine updates.
type crowd []*room.Client

// update updates every client, and fails if any of them has been refused or dropped.
func (players crowd) update() error {
	for _, c := range players {
		c.Update(time.Now())
		if err := c.Err(); err != nil {
			return err
		}
	}
	return nil
}

// notPlaying removes the clients that play from the crowd, in place.
func (players crowd) notPlaying() crowd { return slices.DeleteFunc(players, (*room.Client).Playing) }

func (players crowd) play(ctx context.Context, d time.Duration) error {
	began := time.Now()
	return until(ctx, "the clients have played", func() (bool, error) {
		return time.Since(began) >= d, players.update()
	})
}

func (players crowd) leave() (err error) {
	for _, c := range players {
		err = errors.Join(err, c.Close())
	}
	return err
}
