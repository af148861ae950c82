package client

import (
	"time"

	"github.com/netgen-go/netgen/runtime/internal/meter"
	"github.com/netgen-go/netgen/runtime/internal/status"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
)

// Stats is what a client has counted since it last connected.
type Stats struct {
	// BytesSent counts the payload bytes sent to the server, on the stream and in datagrams.
	BytesSent uint64
	// BytesReceived counts the payload bytes received from the server.
	BytesReceived uint64
	// Datagrams counts the server's datagrams that were applied.
	Datagrams uint64
	// Records counts the entity updates in those datagrams.
	Records uint64
	// Late counts the datagrams that were duplicates, or too old to use.
	Late uint64
	// Malformed counts the datagrams that broke the protocol.
	Malformed uint64
	// Loss is the share of recent datagrams that did not arrive, from 0 to 1.
	Loss float64
	// RoundTrip is a moving average of the round-trip time. It is 0 unless the game has commands or prediction.
	RoundTrip time.Duration
	// Cushion is how long the client's commands arrive before the server needs them. It is 0 unless the game has
	// commands or prediction.
	Cushion time.Duration
	// Rollbacks counts the snapshots that showed a prediction to be wrong.
	Rollbacks uint64
	// Replayed counts the ticks that were simulated again after a wrong prediction.
	Replayed uint64
	// Unacknowledged is how many ticks the client has run past the newest tick that it has received from the server.
	Unacknowledged int
	// Delay is how far in the past other entities are being drawn.
	Delay time.Duration
	// Refusals counts the RPCs that this client refused or could not send, by code.
	// Unlike the other counts, it covers every connection that the client has had.
	Refusals map[protocol.Code]uint64
	// Wire estimates the bytes on the network, headers included. It is zero if the connection does not implement
	// [transport.Measured]. In a world of zones, it adds up the connections to all the zones. Its Path is that of the
	// oldest open connection, and is empty if there is none.
	Wire transport.Traffic
	// Unpredicted is how many entities the client interpolates because the server had no room for their exact state.
	Unpredicted int
	// Corrections sums up the corrections so far, by the field that caused them: see [world.Correction].
	Corrections map[string]protocol.Corrections
}

// Stats returns the counts so far.
func (c *Client) Stats() Stats { return Stats(c.session.Stats()) }

// statusSource implements [status.Source]. It is a type of its own, to keep these methods out of the public API.
type statusSource struct{ client *Client }

func (s statusSource) Report() status.Report {
	c := s.client
	return status.Report{
		Transports: c.session.Transports,
		Client: &status.Client{
			Stats:     c.session.Stats(),
			State:     c.State().String(),
			Connected: c.State() == Connected,
			Err:       c.Err(),
		},
	}
}

func (s statusSource) Meter(each func(status.Traffic)) (stop func()) {
	return meter.StartClient(s.client.world, each).Stop
}
