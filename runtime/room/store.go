package room

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/room/internal/playerdata"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

// closableStore is a store that the server has opened, and so must close.
type closableStore interface {
	ledger.Mutable
	io.Closer
}

// openDefaultStore fills in the config's Store if the game has Data and no Store. It returns the store if it opened a
// file for that, and otherwise nil.
func (s *Server) openDefaultStore() (opened closableStore, err error) {
	config := &s.config
	if config.Data == nil || config.Store != nil {
		return nil, nil
	}
	if config.Cluster == nil {
		opened, err = openStoreFile(playerdata.File)
		config.Store = opened
		return opened, err
	}

	config.Store, _ = config.Cluster.(ledger.Mutable)
	if config.Store == nil {
		return nil, errors.New("this Cluster cannot keep the players' Data, so the config needs a Store")
	}
	if _, err := os.Stat(playerdata.File); err == nil {
		s.logger.Warn("a cluster ignores this file, unless package room/storage copies it", "file", playerdata.File)
	}
	return nil, nil
}

// safeStore turns a panic in a game's own store into an error, because the store is called outside any room.
type safeStore struct{ store ledger.Mutable }

// Load implements [ledger.Mutable].
func (s safeStore) Load(ctx context.Context, key string) (value []byte, revision uint64, err error) {
	err = fault.Safely(func() (err error) {
		value, revision, err = s.store.Load(ctx, key)
		return err
	})
	return value, revision, err
}

// Replace implements [ledger.Mutable].
func (s safeStore) Replace(ctx context.Context, key string, value []byte, after uint64) (revision uint64, err error) {
	err = fault.Safely(func() (err error) {
		revision, err = s.store.Replace(ctx, key, value, after)
		return err
	})
	return revision, err
}
