// Package bolt implements a ledger store in a single file, using bbolt.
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

// A store file has one bucket for metadata, two buckets for each book, and one for the records that can be replaced.
const (
	// metadataBucket holds the file's format and checksum.
	metadataBucket = "netgen"
	// formatKey is the key of the format version in metadataBucket.
	formatKey = "format"
	// checksumKey is the key in metadataBucket that holds the checksum of all the file's records.
	checksumKey = "checksum"
	// recordsPrefix plus a book's name is the name of the bucket that maps each record's ID to its value.
	recordsPrefix = "records/"
	// orderPrefix plus a book's name is the name of the bucket that maps each record's sequence number to its ID.
	orderPrefix = "order/"
)

const (
	// uncheckedFormat is the format that has no checksum. Adding a record upgrades such a file to currentFormat.
	uncheckedFormat = "1"
	// currentFormat is the format that this package writes.
	currentFormat = "2"
)

// lockTimeout is how long Open waits for another program to release the file.
const lockTimeout = time.Second

// These errors say why [Open] failed.
var (
	ErrInUse   = errors.New("another program has it open")
	ErrFormat  = errors.New("it is not a store that this build reads")
	ErrDamaged = errors.New("it is damaged; restore it from a backup")
)

// Store implements ledger.Store and ledger.Mutable.
type Store struct {
	db *bbolt.DB
	// checksumAtOpen is the checksum that Open computed from the file's records. Add starts from this value if the file
	// is in uncheckedFormat, and so has no stored checksum.
	checksumAtOpen checksum
}

// Open opens a store file, and creates the store if the file is missing or empty. Only one program can have the file
// open at a time. Open reads and checks the whole file, and does not modify a file that fails the check.
func Open(path string) (*Store, error) {
	s, err := open(path)
	switch {
	case err == nil:
		return s, nil
	case errors.Is(err, bolterrors.ErrTimeout):
		err = ErrInUse
	case errors.Is(err, bolterrors.ErrInvalid):
		err = ErrFormat
	case errors.Is(err, bolterrors.ErrChecksum):
		err = damaged("its headers fail their checksums")
	}
	return nil, fmt.Errorf("open the store %s: %w", path, err)
}

func open(path string) (*Store, error) {
	if err := checkFile(path); err != nil {
		return nil, err
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout})
	if err != nil {
		return nil, err
	}

	s := &Store{db: db}
	blank := false
	err = db.View(func(tx *bbolt.Tx) (err error) {
		firstBucket, _ := tx.Cursor().First()
		blank = firstBucket == nil
		if !blank {
			s.checksumAtOpen, err = checkRecords(tx)
		}
		return err
	})
	if err == nil && blank {
		err = db.Update(func(tx *bbolt.Tx) error { return writeMetadata(tx, checksum{}) })
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// damaged returns an error that wraps [ErrDamaged] and describes the damage.
func damaged(format string, args ...any) error {
	return fmt.Errorf("%w (%s)", ErrDamaged, fmt.Sprintf(format, args...))
}

// writeMetadata stores the current format version and the given checksum.
func writeMetadata(tx *bbolt.Tx, sum checksum) error {
	metadata, err := tx.CreateBucketIfNotExists([]byte(metadataBucket))
	if err != nil {
		return err
	}
	return errors.Join(
		metadata.Put([]byte(formatKey), []byte(currentFormat)),
		metadata.Put([]byte(checksumKey), sum[:]),
	)
}

// storedChecksum returns the checksum in the file. A file in uncheckedFormat has none, so the copy does nothing, and
// the result is the checksum that Open computed.
func (s *Store) storedChecksum(tx *bbolt.Tx) checksum {
	sum := s.checksumAtOpen
	copy(sum[:], tx.Bucket([]byte(metadataBucket)).Get([]byte(checksumKey)))
	return sum
}

// Add implements ledger.Store.
func (s *Store) Add(ctx context.Context, book, id string, value []byte) (added bool, err error) {
	// A repeated write is detected with a read first, because a write transaction always waits for the disk.
	existing, err := s.Get(ctx, book, id)
	if existing != nil || err != nil {
		return false, err
	}

	err = s.db.Update(func(tx *bbolt.Tx) error {
		records, err := tx.CreateBucketIfNotExists([]byte(recordsPrefix + book))
		if err != nil || records.Get([]byte(id)) != nil {
			return err
		}
		order, err := tx.CreateBucketIfNotExists([]byte(orderPrefix + book))
		if err != nil {
			return err
		}
		number, err := order.NextSequence()
		if err != nil {
			return err
		}

		sum := s.storedChecksum(tx)
		sum.toggle(book, number, []byte(id), value)
		added = true
		return errors.Join(
			order.Put(orderKey(number), []byte(id)),
			records.Put([]byte(id), append([]byte{}, value...)),
			writeMetadata(tx, sum),
		)
	})
	return added && err == nil, err
}

// orderKey encodes a sequence number in big-endian order, so that bbolt's byte order is the numeric order.
func orderKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

// Get implements ledger.Store.
func (s *Store) Get(ctx context.Context, book, id string) (value []byte, err error) {
	err = s.db.View(func(tx *bbolt.Tx) error {
		if records := tx.Bucket([]byte(recordsPrefix + book)); records != nil {
			value = bytes.Clone(records.Get([]byte(id)))
		}
		return ctx.Err()
	})
	return value, err
}

// Each implements ledger.Store.
func (s *Store) Each(ctx context.Context, book string, visit func(id string, value []byte) error) error {
	if visit == nil {
		return errors.New("bolt: Each needs a function to visit with")
	}
	return s.db.View(func(tx *bbolt.Tx) error {
		records := tx.Bucket([]byte(recordsPrefix + book))
		order := tx.Bucket([]byte(orderPrefix + book))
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

// Close waits for any write in progress to finish, and then closes the file.
func (s *Store) Close() error { return s.db.Close() }
