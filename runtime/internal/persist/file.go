package persist

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// A saved world starts with the magic text and the number of its format.
//
// Format 1 goes on with the hash of each package, and then the world. Format 2 goes on with [core.World.DoorState] and
// a whole file of format 1, and ends with the CRC-32 of all that came before.
const (
	magic         = "netgen world"
	bareFormat    = 1
	checkedFormat = 2
)

// ErrOtherBuild is returned for a world that was saved with another protocol. Package server exports it.
var ErrOtherBuild = errors.New("it was saved by a build with other declarations")

var errDamaged = errors.New("the saved world is damaged or cut short")

// wrap turns a file of format 1 into a file of format 2.
func wrap(bare, doorState []byte) []byte {
	var w wire.Writer
	w.Raw([]byte(magic))
	w.Count(checkedFormat)
	w.Count(uint64(len(doorState)))
	w.Raw(doorState)
	w.Raw(bare)
	return binary.LittleEndian.AppendUint32(w.Bytes(), crc32.ChecksumIEEE(w.Bytes()))
}

// unwrap checks a file of either format, and returns it as format 1.
func unwrap(saved []byte) (bare, doorState []byte, err error) {
	r := wire.ReaderOn(saved)
	if string(r.Raw(uint64(len(magic)))) != magic {
		return nil, nil, errors.New("it is not a saved world")
	}
	format := r.Count()
	switch {
	case r.Err() != nil:
		return nil, nil, errDamaged
	case format == bareFormat:
		return saved, nil, nil
	case format != checkedFormat:
		return nil, nil, fmt.Errorf("the saved world has format %d, and this build reads up to %d",
			format, checkedFormat)
	}

	end := len(saved) - crc32.Size
	if crc32.ChecksumIEEE(saved[:end]) != binary.LittleEndian.Uint32(saved[end:]) {
		return nil, nil, fmt.Errorf("%w: its checksum is wrong", errDamaged)
	}
	doorState = r.Raw(r.Count())
	bare = r.Raw(uint64(max(r.Remaining()/8-crc32.Size, 0)))
	if r.Err() != nil {
		return nil, nil, errDamaged
	}
	return bare, slices.Clone(doorState), nil
}

// AsFormat1 converts what [Save] returned to format 1, for a machine whose build may read no other format.
func AsFormat1(saved []byte) []byte {
	bare, _, _ := unwrap(saved) // Save wrote it, so it is valid
	return bare
}

func writeHeader(w *wire.Writer, packages []protocol.Package) {
	w.Raw([]byte(magic))
	w.Count(bareFormat)
	w.Count(uint64(len(packages)))
	for _, pkg := range packages {
		w.Bits(pkg.Hashes[len(pkg.Hashes)-1], 64)
	}
}

// readHeader reads the start of a file of format 1. It returns the minor version of each package in the build that
// wrote the file.
func readHeader(r *wire.Reader, packages []protocol.Package) (minors []int, err error) {
	if string(r.Raw(uint64(len(magic)))) != magic || r.Count() != bareFormat {
		return nil, errDamaged
	}
	if count := r.Count(); r.Err() == nil && count != uint64(len(packages)) {
		return nil, fmt.Errorf("%w: it has %d packages, and this build %d", ErrOtherBuild, count, len(packages))
	}
	for _, pkg := range packages {
		minor := slices.Index(pkg.Hashes, r.Bits(64))
		if r.Err() != nil {
			return nil, errDamaged
		}
		if minor < 0 {
			return nil, fmt.Errorf("%w: its package %s is not this build's (%v) or an earlier minor version",
				ErrOtherBuild, pkg.Name, pkg.Version())
		}
		minors = append(minors, minor)
	}
	return minors, nil
}
