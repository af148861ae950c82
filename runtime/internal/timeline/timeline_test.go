package timeline

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
)

func TestTicksRoundsUpAndDoesNotOverflow(t *testing.T) {
	clock := Clock{TickRate: 60}
	cases := map[time.Duration]protocol.Tick{
		0:                          0,
		time.Nanosecond:            1,
		time.Second:                60,
		time.Second + 1:            61,
		100 * 365 * 24 * time.Hour: 100 * 365 * 24 * 3600 * 60,
	}
	for d, want := range cases {
		if got := clock.Ticks(d); got != want {
			t.Errorf("%v is %d ticks, want %d", d, got, want)
		}
	}
}
