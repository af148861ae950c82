package server_test

import (
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
)

func TestUpdateReturnsTheNextTickByTheCallersClock(t *testing.T) {
	pair := NewClockPair(t)
	now := pair.ServerTime.Add(-time.Hour)
	if wait := pair.Server.Update(now).Sub(now); wait <= 0 || wait > time.Second/60 {
		t.Errorf("after the clock is set back, the next tick is in %v", wait)
	}
}
