package nats

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/netgen-go/netgen/runtime/internal/natsclient"
)

// storage is where JetStream keeps a world.
type storage struct {
	js jetstream.JetStream
	// keys is the bucket that holds the world's record, the lobby's keys and the leases.
	keys jetstream.KeyValue
	// journals is the stream that holds every zone's journal, each under a subject of its own.
	journals jetstream.Stream
}

// awaitStorage opens a world's storage. It keeps trying for as long as the failure may be temporary.
func awaitStorage(ctx context.Context, client *natsclient.Client, o Options) (s storage, err error) {
	open := func(ctx context.Context, js jetstream.JetStream, replicas int) error {
		s = storage{js: js}
		if err := s.openKeys(ctx, o.World, replicas); err != nil {
			return err
		}
		return s.openJournals(ctx, o.World, replicas)
	}
	if err := client.AwaitStorage(ctx, o.Replicas, o.Logger, open); err != nil {
		return s, err
	}
	if s.journals.CachedInfo().Config.DenyPurge {
		o.Logger.Warn("the journals' stream has deny_purge, so it will grow without end", "world", o.World)
	}
	return s, nil
}

// storageName returns the name of both the bucket and the stream of a world.
func storageName(world string) string { return "netgen-" + world }

func (s *storage) openKeys(ctx context.Context, world string, replicas int) error {
	name := storageName(world)
	// The settings of a bucket are the settings of the stream behind the bucket.
	stream, err := s.js.Stream(ctx, "KV_"+name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		s.keys, err = s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{
			Bucket:   name,
			Replicas: replicas,
			// Without limit markers, a key cannot have a time to live.
			LimitMarkerTTL: time.Minute,
		})
		return err
	}
	if err != nil {
		return err
	}
	if fault := bucketFault(&stream.CachedInfo().Config); fault != "" {
		return natsclient.UnfitError("the bucket " + name + " cannot keep a world: " + fault)
	}
	s.keys, err = s.js.KeyValue(ctx, name)
	return err
}

func (s *storage) openJournals(ctx context.Context, world string, replicas int) (err error) {
	name := storageName(world)
	s.journals, err = s.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		s.journals, err = s.js.CreateStream(ctx, jetstream.StreamConfig{
			Name:     name,
			Subjects: []string{logSubject(world, "*")},
			Replicas: replicas,
		})
	}
	if err != nil {
		return err
	}
	if fault := journalsFault(&s.journals.CachedInfo().Config); fault != "" {
		return natsclient.UnfitError("the stream " + name + " cannot keep a world: " + fault)
	}
	return nil
}
