package metrics

import "github.com/prometheus/client_golang/prometheus"

// series identifies one metric family. [descriptions] gives the name and meaning of each family.
type series int

const (
	up series = iota
	players
	entities
	refusals
	sentBytes
	receivedBytes
	wireSentBytes
	wireReceivedBytes
	rejectedPackets
	pathConnections
	malformed
	rollbacks
	corrections
	unpredicted
	ticks
	missedTicks
	lateCommands
	shortenedRewinds
	refusedConnections
	clampedFields
	unsendableValues
	connections
	roundTrip
	loss
	cushion
)

// descriptions returns the Prometheus description of every metric family, indexed by [series].
func descriptions() []*prometheus.Desc {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("netgen_"+name, help, labels, nil)
	}
	return []*prometheus.Desc{
		up:                describe("up", "Whether the world's goroutine answered."),
		players:           describe("players", "Players in the game."),
		entities:          describe("entities", "Entities that have a channel or take a command.", "channel"),
		refusals:          describe("refusals_total", "RPCs, commands and writes that were refused.", "code"),
		sentBytes:         describe("sent_bytes_total", "Payload that was sent."),
		receivedBytes:     describe("received_bytes_total", "Payload that was received."),
		wireSentBytes:     describe("wire_sent_bytes_total", "Estimated size of the IP packets that were sent."),
		wireReceivedBytes: describe("wire_received_bytes_total", "Estimated size of the IP packets that came."),
		rejectedPackets:   describe("rejected_packets_total", "Packets that were forged, replayed or truncated."),
		pathConnections:   describe("path_connections", "Connections whose datagrams take a path.", "path"),
		malformed:         describe("malformed_total", "Datagrams and messages that broke the protocol."),
		rollbacks:         describe("rollbacks_total", "Predictions that were wrong, as clients count them."),
		corrections:       describe("corrections_total", "A client's corrections, by what caused them.", "field"),
		unpredicted:       describe("unpredicted_entities", "Entities that clients have no room to predict."),
		ticks:             describe("ticks_total", "Ticks that were run."),
		missedTicks:       describe("missed_ticks_total", "Ticks that were skipped because the server was late."),
		lateCommands:      describe("late_commands_total", "Commands that came after their tick."),
		shortenedRewinds:  describe("shortened_rewinds_total", "Rewinds that MaxRewind cut short."),
		refusedConnections: describe(
			"refused_connections_total",
			"Connections that were turned away before they joined.",
		),
		clampedFields:    describe("clamped_fields_total", "Fields that were out of range at a snapshot."),
		unsendableValues: describe("unsendable_values_total", "Values that could not travel at a snapshot."),
		connections:      describe("connections", "Clients that are connected."),
		roundTrip:        describe("round_trip_seconds", "Smoothed round trips, over the connections.", "of"),
		loss: describe(
			"loss_ratio",
			"The share of recent datagrams that did not reach a client, over the connections.",
			"of",
		),
		cushion: describe(
			"command_cushion_seconds",
			"How early commands reach the server, over the connections.",
			"of",
		),
	}
}
