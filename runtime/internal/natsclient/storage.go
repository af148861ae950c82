package natsclient

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// MaxReplicas is the most replicas that NATS allows.
	MaxReplicas = 5
	// clusterReplicas is the default number of replicas in a cluster.
	clusterReplicas = 3
	// minPayload is the largest message that netgen sends. It leaves room for headers within the default of 1 MiB.
	minPayload = 1000 << 10
	// openTimeout is how long one attempt to open the storage may take.
	openTimeout = 2 * time.Second
	// openRetryWait is the pause between two such attempts.
	openRetryWait = 250 * time.Millisecond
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

// UnfitError is the error for storage that exists, but has a setting that netgen cannot work with.
type UnfitError string

func (e UnfitError) Error() string { return string(e) }

// OpenFunc makes one attempt to open some storage. It creates whatever is missing with the given number of replicas,
// where 0 means 1, and never changes the settings of storage that exists.
type OpenFunc func(ctx context.Context, js jetstream.JetStream, replicas int) error

// AwaitStorage calls open until it succeeds, for as long as its failure may be temporary. If replicas is 0, the storage
// gets 3 replicas in a cluster, and 1 otherwise.
func (c *Client) AwaitStorage(ctx context.Context, replicas int, logger *slog.Logger, open OpenFunc) error {
	if most := c.MaxPayload(); most < minPayload {
		return fmt.Errorf("its max_payload is %d bytes, and must be at least the default, 1 MiB", most)
	}
	js, err := jetstream.New(c.Conn)
	if err != nil {
		return err
	}
	// A cluster name does not prove that there is a cluster.
	// A leaf node that stands alone has a cluster name too, which by default is the leaf's own name.
	cluster := c.ConnectedClusterName()
	clusterMayBeStarting := cluster != "" && cluster != c.ConnectedServerName()
	for {
		err := withAdvice(openOnce(ctx, js, replicas, cluster != "", open))
		mayPass := clusterMayBeStarting || errors.Is(err, context.DeadlineExceeded)
		if err == nil || isPermanent(err) || !mayPass {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(openRetryWait):
			logger.Info("waiting for JetStream", "error", err)
		}
	}
}

func openOnce(ctx context.Context, js jetstream.JetStream, replicas int, mayBeCluster bool, open OpenFunc) error {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	if replicas == 0 && mayBeCluster {
		err := open(ctx, js, clusterReplicas)
		if codeOf(err) != codeNotClustered {
			return err
		}
	}
	return open(ctx, js, replicas)
}

// codeOf returns the code of an error from JetStream, or 0 for any other error.
func codeOf(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// IsConflict reports whether an error is that of a write which named a revision that is no longer the latest.
func IsConflict(err error) bool {
	// A single server uses the first code, and a cluster uses the second.
	code := codeOf(err)
	return code == jetstream.JSErrCodeStreamWrongLastSequence ||
		code == jetstream.JSErrCodeStreamWrongLastSequenceConstant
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
		_, isUnfit := errors.AsType[UnfitError](err)
		return isUnfit || errors.Is(err, jetstream.ErrLimitMarkerTTLNotSupported)
	}
}

// StreamFault describes a setting that would make any stream
// drop stored messages or refuse writes. It returns "" if there is none.
func StreamFault(c *jetstream.StreamConfig) string {
	switch {
	case c.Sealed || c.Mirror != nil:
		return "it is sealed or a mirror, and so takes no writes"
	case c.NoAck:
		return "it does not acknowledge writes; turn off no_ack"
	case c.MaxAge > 0:
		return fmt.Sprintf("it forgets what is older than %v; remove its TTL, which is its max_age", c.MaxAge)
	case c.Retention != jetstream.LimitsPolicy:
		const format = "its retention is %v, which drops messages; make it again with limits retention"
		return fmt.Sprintf(format, c.Retention)
	case c.Discard == jetstream.DiscardOld && (c.MaxMsgs > 0 || c.MaxBytes > 0):
		return "it drops its oldest messages when it is full; set its discard policy to new"
	default:
		return ""
	}
}
