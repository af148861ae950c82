package rpc

import (
	"testing"
	"time"
)

// allowed returns how many calls of one bunch pass a rate of five a second.
// The first call came on its own, and the others are bunched with it.
func allowed(limit *rateLimit, now, heldUp time.Duration, calls int) int {
	passed := 0
	for i := range calls {
		if limit.allow(now, Arrival{HeldUp: heldUp, Bunched: i > 0}, 5) {
			passed++
		}
	}
	return passed
}

func TestAStreamThatWasBehindBeforeASilenceCatchesUp(t *testing.T) {
	var limit rateLimit
	passed := allowed(&limit, 60*time.Second, 0, 10) + allowed(&limit, 61*time.Second, 5*time.Second, 50)
	if passed != 60 {
		t.Errorf("%d of 60 calls passed", passed)
	}
}

func TestASilenceAloneEarnsOnlyItsOwnLength(t *testing.T) {
	var limit rateLimit
	if passed := allowed(&limit, 60*time.Second, 2*time.Second, 50); passed != 15 {
		t.Errorf("%d calls passed, want two seconds' worth and the burst", passed)
	}
}
