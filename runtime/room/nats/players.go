package nats

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/netgen-go/netgen/runtime/internal/natsclient"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

// openPlayers opens the stream that holds the latest record of each player, and creates it if needed. It is not a
// bucket, because NATS lets any replica answer a read of a bucket, and a replica may be out of date.
func (c *Conn) openPlayers(ctx context.Context, l *link) (jetstream.Stream, error) {
	name := "netgen-players-" + c.options.Game
	players, err := l.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		players, err = l.js.CreateStream(ctx, jetstream.StreamConfig{
			Name:              name,
			Subjects:          []string{c.subject("player.*")},
			MaxMsgsPerSubject: 1,
			Discard:           jetstream.DiscardNew,
			Replicas:          l.replicas,
		})
	}
	if err != nil {
		return nil, err
	}
	if fault := playersFault(&players.CachedInfo().Config); fault != "" {
		return nil, natsclient.UnfitError("the stream " + name + " cannot keep players' data: " + fault)
	}
	return players, nil
}

// playersFault describes a setting of the players' stream that would lose a save. It returns "" if there is none.
func playersFault(c *jetstream.StreamConfig) string {
	switch {
	case c.Storage != jetstream.FileStorage:
		return "it is kept in memory; make it again with file storage"
	case c.AllowDirect:
		return "a replica that is out of date may answer a read; turn off allow_direct"
	case c.DiscardNewPerSubject:
		return "it refuses a new record for a player; turn off discard_new_per_subject"
	default:
		return natsclient.StreamFault(c)
	}
}

// playerSubject returns the subject of a record. The key is encoded, because it may hold dots, spaces and wildcards.
func (c *Conn) playerSubject(key string) string {
	return c.subject("player." + base64.RawURLEncoding.EncodeToString([]byte(key)))
}

// Load implements [ledger.Mutable].
func (c *Conn) Load(ctx context.Context, key string) (value []byte, revision uint64, err error) {
	stored, err := c.link.Load().players.GetLastMsgForSubject(ctx, c.playerSubject(key))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, explainOutage(err)
	}
	return stored.Data, stored.Sequence, nil
}

// Replace implements [ledger.Mutable].
func (c *Conn) Replace(ctx context.Context, key string, value []byte, after uint64) (revision uint64, err error) {
	ifUnchanged := jetstream.WithExpectLastSequencePerSubject(after)
	ack, err := c.link.Load().js.Publish(ctx, c.playerSubject(key), value, ifUnchanged)
	if natsclient.IsConflict(err) {
		return 0, fmt.Errorf("%w: %w", ledger.ErrConflict, err)
	}
	if err != nil {
		return 0, explainOutage(err)
	}
	return ack.Sequence, nil
}

// explainOutage rewords the error that the NATS client gives while it is disconnected, which speaks of a full buffer.
func explainOutage(err error) error {
	if errors.Is(err, natsgo.ErrReconnectBufExceeded) {
		return errors.New("the connection to NATS is down")
	}
	return err
}
