package inspect

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// pageState is the body of state.json, which holds everything that the page draws. Peer and entity IDs are encoded as
// strings, because JavaScript's numbers would round them.
type pageState struct {
	// Role says what this process is, such as "host" or "client, connected".
	Role string `json:"role"`
	// Protocol names the game's packages and their versions.
	Protocol   string              `json:"protocol"`
	Tick       world.Tick          `json:"tick"`
	TickRate   int                 `json:"tickRate"`
	Transports []transport.Support `json:"transports"`
	// Budgets is nil on a client.
	Budgets  *budgets  `json:"budgets"`
	Peers    []peer    `json:"peers"`
	Channels []channel `json:"channels"`
	// Refusals counts the refused RPCs, commands and writes, by result code.
	Refusals map[protocol.Code]uint64 `json:"refusals"`
	// Faults holds the error counters, keyed by the label that the page shows.
	Faults map[string]uint64 `json:"faults"`
	// Seconds holds the recent traffic, with one sample for each second, oldest first.
	Seconds []trafficSample `json:"seconds"`
	// Corrections says why a client rolls back, with the worst field first. It is empty on a server.
	Corrections []fieldCorrections `json:"corrections,omitempty"`
}

// budgets holds a server's limits. Each field limits the [trafficSample] field of the same name, and is zero if there
// is no limit.
type budgets struct {
	Bytes       uint64 `json:"bytes"`
	ClientBytes int    `json:"clientBytes"`
	EntityBytes uint64 `json:"entityBytes"`
	Snapshots   uint64 `json:"snapshots"`
	Events      uint64 `json:"events"`
}

// peer is one row of the page's table of peers.
type peer struct {
	ID   world.Peer `json:"id,string"`
	Name string     `json:"name"`
	// Where is the peer's network address, or a phrase such as "this machine".
	Where string `json:"where"`
	// Link is nil if this process has no measurements of the peer's connection.
	Link *linkStats `json:"link"`
}

// linkStats describes the connection between one client and the server.
type linkStats struct {
	// RoundTrip is the smoothed round-trip time, in milliseconds.
	RoundTrip float64 `json:"roundTrip"`
	// Loss is the fraction of recent datagrams that did not reach the client.
	Loss float64 `json:"loss"`
	// Rollbacks counts the client's wrong predictions.
	Rollbacks uint64 `json:"rollbacks"`
	// Cushion is how early the client's commands reach the server, in milliseconds.
	Cushion float64 `json:"cushion"`
	// Down is the total payload, in bytes, from the server to the client.
	Down uint64 `json:"down"`
	// Up is the total payload, in bytes, from the client to the server.
	Up uint64 `json:"up"`
	// Wire is nil if the connection does not measure its traffic.
	Wire *wireStats `json:"wire"`
	// Unpredicted is how many entities the client interpolates because the server has no room for their exact state.
	Unpredicted int `json:"unpredicted,omitempty"`
	// Correction is nil on a client, and on a server until the client reports a correction.
	Correction *reportedCorrection `json:"correction,omitempty"`
}

// wireStats estimates what a connection has cost on the network.
type wireStats struct {
	// Path names the path that datagrams take, such as "srtp" or "quic".
	Path string `json:"path"`
	// Down is the total size of the IP packets from the server to the client.
	Down uint64 `json:"down"`
	// Up is the total size of the IP packets from the client to the server.
	Up uint64 `json:"up"`
}

// wireOnServer describes the server's end of a connection. It returns nil if the connection is not measured.
func wireOnServer(wire transport.Traffic) *wireStats {
	if !status.IsMeasured(wire) {
		return nil
	}
	return &wireStats{Path: wire.Path, Down: wire.BytesSent, Up: wire.BytesReceived}
}

// wireOnClient is like [wireOnServer], for the client's end.
func wireOnClient(wire transport.Traffic) *wireStats {
	wire.BytesSent, wire.BytesReceived = wire.BytesReceived, wire.BytesSent
	return wireOnServer(wire)
}

// addRejected adds the count of rejected packets to the faults, if any connection keeps such a count.
func (s *pageState) addRejected(wire transport.Traffic) {
	if status.IsMeasured(wire) {
		s.Faults["rejected packets"] = wire.Rejected
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// stateOf collects everything but the traffic samples. It must run on the world's goroutine.
func stateOf(w hooks.World, query valuesQuery) pageState {
	clock := w.Clock()
	report := w.Status()
	s := pageState{
		Protocol: message.Describe(message.OffersOf(w.Packages())),
		Tick:     clock.Tick,
		TickRate: clock.TickRate,
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(report.Transports))) {
		s.Transports = append(s.Transports, transport.SupportOf(name))
	}
	for _, ch := range w.Channels() {
		s.Channels = append(s.Channels, channelOf(w, ch, query))
	}
	if report.Server != nil {
		s.Role = roleOfServer(w, report)
		s.addServer(w, report.Server)
	} else {
		s.addClient(w, report.Client)
	}
	return s
}

// addPeers adds a row for every player in the world. connected holds the partly filled rows of the players whose
// connections are known. For any other remote player, the row shows the text whereIfUnconnected in place of an address.
func (s *pageState) addPeers(w hooks.World, connected map[world.Peer]peer, whereIfUnconnected string) {
	for _, id := range w.Peers() {
		p, isConnected := connected[id]
		p.ID = id
		p.Name = message.Printable(w.Name(id))
		if id == w.Public().Local() {
			p.Where = "this machine"
		} else if !isConnected {
			p.Where = whereIfUnconnected
		}
		s.Peers = append(s.Peers, p)
	}
}

func roleOfServer(w hooks.World, report status.Report) string {
	switch {
	case report.Server.IsZone:
		return "zone server"
	case w.Public().Local() == world.Server:
		return "dedicated server"
	case report.Transports == nil:
		return "single player"
	default:
		return "host"
	}
}

func (s *pageState) addServer(w hooks.World, stats *status.Server) {
	targets := stats.Targets
	s.Budgets = &budgets{
		Bytes:       targets.GameBytes,
		ClientBytes: stats.Budget,
		EntityBytes: targets.EntityBytes,
		Snapshots:   targets.Snapshots,
		Events:      targets.ReliableEvents,
	}
	s.Refusals = stats.Refusals
	s.Faults = map[string]uint64{
		"missed ticks":        stats.Totals.MissedTicks,
		"malformed packets":   stats.Totals.Malformed,
		"refused connections": stats.Totals.Refused,
		"clamped fields":      stats.Faults.Clamped,
		"unsendable values":   stats.Faults.Unsendable,
		"shortened rewinds":   stats.Faults.ShortenedRewinds,
	}
	s.addRejected(stats.Totals.Wire)

	connected := map[world.Peer]peer{}
	for _, p := range stats.Peers {
		connected[p.Peer] = peer{
			Where: p.Address,
			Link: &linkStats{
				RoundTrip:   milliseconds(p.RoundTrip),
				Loss:        p.Loss,
				Rollbacks:   p.Rollbacks,
				Cushion:     milliseconds(p.Cushion),
				Down:        p.BytesSent,
				Up:          p.BytesReceived,
				Wire:        wireOnServer(p.Wire),
				Unpredicted: p.Unpredicted,
				Correction:  correctionReportedBy(p),
			},
		}
	}
	s.addPeers(w, connected, "not connected")
}

func (s *pageState) addClient(w hooks.World, c *status.Client) {
	stats := c.Stats
	s.Role = "client, " + c.State
	if c.Err != nil {
		s.Role += ": " + c.Err.Error()
	}
	s.Refusals = stats.Refusals
	s.Faults = map[string]uint64{"late datagrams": stats.Late, "malformed packets": stats.Malformed}
	s.addRejected(stats.Wire)
	s.Corrections = rankCorrections(stats.Corrections)

	own := &linkStats{
		RoundTrip:   milliseconds(stats.RoundTrip),
		Loss:        stats.Loss,
		Rollbacks:   stats.Rollbacks,
		Cushion:     milliseconds(stats.Cushion),
		Down:        stats.BytesReceived,
		Up:          stats.BytesSent,
		Wire:        wireOnClient(stats.Wire),
		Unpredicted: stats.Unpredicted,
	}
	s.addPeers(w, map[world.Peer]peer{w.Public().Local(): {Link: own}}, "")
}
