package main

import (
	"math"
	"slices"
	"time"

	"github.com/netgen-go/netgen/examples/football/game"
)

// figures is what a simulation prints. Each figure covers all four clients, and leaves out the warm-up.
type figures struct {
	// BallPredicted is the share of the clients' ticks on which the ball was predicted. Replays do not count.
	BallPredicted float64 `json:"ball_predicted"`
	// CarsPredicted is the share of the clients' ticks on which all four cars were predicted.
	CarsPredicted float64 `json:"cars_predicted"`
	// Touches is what the server added to [game.Match.Touches].
	Touches int `json:"touches"`
	// Goals is the number of goals that the two teams scored.
	Goals int `json:"goals"`
	// Rollbacks is the sum of the clients' rollbacks.
	Rollbacks uint64 `json:"rollbacks"`
	// OwnCorrections is the number of rollbacks that moved the present position of the client's own car.
	OwnCorrections int `json:"own_corrections"`
	// OwnCorrectionP95 is the 95th percentile of how far those rollbacks moved the car, in metres. A rollback that
	// left the car where it was does not count as a zero.
	OwnCorrectionP95 float64 `json:"own_correction_p95"`
	// DrawnJumpP99 is the 99th percentile of [drawnJump] over every body in every frame, in metres. The only frame
	// that is left out is the one that shows the teleport of a kick-off.
	DrawnJumpP99 float64 `json:"drawn_jump_p99"`
	// Down is the payload that a client receives each second, as a mean over the clients.
	Down float64 `json:"down_bytes_per_s"`
}

// totals holds the counts that run from the start of a simulation.
type totals struct {
	touches   int
	goals     int
	rollbacks uint64
	bytesDown uint64
}

// newFigures sums up a period of play, from its samples and from the totals before and after the period.
func newFigures(s *samples, before, after totals, period time.Duration) figures {
	ticks := float64(max(s.ticks, 1))
	return figures{
		BallPredicted:    float64(s.ballPredicted) / ticks,
		CarsPredicted:    float64(s.carsPredicted) / ticks,
		Touches:          after.touches - before.touches,
		Goals:            after.goals - before.goals,
		Rollbacks:        after.rollbacks - before.rollbacks,
		OwnCorrections:   len(s.ownCorrections),
		OwnCorrectionP95: percentile(s.ownCorrections, 95),
		DrawnJumpP99:     percentile(s.drawnJumps, 99),
		Down:             math.Round(float64(after.bytesDown-before.bytesDown) / game.Seats / period.Seconds()),
	}
}

// percentile returns the smallest distance that at least the given percentage of the distances do not exceed, rounded
// to a tenth of a millimetre. It returns 0 if there are no distances.
func percentile(distances []float64, percent int) float64 {
	if len(distances) == 0 {
		return 0
	}
	rank := (len(distances)*percent + 99) / 100
	return math.Round(slices.Sorted(slices.Values(distances))[rank-1]*1e4) / 1e4
}
