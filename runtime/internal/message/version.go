package message

import "github.com/netgen-go/netgen/runtime/protocol"

// Version is a version of the wire protocol. A client names its version in its hello, and the server then speaks
// that version for as long as the connection lasts.
type Version uint8

const (
	// Version1 is the oldest version that a server still speaks.
	Version1 Version = 1
	// Version2 sends predicted state as changes and blobs as edits, relays commands, repeats button presses until they
	// have arrived, and links children to their parents.
	Version2 Version = 2
	// NewestVersion is the version that this build's clients ask for.
	NewestVersion Version = protocol.WireVersion
)

// Supported reports whether this build speaks the version.
func (v Version) Supported() bool { return v >= Version1 && v <= NewestVersion }

// Terms is what the handshake settled for one connection.
type Terms struct {
	// Version is the wire version that both ends speak.
	Version Version
	// Channels says how the client numbers the server's channels, and which of their fields it has.
	Channels *IDMap
	// Methods says how the client numbers the server's RPCs, and which of their fields it has.
	Methods *IDMap
	// UpToDate says that the client's build has every channel, RPC and field that the server's has.
	UpToDate bool
}
