package bolt

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strings"

	"go.etcd.io/bbolt"
)

// checksum is the XOR of the hashes of all the records in a file, so adding a record updates the checksum without
// reading any other record. The checksum detects accidental damage, and does not protect against someone who can write
// to the file.
type checksum [sha256.Size]byte

// toggle adds one record to the checksum, or takes the record out if it was in. The number is the record's sequence
// number in its book, or its revision.
func (c *checksum) toggle(book string, number uint64, id, value []byte) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %d %d %s%s", number, len(book), len(id), book, id)
	_, _ = hash.Write(value) // Writing to a hash never fails.
	subtle.XORBytes(c[:], c[:], hash.Sum(nil))
}

// checkRecords checks that the file's format is known, that every book is consistent, and that the records match any
// stored checksum. It returns the checksum of the records.
func checkRecords(tx *bbolt.Tx) (sum checksum, err error) {
	metadata := tx.Bucket([]byte(metadataBucket))
	if metadata == nil {
		return sum, ErrFormat
	}
	found := string(metadata.Get([]byte(formatKey)))
	if found != currentFormat && found != uncheckedFormat {
		return sum, fmt.Errorf("%w: it has format %q, and not %s", ErrFormat, found, currentFormat)
	}

	err = tx.ForEach(func(name []byte, bucket *bbolt.Bucket) error {
		if string(name) == metadataBucket {
			return nil
		}
		if string(name) == mutableBucket && bucket != nil {
			return checkMutable(bucket, &sum)
		}
		_, book, _ := strings.Cut(string(name), "/")
		records := tx.Bucket([]byte(recordsPrefix + book))
		order := tx.Bucket([]byte(orderPrefix + book))
		isRecords := string(name) == recordsPrefix+book
		isOrder := string(name) == orderPrefix+book
		switch {
		case records == nil || order == nil || !(isRecords || isOrder):
			return damaged("bucket %.40q belongs to no book", name)
		case isOrder:
			// The loop visits both of a book's buckets. Checking at only the order bucket checks each book once.
			return checkBook(book, records, order, &sum)
		default:
			return nil
		}
	})

	stored := metadata.Get([]byte(checksumKey))
	mustMatch := found == currentFormat || stored != nil
	if err == nil && mustMatch && !bytes.Equal(stored, sum[:]) {
		err = damaged("its records do not match its checksum")
	}
	return sum, err
}

// checkBook checks that a book's order bucket lists each record exactly once, and adds the book's records to sum.
func checkBook(book string, records, order *bbolt.Bucket, sum *checksum) error {
	broken := damaged("the order of book %q does not match its records", book)
	listed := map[string]bool{}
	var number uint64
	err := order.ForEach(func(key, id []byte) error {
		number++
		value := records.Get(id)
		if value == nil || listed[string(id)] || !bytes.Equal(key, orderKey(number)) {
			return broken
		}
		listed[string(id)] = true
		sum.toggle(book, number, id, value)
		return nil
	})
	if err != nil {
		return err
	}
	if number != order.Sequence() {
		return broken
	}
	return records.ForEach(func(id, _ []byte) error {
		if !listed[string(id)] {
			return broken
		}
		return nil
	})
}
