package predict

import (
	"fmt"
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
)

const (
	// rateWindow is the least time over which the server's tick rate is measured.
	rateWindow = 2 * time.Second
	// rateWindowSnapshots is the least number of snapshots over which it is measured.
	rateWindowSnapshots = 20
	// rateTolerance is how far the measured rate may be from the declared one, as a share of the declared one.
	rateTolerance = 0.12
	// strikesToReport is how many measurements in a row must find about the same wrong rate before it is reported.
	strikesToReport = 3
)

// RateCheck notices a server that does not tick at its declared rate, because nothing can then be drawn smoothly.
type RateCheck struct {
	// firstTick is the server's tick at the start of the current window.
	firstTick float64
	// startedAt is the local time at the start of the current window.
	startedAt float64
	// ratio is the measured rate divided by the declared rate, for the last window.
	ratio float64
	// strikes counts the measurements in a row that found about the same wrong rate.
	strikes int
}

// Add takes the tick of a new snapshot and the local time. It returns an error once, when it finds the rate wrong.
func (r *RateCheck) Add(tick protocol.Tick, local float64, clock *timeline.Clock) error {
	if r.firstTick == 0 {
		r.startWindow(tick, local)
	}
	rate := float64(clock.TickRate)
	window := max(rateWindow.Seconds()*rate, rateWindowSnapshots*float64(clock.SnapshotTicks))
	if local-r.startedAt < window || r.strikes == strikesToReport {
		return nil
	}

	ratio := (float64(tick) - r.firstTick) / (local - r.startedAt)
	switch {
	case math.Abs(ratio-1) < rateTolerance:
		r.strikes = 0
	case math.Abs(ratio-r.ratio) > rateTolerance/3:
		// A change in the network's delay also moves the ratio, but not by the same amount in each window.
		r.strikes = 1
	default:
		r.strikes++
	}
	r.ratio = ratio
	r.startWindow(tick, local)
	if r.strikes < strikesToReport {
		return nil
	}
	return fmt.Errorf("the server ticks %.0f times a second, and its TickRate is %d: "+
		"it is overloaded, or its loop calls Tick at another rate", ratio*rate, clock.TickRate)
}

func (r *RateCheck) startWindow(tick protocol.Tick, local float64) {
	r.firstTick = float64(tick)
	r.startedAt = local
}
