package room_test

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/world"
)

// tweak changes the server config of every room of a process.
func tweak(change func(*session.Session, *server.Config)) func(*room.Config) {
	return func(c *room.Config) {
		for i := range c.Kinds {
			inner := c.Kinds[i].Game.Server
			c.Kinds[i].Game.Server = func(s *session.Session) server.Config {
				config := inner(s)
				change(s, &config)
				return config
			}
		}
	}
}

// afterJoin runs after each OnJoin.
func afterJoin(run func(*session.Session, world.Peer) error) func(*room.Config) {
	return tweak(func(s *session.Session, c *server.Config) {
		inner := c.OnJoin
		c.OnJoin = func(w *world.World, p world.Peer) error { return errors.Join(inner(w, p), run(s, p)) }
	})
}

func afterSetup(run func(*session.Session) error) func(*room.Config) {
	return tweak(func(s *session.Session, c *server.Config) {
		inner := c.Setup
		c.Setup = func(w *world.World) error { return errors.Join(inner(w), run(s)) }
	})
}

func noData(c *room.Config) { c.Data, c.Store = nil, nil }

// flakyStore fails a number of loads, or every write.
type flakyStore struct {
	ledger.Mutable
	failLoad    atomic.Int32
	failReplace atomic.Bool
}

func (f *flakyStore) Load(ctx context.Context, key string) ([]byte, uint64, error) {
	if f.failLoad.Add(-1) >= 0 {
		return nil, 0, errCutOff
	}
	return f.Mutable.Load(ctx, key)
}

func (f *flakyStore) Replace(ctx context.Context, key string, v []byte, after uint64) (uint64, error) {
	if f.failReplace.Load() {
		return 0, errCutOff
	}
	return f.Mutable.Replace(ctx, key, v, after)
}

func (f *flakyStore) install(c *room.Config) { f.Mutable, c.Store = c.Store, f }
