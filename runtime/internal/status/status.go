// Package status holds the counters of a server and of a client, and the interface by which an inspector reads them.
//
// Several types here have a public twin with the same fields, which is where those fields are documented.
// The public packages convert between the two, so the compiler keeps them alike.
package status

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/fault"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Source is the server or the client that runs a world.
type Source interface {
	// Report returns the present state.
	Report() Report
	// Meter calls the given function once a second with that second's traffic, until stop is called. A server measures
	// what it sends, and a client measures what it receives.
	Meter(each func(Traffic)) (stop func())
}

// ServerSource is the [Source] of a server's world.
type ServerSource interface {
	// VisitPeers visits the connected players' counters, apart from those of the transport, and returns the number of
	// ticks so far. It costs much less than a report.
	VisitPeers(visit func(PeerStats)) (ticks uint64)
}

// Report describes a server or a client. Exactly one of the two pointers is set.
type Report struct {
	// Transports names the transports that are in use.
	Transports []string
	Server     *Server
	Client     *Client
}

// Server describes a server.
type Server struct {
	Totals ServerTotals
	// Peers holds the connected clients, in the order in which they connected.
	Peers []PeerStats
	// Faults counts the fields that were clamped, the values that could not be sent, and the rewinds that were cut
	// short.
	Faults fault.Counts
	// Refusals counts the refused RPCs, commands and writes, by code.
	Refusals map[protocol.Code]uint64
	// Budget is the most bytes that the server sends to one client in a second.
	Budget  int
	Targets Targets
	// IsZone says that the server is one of several that share a world.
	IsZone bool
}

// ServerTotals holds the counters of server.Stats that are totals for the whole server, including clients that have
// left.
type ServerTotals struct {
	Ticks, MissedTicks       uint64
	BytesSent, BytesReceived uint64
	Wire                     protocol.Traffic
	LateCommands, Rollbacks  uint64
	Malformed, Refused       uint64
}

// PeerStats has the same fields as server.PeerStats, which documents them.
type PeerStats struct {
	Peer                     protocol.Peer
	Address                  string
	RoundTrip                time.Duration
	Loss                     float64
	Cushion                  time.Duration
	Rollbacks                uint64
	BytesSent, BytesReceived uint64
	Datagrams, Records       uint64
	SkippedSnapshots         uint64
	Malformed                uint64
	LateCommands             uint64
	Visible, Pending         int
	Unread                   int
	Wire                     protocol.Traffic
	Unpredicted              int
	CorrectionField          string
	CorrectionSize           float64
}

// Targets has the same fields as server.Targets, which documents them.
type Targets struct {
	EntityBytes, GameBytes    uint64
	Snapshots, ReliableEvents uint64
}

// Traffic has the same fields as server.Traffic, which documents them. A client's meter sets only Bytes, Channels, RPCs
// and Fields.
type Traffic struct {
	Bytes                     uint64
	Snapshots, ReliableEvents uint64
	Entities                  map[protocol.ID]uint64
	Channels, RPCs            map[string]uint64
	Fields                    map[string]uint64
	Received                  map[string]uint64
}

// Client describes a client.
type Client struct {
	Stats ClientStats
	// State is the name of the client's state, such as "connecting".
	State string
	// Connected says that the client has the world and is receiving updates.
	Connected bool
	// Err is why the client was disconnected, or nil.
	Err error
}

// ClientStats has the same fields as client.Stats, which documents them.
type ClientStats struct {
	BytesSent, BytesReceived uint64
	Datagrams, Records       uint64
	Late                     uint64
	Malformed                uint64
	Loss                     float64
	RoundTrip, Cushion       time.Duration
	Rollbacks, Replayed      uint64
	Unacknowledged           int
	Delay                    time.Duration
	Refusals                 map[protocol.Code]uint64
	Wire                     protocol.Traffic
	Unpredicted              int
	Corrections              map[string]protocol.Corrections
}

// AddWire adds one connection's counters to a total. It leaves the total's Path alone.
func AddWire(total *protocol.Traffic, one protocol.Traffic) {
	total.BytesSent += one.BytesSent
	total.BytesReceived += one.BytesReceived
	total.Rejected += one.Rejected
}

// IsMeasured reports whether any connection has contributed to a figure. If none has, the figure must not be shown.
func IsMeasured(wire protocol.Traffic) bool { return wire != protocol.Traffic{} }

// SmoothRoundTrip adds a sample to a moving average of round-trip times, and returns the new average. Pass an average
// of zero for the first sample.
func SmoothRoundTrip(average, sample time.Duration) time.Duration {
	if average == 0 {
		return sample
	}
	return average + (sample-average)/8
}
