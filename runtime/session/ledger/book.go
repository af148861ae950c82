package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/session"
)

// MaxID is the most bytes in a record's ID.
const MaxID = 1024

// ErrWrongTopology is returned on opening a book that the session's profile may not write to.
var ErrWrongTopology = errors.New("this kind of session may not write there")

var (
	errNoVisit = errors.New("ledger: Each needs a function to visit with")
	errNoStore = errors.New("ledger: the book has no store; get one from Progression, ServerState or MatchLogs")
)

// Book is a collection of records of type T, which are stored as JSON. Writing a record waits for the disk, so code
// that runs in a tick should write through world.Go.
type Book[T any] struct {
	store Store
	name  string
}

// Progression returns the book of a player's rewards from player-hosted games. It returns [ErrWrongTopology] if the
// profile is that of a dedicated server, or does not store rewards locally.
func Progression[T any](store Store, profile session.Profile) (Book[T], error) {
	allowed := profile.Topology == session.ListenHost && profile.Progression == session.LocalOnly
	return open[T](store, "progression", profile, allowed)
}

// ServerState returns the book in which a dedicated server keeps its own state. It returns [ErrWrongTopology] if the
// profile is that of a player-hosted game.
func ServerState[T any](store Store, profile session.Profile) (Book[T], error) {
	return open[T](store, "server-state", profile, profile.Topology == session.DedicatedServer)
}

// MatchLogs returns the book of a dedicated server's match logs. It returns [ErrWrongTopology] if the profile is that
// of a player-hosted game.
func MatchLogs[T any](store Store, profile session.Profile) (Book[T], error) {
	return open[T](store, "match-logs", profile, profile.Topology == session.DedicatedServer)
}

func open[T any](store Store, name string, profile session.Profile, allowed bool) (Book[T], error) {
	if !allowed {
		return Book[T]{}, fmt.Errorf("%s under profile %q: %w", name, profile.ID, ErrWrongTopology)
	}
	if store == nil {
		return Book[T]{}, fmt.Errorf("%s: the store is nil", name)
	}
	return Book[T]{store: store, name: name}, nil
}

// Commit stores a record unless the book already has a record with that ID, and reports whether the record was added.
func (b Book[T]) Commit(ctx context.Context, id string, record T) (added bool, err error) {
	if b.store == nil {
		return false, errNoStore
	}
	if id == "" || len(id) > MaxID {
		return false, fmt.Errorf("an ID in %s has %d bytes; it must have from 1 to %d", b.name, len(id), MaxID)
	}
	value, err := json.Marshal(record)
	if err != nil {
		return false, err
	}
	return b.store.Add(ctx, b.name, id, value)
}

// Get returns the record with an ID, if there is one.
func (b Book[T]) Get(ctx context.Context, id string) (record T, found bool, err error) {
	if b.store == nil {
		return record, false, errNoStore
	}
	value, err := b.store.Get(ctx, b.name, id)
	if err != nil || value == nil {
		return record, false, err
	}
	record, err = b.decode(id, value)
	return record, err == nil, err
}

// Each calls visit with every record, in the order in which the records were committed. The visit function must not use
// the store. If visit panics, Each stops and returns the panic as an error.
func (b Book[T]) Each(ctx context.Context, visit func(id string, record T)) error {
	switch {
	case b.store == nil:
		return errNoStore
	case visit == nil:
		return errNoVisit
	}
	return b.store.Each(ctx, b.name, func(id string, value []byte) error {
		record, err := b.decode(id, value)
		if err != nil {
			return err
		}
		return fault.Safely(func() error {
			visit(id, record)
			return nil
		})
	})
}

func (b Book[T]) decode(id string, value []byte) (record T, err error) {
	if err := json.Unmarshal(value, &record); err != nil {
		return record, fmt.Errorf("record %q of %s: %w", id, b.name, err)
	}
	return record, nil
}
