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
// Format 1 goes on with the hash of each package, and then the world. Format 2 goes on with [core.World.DoorState],
// the parents and a whole file of format 1, and ends with the CRC-32 of all that came before.
const (
	magic         = "netgen world"
	bareFormat    = 1
	checkedFormat = 2
)

// ErrOtherBuild is returned for a world that was saved with another protocol. Package server exports it.
var ErrOtherBuild = errors.New("it was saved by a build with other declarations")

var errDamaged = errors.New("the saved world is damaged or cut short")

// contents is what a file of format 2 holds.
type contents struct {
	// bare is a whole file of format 1.
	bare      []byte
	doorState []byte
	// parents is the result of [encodeParents].
	parents []byte
}

// wrap returns a file of format 2.
func (c contents) wrap() []byte {
	var w wire.Writer
	w.Raw([]byte(magic))
	w.Count(checkedFormat)
	for _, part := range [][]byte{c.doorState, c.parents} {
		w.Count(uint64(len(part)))
		w.Raw(part)
	}
	w.Raw(c.bare)
	return binary.LittleEndian.AppendUint32(w.Bytes(), crc32.ChecksumIEEE(w.Bytes()))
}

// unwrap checks a file of either format, and returns its parts.
func unwrap(saved []byte) (c contents, err error) {
	r := wire.ReaderOn(saved)
	if string(r.Raw(uint64(len(magic)))) != magic {
		return c, errors.New("it is not a saved world")
	}
	format := r.Count()
	switch {
	case r.Err() != nil:
		return c, errDamaged
	case format == bareFormat:
		return contents{bare: saved}, nil
	case format != checkedFormat:
		return c, fmt.Errorf("the saved world has format %d, and this build reads up to %d", format, checkedFormat)
	}

	end := len(saved) - crc32.Size
	if crc32.ChecksumIEEE(saved[:end]) != binary.LittleEndian.Uint32(saved[end:]) {
		return c, fmt.Errorf("%w: its checksum is wrong", errDamaged)
	}
	c.doorState = slices.Clone(r.Raw(r.Count()))
	c.parents = r.Raw(r.Count())
	c.bare = r.Raw(uint64(max(r.Remaining()/8-crc32.Size, 0)))
	if r.Err() != nil {
		return contents{}, errDamaged
	}
	return c, nil
}

// InOldestFormat converts what [Save] returned for a machine whose build may be older. It leaves out the door's state.
// The result has format 1 unless some entity has a parent, which that format cannot say.
func InOldestFormat(saved []byte) []byte {
	c, _ := unwrap(saved) // Save wrote it, so it is valid
	if len(c.parents) == 0 {
		return c.bare
	}
	c.doorState = nil
	return c.wrap()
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
