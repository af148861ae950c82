// Package storage has the command-line flags that say where a server of rooms keeps its players' data: in a file, or
// in the NATS of a cluster that the server then joins. It is apart from package room/serve because it links NATS, which
// adds about 15 MB to a program.
//
//net:layer adapter
package storage

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log/slog"

	"github.com/netgen-go/netgen/runtime/room"
)

// Flags holds the command-line flags for a server's storage. With neither NATS nor ShareNATS, the server stands alone.
type Flags struct {
	// Game keeps this game's cluster apart from those of other games on the same NATS. It becomes [nats.Options.Game].
	// The program sets it, and no flag does.
	Game string
	// Data is the directory for the file "players.db", and for the files of a shared NATS. It is made if it is missing.
	// The default is the working directory.
	Data string
	// NATS is the URL of the cluster's NATS, or several URLs with commas between them.
	NATS string
	// NATSCredentials is the path of a .creds file for that NATS.
	NATSCredentials string
	// ShareNATS is a loopback "ip:port". The processes that have the same ShareNATS and the same Data form a cluster,
	// and take turns to run its NATS there, so that nothing has to be installed.
	ShareNATS string
}

// Register adds the flags to a set, such as [flag.CommandLine]. Whatever Data holds becomes the default of --data.
func (f *Flags) Register(set *flag.FlagSet) {
	set.StringVar(&f.Data, "data", f.dataDir(), "keep the players' data in this `directory`")
	set.StringVar(&f.NATS, "nats", "", "join the cluster that uses the NATS at this `URL`")
	set.StringVar(&f.NATSCredentials, "nats-creds", "", "log in to --nats with this .creds `file`")
	set.StringVar(&f.ShareNATS, "share-nats", "",
		"form a cluster with the processes that have the same --data and this loopback `ip:port`")
}

// Open fills in the config's Cluster or its Store, as the flags ask. It leaves a Store of the game's own in place.
// Call release after the server has stopped.
//
// When a server that used to stand alone joins a cluster, Open copies the players of "players.db" into the cluster,
// and renames the file. A player whom the cluster has already keeps the cluster's data.
func (f *Flags) Open(ctx context.Context, config *room.Config) (release func() error, err error) {
	if err := f.validate(config); err != nil {
		return nil, err
	}
	switch {
	case f.NATS != "":
		conn, err := f.joinCluster(ctx, f.NATS, config)
		if err != nil {
			return nil, err
		}
		return func() error {
			conn.Close()
			return nil
		}, nil
	case f.ShareNATS != "":
		return f.shareCluster(ctx, config)
	default:
		return f.openFile(config)
	}
}

func (f *Flags) validate(config *room.Config) error {
	switch {
	case f.NATS != "" && f.ShareNATS != "":
		return errors.New("give --nats or --share-nats, but not both")
	case f.NATSCredentials != "" && f.NATS == "":
		return errors.New("--nats-creds needs --nats")
	case config.Cluster != nil:
		return errors.New("the config has a Cluster already, so these flags cannot choose one")
	default:
		return nil
	}
}

func (f *Flags) dataDir() string { return cmp.Or(f.Data, ".") }

// needsStore reports whether a game has players' data, and no store of its own for that data.
func needsStore(config *room.Config) bool { return config.Data != nil && config.Store == nil }

func loggerOf(config *room.Config) *slog.Logger { return cmp.Or(config.Logger, slog.Default()) }
