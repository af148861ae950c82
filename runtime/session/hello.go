package session

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/netgen-go/netgen/runtime/protocol"
)

// secretLength is the length of a player's secret. A secret comes from crypto/rand.Text, and has 130 random bits.
const secretLength = 26

// hello is what a guest tells the host when it connects. It travels as JSON in the token of the handshake, so its
// field names are part of the wire format.
type hello struct {
	// Manifest describes the guest's copy of the game.
	Manifest Manifest
	// WantProfile is the guest's [Options.WantProfile].
	WantProfile string
	// Name is the name that the player asks for.
	Name string
	// Credential is the password or ticket. A returning guest leaves it out.
	Credential string
	// Secret identifies the player from one connection to the next.
	Secret string
	// Attempt identifies this connection among the guest's connections.
	Attempt connectionAttempt
	// Returning is true if the guest is rejoining. If the host has given up the guest's place, the host must then
	// refuse the guest, and not admit it as a new player.
	Returning bool
	// Standby is the address at which the guest would accept players if it took over as the host. It is empty if the
	// guest does not allow migration.
	Standby string
	// HasState is true if the guest holds a migration state, which may have come from an earlier host.
	HasState bool
	// Session is the roster's ID, and is sent only by a guest that holds a migration state. It proves that the guest
	// belongs to the session, even to a provisional host whose state was made before the guest joined.
	Session string `json:",omitzero"`
	// Polling is true if the connection is a probe: the sender wants no place, and only asks who should host.
	Polling bool `json:",omitzero"`
	// Stamp is the alternative name of the guest's build. See [Token.Stamp].
	Stamp string `json:",omitzero"`
}

// connectionAttempt identifies one connection among those that a guest's process has opened. The host compares attempts
// so that an old hello, delayed in the network, cannot replace the guest's newer connection.
type connectionAttempt struct {
	// Process is a random number that the guest chooses when it starts.
	Process uint64
	// Number rises with each connection that the guest opens.
	Number uint64
}

// isSupersededBy reports whether the host has already accepted this attempt, or a later attempt by the same process.
// The argument is the last attempt that the host accepted.
func (a connectionAttempt) isSupersededBy(accepted connectionAttempt) bool {
	return accepted.Process == a.Process && accepted.Number >= a.Number
}

// String encodes the hello for [parseHello].
func (h hello) String() string {
	text, _ := json.Marshal(h) // Strings, integers and booleans always marshal.
	return string(text)
}

func parseHello(text string) (hello, error) {
	var h hello
	err := json.Unmarshal([]byte(text), &h)
	if err != nil || len(h.Secret) != secretLength || len(h.Standby) > maxAddress/2 {
		return h, refuse(protocol.Malformed, "this is not a session's greeting")
	}
	return h, nil
}

// hashSecret returns the form in which hosts, successors and saves keep a player's secret.
func hashSecret(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }
