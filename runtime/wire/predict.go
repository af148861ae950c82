package wire

// Baseline is what both ends know of a value when it is sent again.
type Baseline struct {
	New, Old []uint32 // the lanes of the two newest common states; the same slice if there is one
	Blobs    [][]byte // of the newest
	Slope    Slope
}

// Slope is the time from the newer baseline to now, over the time between the
// two baselines, in 256ths.
type Slope int32

const slopeShift = 8

// SlopeOf returns the slope for baselines taken at two distinct times.
func SlopeOf(older, newer, now uint64) Slope {
	return Slope(uint32(now-newer) << slopeShift / uint32(newer-older))
}

// Of returns the move that a lane's trend predicts.
func (s Slope) Of(trend uint32) uint32 { return uint32(int32(trend) * int32(s) >> slopeShift) }

// Of64 is [Slope.Of] for a wide lane.
func (s Slope) Of64(trend int64) int64 { return trend * int64(s) >> slopeShift }

// Turn returns the difference of two angle lanes the short way round.
func Turn(diff uint32, period int32) uint32 { return Wrap(diff, -(period / 2), period) }

// Wrap brings a lane that is less than one turn out back into [lo, lo+period).
func Wrap(lane uint32, lo, period int32) uint32 {
	if above := lane - uint32(lo); above >= uint32(period) {
		// Rare, since a lane's ends are where its angle wraps: a branch beats arithmetic.
		if int32(above) < 0 {
			return lane + uint32(period)
		}
		return lane - uint32(period)
	}
	return lane
}

// Split returns the two words that store a wide lane.
func Split(lane int64) (low, high uint32) { return uint32(lane), uint32(lane >> 32) }

// Join is the inverse of [Split].
func Join(low, high uint32) int64 { return int64(low) | int64(high)<<32 }
