package protocol

// RPC is how a message or a request is sent, as its directive declares.
type RPC struct {
	Name       string
	ToClients  bool
	Unreliable bool
	Rate       int // calls a second on one connection, or 0 for no limit of its own
	Since      int // the minor version that added it
}
