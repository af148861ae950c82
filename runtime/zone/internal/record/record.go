// Package record declares the records that zones store in NATS, and the messages that they send.
//
// A stored record must open in every later release, so a change to one needs a new format version. The files in
// golden/zones and golden/zones2 pin the formats. The file net_lock.go pins the names of the structs and their fields.
package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/netgen-go/netgen/runtime/wire"
)

//go:generate go tool netgen

// The first byte of a record is its format version.
const (
	// plainVersion marks a record in which the rest of the bytes are the value, encoded with no quantisation.
	plainVersion = 1
	// summedVersion marks a record like a plainVersion record, but with a checksum at the end. The checksum is the
	// CRC-32 of all the bytes before it, in little-endian order.
	summedVersion = 2
)

// Encode returns the bytes of a message or a lease. A lease needs no checksum, because it is
// written again several times a second. Encode fails only if a list is longer than its limit.
func Encode[T any](codec wire.Codec[T], v T) ([]byte, error) {
	return codec.AppendExact([]byte{plainVersion}, &v)
}

// EncodeSummed is [Encode] with a checksum, for a record that is stored for a long time.
func EncodeSummed[T any](codec wire.Codec[T], v T) ([]byte, error) {
	data, err := codec.AppendExact([]byte{summedVersion}, &v)
	if err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

// Decode reads what [Encode] or [EncodeSummed] wrote.
func Decode[T any](codec wire.Codec[T], data []byte) (v T, err error) {
	encoding, err := unwrap(data)
	if err != nil {
		return v, err
	}
	if err := codec.DecodeExact(&v, encoding); err != nil {
		return v, fmt.Errorf("the record is damaged: %w", err)
	}
	return v, nil
}

// unwrap checks a record's version and checksum, and returns the encoding of the record's value.
func unwrap(data []byte) ([]byte, error) {
	if len(data) == 0 {
		return nil, errors.New("the record is empty")
	}
	switch version := data[0]; version {
	case plainVersion:
		return data[1:], nil
	case summedVersion:
		end := len(data) - crc32.Size
		if end < 1 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
			return nil, errors.New("the record is damaged: its checksum is wrong")
		}
		return data[1:end], nil
	default:
		const format = "the record is damaged or has format %d, and this build reads up to %d"
		return nil, fmt.Errorf(format, version, summedVersion)
	}
}
