package load

import (
	"testing"
	"time"
)

func TestPercentilesAreWithinOnePercent(t *testing.T) {
	var h histogram
	if h.times() != (Times{}) {
		t.Errorf("an empty histogram gives %+v", h.times())
	}
	for i := 1; i <= 1000; i++ {
		h.add(time.Duration(i) * time.Millisecond)
	}
	times := h.times()
	for want, got := range map[float64]float64{500: times.P50, 950: times.P95, 990: times.P99, 1000: times.Max} {
		if got < want || got > want*1.01 {
			t.Errorf("got %v ms, want %v ms", got, want)
		}
	}

	var extremes histogram
	extremes.add(0)
	extremes.add(MaxDuration)
	if extremes.percentile(50) > time.Microsecond || extremes.percentile(99) != MaxDuration {
		t.Errorf("the extremes give %+v", extremes.times())
	}
}
