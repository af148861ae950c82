// Package bolt is a ledger's store in one file, on bbolt.
package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// The file has a bucket of its own with its format, and two for each book: its records by ID, and their IDs in order.
const (
	format                 = "1"
	ownBucket, formatKey   = "netgen", "format"
	recordsKind, orderKind = "records/", "order/"
)

// The causes of a failure to open.
var (
	ErrInUse  = errors.New("another program has it open")
	ErrFormat = errors.New("it is not a store that this build reads")
)

// Store is a ledger.Store.
type Store struct{ db *bbolt.DB }

// Open opens a store, which it makes if there is none. One program may have it open at a time.
func Open(path string) (*Store, error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Second})
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		err = ErrInUse
	case errors.Is(err, bolterrors.ErrInvalid):
		err = ErrFormat
	case err == nil:
		if err = db.Update(claim); err != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	return &Store{db}, nil
}

// claim checks a file's format, or gives an empty file one.
func claim(tx *bbolt.Tx) error {
	if own := tx.Bucket([]byte(ownBucket)); own != nil {
		if found := own.Get([]byte(formatKey)); string(found) != format {
			return fmt.Errorf("%w: it has format %q, and not %s", ErrFormat, found, format)
		}
		return nil
	}
	if name, _ := tx.Cursor().First(); name != nil {
		return ErrFormat
	}
	own, err := tx.CreateBucket([]byte(ownBucket))
	if err != nil {
		return err
	}
	return own.Put([]byte(formatKey), []byte(format))
}

// Add implements ledger.Store.
func (s *Store) Add(ctx context.Context, book, id string, value []byte) (added bool, err error) {
	if known, err := s.Get(ctx, book, id); known != nil || err != nil {
		return false, err // with no wait for the disk
	}
	err = s.db.Update(func(tx *bbolt.Tx) error {
		records, err := tx.CreateBucketIfNotExists([]byte(recordsKind + book))
		if err != nil || records.Get([]byte(id)) != nil {
			return err
		}
		order, err := tx.CreateBucketIfNotExists([]byte(orderKind + book))
		if err != nil {
			return err
		}
		number, err := order.NextSequence()
		added = true
		return errors.Join(err, order.Put(binary.BigEndian.AppendUint64(nil, number), []byte(id)), records.Put([]byte(id), append([]byte{}, value...)))
	})
	return added && err == nil, err
}

// Get implements ledger.Store.
func (s *Store) Get(ctx context.Context, book, id string) (value []byte, err error) {
	err = s.db.View(func(tx *bbolt.Tx) error {
		if records := tx.Bucket([]byte(recordsKind + book)); records != nil {
			value = bytes.Clone(records.Get([]byte(id)))
		}
		return ctx.Err()
	})
	return value, err
}

// Each implements ledger.Store.
func (s *Store) Each(ctx context.Context, book string, visit func(id string, value []byte) error) error {
	return s.db.View(func(tx *bbolt.Tx) error {
		records, order := tx.Bucket([]byte(recordsKind+book)), tx.Bucket([]byte(orderKind+book))
		if records == nil || order == nil {
			return ctx.Err()
		}
		return order.ForEach(func(_, id []byte) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return visit(string(id), bytes.Clone(records.Get(id)))
		})
	})
}

// Close waits for any write that is under way.
func (s *Store) Close() error { return s.db.Close() }
