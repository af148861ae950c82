package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/internal/playerdata"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
)

// playersPath returns the path of the file in which a server that stands alone keeps its players' data.
func (f *Flags) playersPath() string { return filepath.Join(f.dataDir(), playerdata.File) }

// openFile makes the file in the data directory the config's store.
func (f *Flags) openFile(config *room.Config) (release func() error, err error) {
	if !needsStore(config) {
		return func() error { return nil }, nil
	}
	// Refuse a directory that a cluster has used. With a new file beside the cluster's data, every player would start
	// from nothing, and what they then earned could not be merged back.
	shared := filepath.Join(f.dataDir(), sharedDir)
	if _, err := os.Stat(filepath.Join(shared, "jetstream")); err == nil {
		return nil, fmt.Errorf("the players' data is in %s; give --share-nats to use it, or another --data", shared)
	}
	if err := os.MkdirAll(f.dataDir(), 0o700); err != nil {
		return nil, fmt.Errorf("--data: %w", err)
	}
	store, err := bolt.Open(f.playersPath())
	if errors.Is(err, bolt.ErrInUse) {
		return nil, fmt.Errorf("%w; give both processes --share-nats, or this one another --data", err)
	}
	if err != nil {
		return nil, err
	}
	config.Store = store
	return store.Close, nil
}

// importFile copies the players' file into a cluster, if there is such a file, and then renames the file so that it is
// not copied again. An import that is interrupted leaves the file in place, and the next start finishes the import.
func (f *Flags) importFile(ctx context.Context, cluster ledger.Mutable, logger *slog.Logger) error {
	path := f.playersPath()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	store, err := bolt.Open(path)
	if errors.Is(err, bolt.ErrInUse) {
		return fmt.Errorf("%w; stop the server that stands alone, so that its players can be copied", err)
	}
	if err != nil {
		return err
	}

	logger.Info("copying the players' data into the cluster", "file", path)
	copied, skipped, err := copyMissing(ctx, store, cluster)
	if err := errors.Join(err, store.Close()); err != nil {
		return fmt.Errorf("copy %s into the cluster: %w", path, err)
	}
	backup, err := setAside(path)
	if err != nil {
		return fmt.Errorf("%s is copied into the cluster, but cannot be renamed: %w", path, err)
	}
	logger.Info("the cluster now keeps the players' data", "copied", copied, "backup", backup)
	if skipped > 0 {
		logger.Warn("some players were in the cluster already, and keep their data there", "players", skipped)
	}
	return nil
}

// copyMissing copies the records that a cluster does not have yet.
func copyMissing(ctx context.Context, from *bolt.Store, to ledger.Mutable) (copied, skipped int, err error) {
	err = from.EachMutable(ctx, func(key string, value []byte) error {
		_, err := to.Replace(ctx, key, value, 0)
		switch {
		case err == nil:
			copied++
		case errors.Is(err, ledger.ErrConflict):
			skipped++
		default:
			return err
		}
		return nil
	})
	return copied, skipped, err
}

// setAside gives a file a name that no other file has, so that an earlier backup is never replaced.
func setAside(path string) (newPath string, err error) {
	reserved, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".copied-*")
	if err != nil {
		return "", err
	}
	return reserved.Name(), errors.Join(reserved.Close(), os.Rename(path, reserved.Name()))
}
