package load

import "github.com/netgen-go/netgen/runtime/protocol"

// Report is what the bots saw in one run. Print it for a table, or encode it with encoding/json.
type Report struct {
	// Bots is the number of bots in the run.
	Bots int `json:"bots"`
	// Seconds is how long the run lasted.
	Seconds float64 `json:"seconds"`
	// Playing counts the bots that were playing when the run ended.
	Playing int `json:"playing"`
	// Waiting counts the bots that were waiting for a room, or were reconnecting, when the run ended.
	Waiting int `json:"waiting"`
	// Stuck counts the bots that had not stopped 10 seconds after the run ended, usually because their code hangs.
	Stuck int `json:"stuck"`

	// Joins holds the time from each request until the bot was playing, including any time in the queue.
	Joins Times `json:"joins"`
	// RoundTrips holds each playing bot's moving average of its round trip, sampled four times a second. It is empty
	// unless the game has commands or prediction.
	RoundTrips Times `json:"round_trips"`
	// SnapshotGaps holds the time from each snapshot to the next, as one bot in each room saw it. It shows the stalls
	// that were too short to cost a tick.
	SnapshotGaps Times `json:"snapshot_gaps"`
	// Moves holds the pause in play each time that a bot followed its room to another server.
	Moves Times `json:"moves"`
	// Reconnections holds the pause each time that a bot returned to its seat, from when it noticed that its connection
	// was lost.
	Reconnections Times `json:"reconnections"`

	// Ticks counts the ticks that were due in the rooms while a bot watched. Each room is counted once.
	Ticks int64 `json:"ticks"`
	// MissedTicks counts how many of those ticks the server skipped, judging by how far each room's tick number fell
	// behind the bots' clock. It leaves out the pauses in Moves and Reconnections, and up to a second before each pause
	// or departure.
	MissedTicks int64 `json:"missed_ticks"`

	// Refusals counts the requests that did not lead to play, by code.
	Refusals map[protocol.Code]Outcome `json:"refusals"`
	// Endings counts the times that play ended before the run did, by code. A bot that chose to leave is counted under
	// [protocol.Left].
	Endings map[protocol.Code]Outcome `json:"endings"`
	// Panics counts the visits that ended because the bot's own code panicked.
	Panics Outcome `json:"panics"`
	// Errors counts the other errors that the bots' clients reported to OnError.
	Errors Outcome `json:"errors"`

	// Payload is the game's own traffic for each playing bot. It leaves out the world that a bot is sent on joining.
	Payload Traffic `json:"payload"`
	// Wire is like Payload, but estimates whole IP packets. It is zero if the transport makes no estimate.
	Wire Traffic `json:"wire"`

	// Frames counts the updates that were due, for all the bots together.
	Frames int64 `json:"frames"`
	// LateFrames counts how many of those updates were skipped, because the bots' machine was a whole frame behind.
	LateFrames int64 `json:"late_frames"`
}

// Times sums up some durations, in milliseconds. A percentile may be up to 1% too high.
type Times struct {
	Count int64   `json:"count"`
	P50   float64 `json:"p50_ms"`
	P95   float64 `json:"p95_ms"`
	P99   float64 `json:"p99_ms"`
	Max   float64 `json:"max_ms"`
}

// Traffic is the mean number of bytes in each second of one bot's play.
type Traffic struct {
	// Up is from the bot to the server.
	Up float64 `json:"up_bytes_per_second"`
	// Down is from the server to the bot.
	Down float64 `json:"down_bytes_per_second"`
}

// Outcome counts the errors of one kind.
type Outcome struct {
	Count int `json:"count"`
	// First is the text of the first of those errors. For a panic it includes the stack.
	First string `json:"first,omitzero"`
}

// with returns the outcome with one more error counted.
func (o Outcome) with(err error) Outcome {
	if o.Count == 0 {
		o.First = err.Error()
	}
	o.Count++
	return o
}

func total(outcomes map[protocol.Code]Outcome) (count int) {
	for _, outcome := range outcomes {
		count += outcome.Count
	}
	return count
}
