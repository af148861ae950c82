package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/nats"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
	"github.com/netgen-go/netgen/runtime/zone/embedded"
)

// connectTimeout is how long a process waits for NATS when it starts.
const connectTimeout = 30 * time.Second

// openStorage gives a config either a cluster, which also keeps the players' data, or a file for that data. Call
// release after the server has stopped.
func openStorage(ctx context.Context, opts options, config *room.Config) (release func() error, err error) {
	switch {
	case opts.nats != "":
		conn, err := joinCluster(ctx, opts.nats, config)
		if err != nil {
			return nil, err
		}
		return func() error {
			conn.Close()
			return nil
		}, nil
	case opts.shareNATS != "":
		return shareCluster(ctx, opts, config)
	default:
		return openFile(opts.data, config)
	}
}

func openFile(dir string, config *room.Config) (release func() error, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	store, err := bolt.Open(filepath.Join(dir, "players.db"))
	if errors.Is(err, bolt.ErrInUse) {
		return nil, fmt.Errorf("%w; give both processes --share-nats, or this one another --data", err)
	}
	if err != nil {
		return nil, err
	}
	config.Store = store
	return store.Close, nil
}

// joinCluster connects to the NATS at a URL, and makes that the config's cluster.
func joinCluster(ctx context.Context, url string, config *room.Config) (*nats.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := nats.Connect(ctx, nats.Options{URL: url, Game: "coins"})
	if err != nil {
		return nil, err
	}
	config.Cluster = conn
	return conn, nil
}

// shareCluster joins a cluster whose processes take turns to run NATS, so that nothing has to be installed.
func shareCluster(ctx context.Context, opts options, config *room.Config) (release func() error, err error) {
	shared, err := embedded.Share(ctx, embedded.Options{Dir: filepath.Join(opts.data, "nats"), Address: opts.shareNATS})
	if err != nil {
		return nil, err
	}
	conn, err := joinCluster(ctx, shared.URL(), config)
	if err != nil {
		return nil, errors.Join(err, shared.Close())
	}
	return func() error {
		conn.Close()
		return shared.Close()
	}, nil
}
