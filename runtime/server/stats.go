package server

import (
	"maps"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

// Stats is what a server has counted since it started.
type Stats struct {
	// Ticks counts the ticks that have run.
	Ticks uint64
	// MissedTicks counts the ticks that were skipped because Update was called too late.
	MissedTicks uint64
	// BytesSent is the payload to all clients, on the stream and in datagrams.
	BytesSent uint64
	// BytesReceived is the payload from all clients.
	BytesReceived uint64
	// LateCommands adds up [PeerStats.LateCommands] for every client that there has been.
	LateCommands uint64
	// Rollbacks adds up [PeerStats.Rollbacks] for every client that there has been.
	Rollbacks uint64
	// Malformed counts the datagrams and messages that broke the protocol.
	Malformed uint64
	// Refused counts the connections that were turned away before they joined.
	Refused uint64
	// Clamped counts the fields that were out of range and were sent clamped. A field counts again in each snapshot.
	Clamped uint64
	// Unsendable counts the values that could not be sent, and so kept their last good state.
	// A value counts again in each snapshot.
	Unsendable uint64
	// ShortenedRewinds counts the calls of [world.World.Rewind] that could not go as far back as the player lagged.
	ShortenedRewinds uint64
	// Refusals counts the RPCs, commands and writes that were refused, by code.
	Refusals map[protocol.Code]uint64
	// Peers holds the connected clients, in the order in which they connected.
	Peers []PeerStats
	// Wire adds up [PeerStats.Wire] for every connection that there has been, whether or not its client joined.
	// Its Path is empty.
	Wire transport.Traffic
}

// PeerStats is what a server has counted for one client.
type PeerStats struct {
	Peer world.Peer
	// Address is the client's network address.
	Address string
	// RoundTrip is a moving average of the round-trip time. Each sample is a whole number of ticks.
	RoundTrip time.Duration
	// Loss is the share of recent datagrams that did not reach the client, from 0 to 1.
	Loss float64
	// Cushion is how early the client's latest commands came. It is negative if they were late.
	Cushion time.Duration
	// Rollbacks is the client's own count of its wrong predictions, as it last reported.
	Rollbacks uint64
	// BytesSent is the payload to the client.
	BytesSent uint64
	// BytesReceived is the payload from the client.
	BytesReceived uint64
	// Datagrams counts the datagrams to the client.
	Datagrams uint64
	// Records counts the entity updates in those datagrams.
	Records uint64
	// SkippedSnapshots counts the snapshots that were not sent, because the budget was overdrawn or the path congested.
	SkippedSnapshots uint64
	// Malformed counts the client's datagrams that broke the protocol.
	Malformed uint64
	// LateCommands counts the commands that arrived after their tick.
	LateCommands uint64
	// Visible is the number of entities that the client is told of.
	Visible int
	// Pending is how many of those entities have a change that the client has not acknowledged.
	Pending int
	// Unread is the number of bytes for the stream that the client has not acknowledged.
	Unread int
	// Wire estimates the connection's bytes on the network, headers included, and names the path that its datagrams
	// take. It is zero if the connection does not implement [transport.Measured].
	Wire transport.Traffic
	// Unpredicted is how many entities the client interpolates because its predicted state has no room for them.
	// See [ErrTooManyPredicted].
	Unpredicted int
	// CorrectionField names the field that caused the largest correction in the client's last report of its rollbacks.
	// The client chooses this text, so use it only for debugging.
	CorrectionField string
	// CorrectionSize is the size of that correction: see [world.Correction].
	CorrectionSize float64
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	report := s.report()
	stats := Stats{
		Ticks:            report.Totals.Ticks,
		MissedTicks:      report.Totals.MissedTicks,
		BytesSent:        report.Totals.BytesSent,
		BytesReceived:    report.Totals.BytesReceived,
		LateCommands:     report.Totals.LateCommands,
		Rollbacks:        report.Totals.Rollbacks,
		Malformed:        report.Totals.Malformed,
		Refused:          report.Totals.Refused,
		Clamped:          report.Faults.Clamped,
		Unsendable:       report.Faults.Unsendable,
		ShortenedRewinds: report.Faults.ShortenedRewinds,
		Refusals:         report.Refusals,
		Wire:             report.Totals.Wire,
	}
	for _, peer := range report.Peers {
		stats.Peers = append(stats.Peers, PeerStats(peer))
	}
	return stats
}

func (s *Server) report() status.Server {
	report := status.Server{
		Totals:   s.connections.group.Totals,
		Faults:   s.world.Faults.Counts,
		Refusals: maps.Clone(s.world.RPC.Refusals),
		Budget:   s.config.Budget,
		Targets:  status.Targets(s.config.Targets),
		IsZone:   s.world.Zone != nil,
	}
	for _, c := range s.connections.all {
		wire := transport.TrafficOf(c.remote.Transport)
		status.AddWire(&report.Totals.Wire, wire)
		if c.remote.Active() {
			peer := c.sender.Stats()
			peer.Wire = wire
			report.Peers = append(report.Peers, peer)
		}
	}
	return report
}

// statusSource implements [status.Source]. It is a type of its own, to keep these methods out of the public API.
type statusSource struct{ server *Server }

func (s statusSource) Report() status.Report {
	return status.Report{Transports: s.server.connections.listeners.transports, Server: new(s.server.report())}
}

func (s statusSource) Meter(each func(status.Traffic)) (stop func()) {
	return s.server.meters.add(each)
}

func (s statusSource) VisitPeers(visit func(status.PeerStats)) (ticks uint64) {
	for _, c := range s.server.connections.all {
		if c.remote.Active() {
			visit(c.sender.Stats())
		}
	}
	return s.server.connections.group.Totals.Ticks
}
