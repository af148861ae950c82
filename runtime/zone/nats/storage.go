package nats

import (
	"context"
	"errors"
	"fmt"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

const (
	// clusterReplicas is the default number of replicas in a cluster.
	clusterReplicas = 3
	// maxReplicas is the most replicas that NATS allows.
	maxReplicas = 5
)

// These are the codes of JetStream errors for which the JetStream client has no names.
const (
	codeTooFewPeers      jetstream.ErrorCode = 10005
	codeTooManyStreams   jetstream.ErrorCode = 10027
	codeInvalidConfig    jetstream.ErrorCode = 10052
	codeSubjectsOverlap  jetstream.ErrorCode = 10065
	codeNotClustered     jetstream.ErrorCode = 10074
	codeMaxBytesRequired jetstream.ErrorCode = 10113
	codeNoLimitsTier     jetstream.ErrorCode = 10120
)

// errUnfit is the error for storage that exists, but has a setting that a world cannot work with.
var errUnfit = errors.New("cannot keep a world")

// storage is where JetStream keeps a world.
type storage struct {
	js jetstream.JetStream
	// keys is the bucket that holds the world's record, the lobby's keys and the leases.
	keys jetstream.KeyValue
	// journals is the stream that holds every zone's journal, each under a subject of its own.
	journals jetstream.Stream
}

// codeOf returns the code of an error from JetStream, or 0 for any other error.
func codeOf(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// awaitStorage opens a world's storage. It keeps trying for as long as the failure may be temporary.
func awaitStorage(ctx context.Context, client *natsgo.Conn, o Options) (storage, error) {
	if most := client.MaxPayload(); most < broker.MaxValue {
		return storage{}, fmt.Errorf("its max_payload is %d bytes, and must be at least the default, 1 MiB", most)
	}
	js, err := jetstream.New(client)
	if err != nil {
		return storage{}, err
	}
	// A cluster name does not prove that there is a cluster.
	// A leaf node that stands alone has a cluster name too, which by default is the leaf's own name.
	cluster := client.ConnectedClusterName()
	clusterMayBeStarting := cluster != "" && cluster != client.ConnectedServerName()
	for {
		s := storage{js: js}
		err := withAdvice(s.open(ctx, o, cluster != ""))
		if err == nil {
			if s.journals.CachedInfo().Config.DenyPurge {
				o.Logger.Warn("the journals' stream has deny_purge, so it will grow without end", "world", o.World)
			}
			return s, nil
		}
		mayPass := clusterMayBeStarting || errors.Is(err, context.DeadlineExceeded)
		if isPermanent(err) || !mayPass {
			return s, err
		}
		select {
		case <-ctx.Done():
			return s, errors.Join(ctx.Err(), err)
		case <-time.After(requestTimeout / 4):
			o.Logger.Info("waiting for JetStream", "error", err)
		}
	}
}

// withAdvice explains the errors whose own text would not tell an operator what to do.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, natsgo.ErrNoResponders):
		return fmt.Errorf("JetStream is not running there: %w", err)
	case codeOf(err) == codeTooFewPeers:
		return fmt.Errorf("%w; start the cluster's other servers, or set Replicas to as many as it has", err)
	default:
		return err
	}
}

// isPermanent reports whether an error will last until an operator corrects its cause.
func isPermanent(err error) bool {
	switch codeOf(err) {
	case codeTooManyStreams, codeInvalidConfig, codeSubjectsOverlap, codeNotClustered, codeMaxBytesRequired,
		codeNoLimitsTier, jetstream.JSErrCodeJetStreamNotEnabledForAccount:
		return true
	default:
		return errors.Is(err, errUnfit) || errors.Is(err, jetstream.ErrLimitMarkerTTLNotSupported)
	}
}

// open makes one attempt to open the bucket and the stream.
// It creates whichever is missing, and never changes the settings of one that exists.
func (s *storage) open(ctx context.Context, o Options, mayBeCluster bool) error {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	if o.Replicas == 0 && mayBeCluster {
		err := s.openWithReplicas(ctx, o.World, clusterReplicas)
		if codeOf(err) != codeNotClustered {
			return err
		}
	}
	return s.openWithReplicas(ctx, o.World, o.Replicas)
}

func (s *storage) openWithReplicas(ctx context.Context, world string, replicas int) error {
	if err := s.openKeys(ctx, world, replicas); err != nil {
		return err
	}
	return s.openJournals(ctx, world, replicas)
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
		return fmt.Errorf("the bucket %s %w: %s", name, errUnfit, fault)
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
		return fmt.Errorf("the stream %s %w: %s", name, errUnfit, fault)
	}
	return nil
}
