package session

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// maxStateBytes limits the size of a migration state, both compressed and uncompressed.
	maxStateBytes = 64 << 20
	// maxStateWorldBytes limits the size of the saved world inside a migration state.
	maxStateWorldBytes = maxStateBytes / 2
	// maxStateHeaderBytes limits the JSON header of a migration state. It is several times what a full session needs.
	maxStateHeaderBytes = 1 << 20
	// maxStandbys is the most addresses in migrationState.Standbys.
	maxStandbys = 8
)

// stateVersion tells which of two migration states of a session is newer, even if different hosts made them. The zero
// value means no state.
type stateVersion struct {
	// Migrations is the value of [Roster.Migrations] under the host that made the state.
	Migrations uint32
	// Edition is the state's sequence number among the states that the same host has made, starting at 1.
	Edition int
}

// isAfter reports whether v is the version of a fresher state than other.
func (v stateVersion) isAfter(other stateVersion) bool {
	if v.Migrations != other.Migrations {
		return v.Migrations > other.Migrations
	}
	return v.Edition > other.Edition
}

// migrationState is everything that a successor needs to continue the session. It is encoded as a gzip stream that
// holds a header of one line of JSON, followed by the saved world. The JSON keys are part of the wire format.
type migrationState struct {
	Version stateVersion
	// Final is true if the host made this state after pausing the game in order to leave. No later state of the game
	// exists.
	Final bool
	// Players holds the hash of each player's secret.
	Players map[world.Peer]*playerInfo `json:"Seats"`
	// Standbys lists the addresses of the guests who are successors, or are next in line to be successors.
	Standbys []string
	// RequiresAuth is true if any host of the session has had an [Options.Auth].
	RequiresAuth bool `json:"Guarded"`
	// JoinLimit is the join limit of the session's profile.
	JoinLimit JoinLimit
	// World is the saved world. It follows the header, and is not part of the JSON.
	World []byte `json:"-"`
}

func (m migrationState) encode() ([]byte, error) {
	if len(m.World) > maxStateWorldBytes {
		const format = "the world takes %d bytes, and a successor keeps at most %d"
		return nil, fmt.Errorf(format, len(m.World), maxStateWorldBytes)
	}

	var encoded bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&encoded, gzip.BestSpeed) // Only an invalid level fails.
	headerErr := json.NewEncoder(compressor).Encode(m)
	_, worldErr := compressor.Write(m.World)
	closeErr := compressor.Close()
	return encoded.Bytes(), errors.Join(headerErr, worldErr, closeErr)
}

func decodeMigrationState(encoded []byte) (migrationState, error) {
	decompressor, err := gzip.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return migrationState{}, err
	}
	content, readErr := io.ReadAll(io.LimitReader(decompressor, maxStateBytes))
	header, saved, _ := bytes.Cut(content, []byte("\n"))

	// World must never be nil. A server would take a nil Restore as a request for a new game, and not as an error.
	state := migrationState{World: append([]byte{}, saved...)}
	headerErr := json.Unmarshal(header, &state)
	return state, errors.Join(readErr, headerErr)
}

// decodeStateVersion reads the version of an encoded migration state without decompressing the saved world. It returns
// the zero version if the state is damaged.
func decodeStateVersion(encoded []byte) stateVersion {
	decompressor, err := gzip.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return stateVersion{}
	}
	var header struct{ Version stateVersion }
	if err := json.NewDecoder(io.LimitReader(decompressor, maxStateHeaderBytes)).Decode(&header); err != nil {
		return stateVersion{}
	}
	return header.Version
}
