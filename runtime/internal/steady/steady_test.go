package steady

import (
	"testing"
	"time"
)

func TestAStepBackCountsAsNoTime(t *testing.T) {
	var clock Clock
	start := time.Unix(1e9, 0)
	steps := []struct{ caller, steady time.Duration }{
		{0, 0},
		{time.Second, time.Second},
		{-time.Hour, time.Second},
		{-time.Hour + time.Second, 2 * time.Second},
		{-2 * time.Hour, 2 * time.Second},
		{0, 2*time.Hour + 2*time.Second},
	}
	for _, step := range steps {
		now := start.Add(step.caller)
		got := clock.Read(now)
		if got.Sub(start) != step.steady {
			t.Errorf("at %v the steady time is %v, want %v", step.caller, got.Sub(start), step.steady)
		}
		if back := clock.ToCaller(got); !back.Equal(now) {
			t.Errorf("at %v ToCaller gives %v", step.caller, back.Sub(start))
		}
	}
}
