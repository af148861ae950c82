package main

import (
	"context"
	"sync"
	"time"
)

// slowDatabase is a [game.Ratings] in memory that is as slow as a database across a network.
type slowDatabase struct {
	// delay is how long each query takes.
	delay time.Duration

	mu      sync.Mutex // guards ratings
	ratings map[string]int32
}

// query waits for the delay, and then calls run with the lock held.
func (db *slowDatabase) query(ctx context.Context, run func()) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(db.delay):
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	run()
	return nil
}

func (db *slowDatabase) Load(ctx context.Context, name string) (rating int32, err error) {
	err = db.query(ctx, func() { rating = db.ratings[name] })
	return rating, err
}

func (db *slowDatabase) Add(ctx context.Context, gains map[string]int32) error {
	return db.query(ctx, func() {
		for name, gain := range gains {
			db.ratings[name] += gain
		}
	})
}
