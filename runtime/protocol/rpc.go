package protocol

// RPC says how a message or a request is sent. It holds the arguments of the RPC's directive.
type RPC struct {
	// Name is the name of the RPC's Go type.
	Name string
	// ToClients is true if clients handle the RPC, and false if the server does.
	ToClients bool
	// Unreliable is true if the RPC is sent once, in a datagram.
	Unreliable bool
	// Rate is the most calls a second on one connection, or 0 if the RPC has no limit of its own.
	Rate int
	// Relay is true for a command that the server passes on to the other players who predict its entity.
	Relay bool
	// Since is the minor version that added the RPC.
	Since int
}
