package roommetrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/netgen-go/netgen/runtime/room"
)

const (
	gauge   = prometheus.GaugeValue
	counter = prometheus.CounterValue
)

// series is one metric family, whose value is read from a T.
type series[T any] struct {
	description *prometheus.Desc
	valueType   prometheus.ValueType
	value       func(T) float64
}

// processState is what one scrape reads from the server.
type processState struct {
	room.Stats
	isHealthy bool
	isReady   bool
}

// describe gives every name a prefix of its own, so that one registry can also hold the collector of package metrics.
func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("netgen_rooms_"+name, help, labels, nil)
}

// processSeries returns the families that have one value for the whole server.
func processSeries() (all []series[processState]) {
	add := func(valueType prometheus.ValueType, name, help string, value func(processState) float64) {
		all = append(all, series[processState]{description: describe(name, help), valueType: valueType, value: value})
	}
	add(gauge, "healthy", "Whether the server is running its rooms.",
		func(p processState) float64 { return oneIf(p.isHealthy) })
	add(gauge, "ready", "Whether the server should be sent new players.",
		func(p processState) float64 { return oneIf(p.isReady) })
	add(gauge, "draining", "Whether the server is draining or stopping.",
		func(p processState) float64 { return oneIf(p.Draining) })
	add(gauge, "isolated", "Whether the server is out of touch with its cluster.",
		func(p processState) float64 { return oneIf(p.Isolated) })
	add(gauge, "processes", "Living servers in the cluster, including this one.",
		func(p processState) float64 { return float64(p.Processes) })
	add(gauge, "workers", "Rooms that can tick at once.",
		func(p processState) float64 { return float64(p.Workers) })
	add(counter, "busy_seconds_total", "Time that the workers have spent in ticks.",
		func(p processState) float64 { return p.Busy.Seconds() })
	add(gauge, "waiting_requests", "Requests that are being answered, including those in the queue.",
		func(p processState) float64 { return float64(p.Waiting) })
	add(gauge, "open_claims", "Players whose data the server holds, or has yet to finish saving.",
		func(p processState) float64 { return float64(p.OpenClaims) })
	add(counter, "saves_total", "Writes of players' data that succeeded.",
		func(p processState) float64 { return float64(p.Saves) })
	add(counter, "failed_saves_total", "Attempts to write players' data that failed.",
		func(p processState) float64 { return float64(p.FailedSaves) })
	return all
}

// kindSeries returns the families that have a value for each kind of room.
func kindSeries() (all []series[room.KindStats]) {
	add := func(valueType prometheus.ValueType, name, help string, value func(room.KindStats) float64) {
		description := describe(name, help, "kind")
		all = append(all, series[room.KindStats]{description: description, valueType: valueType, value: value})
	}
	add(gauge, "open", "Rooms that are starting or running.",
		func(k room.KindStats) float64 { return float64(k.Rooms) })
	add(gauge, "players", "Players in rooms, including those who are away.",
		func(k room.KindStats) float64 { return float64(k.Players) })
	add(gauge, "reserved_seats", "Seats whose players have yet to arrive.",
		func(k room.KindStats) float64 { return float64(k.Reserved) })
	add(gauge, "queued_players", "Players who wait in the queue at this server.",
		func(k room.KindStats) float64 { return float64(k.Queued) })
	add(counter, "created_total", "Rooms that were created here.",
		func(k room.KindStats) float64 { return float64(k.Created) })
	add(counter, "failed_total", "Rooms that panicked, hung or could not start.",
		func(k room.KindStats) float64 { return float64(k.Failed) })
	add(counter, "overruns_total", "Ticks that took longer than the limit.",
		func(k room.KindStats) float64 { return float64(k.Overruns) })
	add(counter, "moved_in_total", "Rooms that came from other servers.",
		func(k room.KindStats) float64 { return float64(k.MovedIn) })
	add(counter, "moved_out_total", "Rooms that went to other servers.",
		func(k room.KindStats) float64 { return float64(k.MovedOut) })
	add(counter, "failed_moves_total", "Attempts to move a room after which the room stayed here.",
		func(k room.KindStats) float64 { return float64(k.FailedMoves) })
	add(counter, "ticks_total", "Ticks that were run.",
		func(k room.KindStats) float64 { return float64(k.Ticks) })
	add(counter, "missed_ticks_total", "Ticks that were skipped because a room was late.",
		func(k room.KindStats) float64 { return float64(k.MissedTicks) })
	add(counter, "sent_bytes_total", "Payload that was sent.",
		func(k room.KindStats) float64 { return float64(k.BytesSent) })
	add(counter, "received_bytes_total", "Payload that was received.",
		func(k room.KindStats) float64 { return float64(k.BytesReceived) })
	return all
}

func oneIf(isTrue bool) float64 {
	if isTrue {
		return 1
	}
	return 0
}
