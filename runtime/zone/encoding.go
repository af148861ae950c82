package zone

import (
	"hash/fnv"

	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// maxHandOffSize is the most bytes in one hand-off.
	maxHandOffSize = 512 << 10
	// recordOverhead is an upper bound on the bytes that the fixed-size fields of any one record take.
	recordOverhead = 64
	// maxIDSize is the most bytes that an entity's ID takes.
	maxIDSize = 10
)

// encode returns the bytes of a record whose lists are known to be within their limits, so that encoding cannot fail.
func encode[T any](codec wire.Codec[T], v T) []byte {
	data, _ := record.Encode(codec, v)
	return data
}

// encodeSummed is [encode] with a checksum, for a record that is stored for a long time.
func encodeSummed[T any](codec wire.Codec[T], v T) []byte {
	data, _ := record.EncodeSummed(codec, v)
	return data
}

// encodedSizeBound returns an upper bound on the bytes of a hand-off that holds the given state.
func encodedSizeBound(state *record.Cargo) int {
	size := recordOverhead
	for _, p := range state.Build {
		size += recordOverhead + len(p.Name)
	}
	for _, e := range state.Entities {
		size += recordOverhead + len(e.State) + len(e.Private)
	}
	for _, p := range state.Players {
		size += recordOverhead + len(p.Name) + maxIDSize*len(p.Focus)
	}
	return size
}

// fingerprint returns a hash of a world's terms, which are the settings that all its servers must share. A lease holds
// the hash, so that a new lobby can tell whether a running server has the same terms as the lobby.
func fingerprint(terms record.Terms) uint64 {
	hash := fnv.New64a()
	hash.Write(encode(record.TermsCodec, terms))
	return hash.Sum64()
}
