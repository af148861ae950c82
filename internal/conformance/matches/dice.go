package main

import (
	"math/rand/v2"
	"time"
)

// dice makes a match's random choices.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// number returns a number that suits any field of the game.
func (d dice) number() int32 { return int32(d.IntN(800) - 400) }

// between returns a duration. It is exact to the nanosecond, so that no update comes just when a tick is due, where the
// rounding of another language's clock would decide which of the two comes first.
func (d dice) between(least, most time.Duration) time.Duration {
	return least + time.Duration(d.Int64N(int64(most-least)))
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
