package transport

import "slices"

// Tier is how far a transport is supported.
type Tier string

// The tiers.
const (
	Supported    Tier = "supported"
	Experimental Tier = "experimental" // it works, but may change or be slower than it should
	Internal     Tier = "internal"     // for tests and for one process, never for players
	Undeclared   Tier = "undeclared"   // netgen knows nothing of it
)

// Support is what netgen says of one transport.
type Support struct {
	Name string
	Tier Tier
	Note string
}

// SupportTable declares every transport's tier. The manual and the server's warning both read it.
func SupportTable() []Support {
	return []Support{
		{"quic", Supported, "Native clients, on one UDP port."},
		{"webtransport", Experimental, "Browsers, on the QUIC port. Its standard is still a draft, and it is tested in Chromium only."},
		{"websocket", Experimental, "Browsers where WebTransport fails. One lost packet holds up all that follow."},
		{"memory", Internal, "A server and clients in one process."},
		{"nettest", Internal, "A simulated network in virtual time."},
	}
}

// Named is a [Listener] that says which transports it serves.
type Named interface{ Transports() []string }

// SupportOf returns what is declared of each transport that a listener serves.
func SupportOf(l Listener) []Support {
	names := []string{"unnamed"}
	if named, ok := l.(Named); ok {
		names = named.Transports()
	}
	var found []Support
	for _, name := range names {
		support := Support{name, Undeclared, "netgen makes no promise about it."}
		if at := slices.IndexFunc(SupportTable(), func(s Support) bool { return s.Name == name }); at >= 0 {
			support = SupportTable()[at]
		}
		found = append(found, support)
	}
	return found
}
