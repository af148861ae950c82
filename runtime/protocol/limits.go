package protocol

// WireVersion is the version of the wire format that this runtime's clients speak. Its servers also speak every earlier
// version.
const WireVersion = 2

// These are the limits that a game's design must respect. docs/limits.md lists every limit, and says
// what happens when each is exceeded.
const (
	// MaxDatagram is the most payload bytes in a datagram.
	MaxDatagram = 1100
	// MaxEntityBytes limits the worst-case size, in bytes, of all of one entity's channels that are sent in datagrams.
	MaxEntityBytes = 1060
	// MaxPeers is the highest limit on players that a server can be given.
	MaxPeers = 1 << 16
	// MaxPayload is the most bytes in one reliable RPC, reply or write.
	MaxPayload = 1 << 20
	// MaxUnreliable is the most bytes in one unreliable RPC or command.
	MaxUnreliable = 1000
	// MaxTickRate is the most ticks a second.
	MaxTickRate = 1000
)
