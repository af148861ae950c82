package transport

// Tier says how well a transport is supported.
type Tier string

const (
	// Supported is the tier of a transport that is ready for players.
	Supported Tier = "supported"
	// Experimental is the tier of a transport that works, but may change or be slower than it should be.
	Experimental Tier = "experimental"
	// Internal is the tier of a transport for tests or for use within one process, and never for remote players.
	Internal Tier = "internal"
	// Undeclared is the tier of a transport that is not in [SupportTable], such as one that a game implements.
	Undeclared Tier = "undeclared"
)

// Support describes how well one transport is supported.
type Support struct {
	// Name is the transport's name, as [Named] reports it.
	Name string
	Tier Tier
	// Note tells a person what the transport is for, and what its limits are.
	Note string
}

// SupportTable lists netgen's transports with their tiers. The table in the manual and the server's warning about a
// transport's tier both come from this list.
func SupportTable() []Support {
	return []Support{
		{Name: "quic", Tier: Supported, Note: "Native clients, on one UDP port."},
		{
			Name: "webtransport",
			Tier: Experimental,
			Note: "Browsers, on the QUIC port. Its standard is still a draft, " +
				"and it is tested in Chromium and Firefox only.",
		},
		{
			Name: "websocket",
			Tier: Experimental,
			Note: "C#, and browsers where WebTransport fails. Off the lean path, a lost packet delays all later ones.",
		},
		{Name: "memory", Tier: Internal, Note: "A server and clients in one process."},
		{Name: "recording", Tier: Internal, Note: "A file that is being played back."},
		{Name: "nettest", Tier: Internal, Note: "A simulated network in virtual time."},
	}
}

// Named is implemented by a [Listener] or a [Dialer] that can list the transports that it uses.
type Named interface{ Transports() []string }

// NamesOf returns the transports of a listener or a dialer. Pass nil for one that does not implement [Named], and the
// result is the single name "unnamed".
func NamesOf(n Named) []string {
	if n == nil {
		return []string{"unnamed"}
	}
	return n.Transports()
}

// SupportOf returns a transport's entry in [SupportTable], or an [Undeclared] entry if the name is not there.
func SupportOf(name string) Support {
	for _, s := range SupportTable() {
		if s.Name == name {
			return s
		}
	}
	return Support{Name: name, Tier: Undeclared, Note: "netgen makes no promise about it."}
}
