package wire

// Baseline holds the earlier states that a delta is relative to. The sender and the receiver both have them.
type Baseline struct {
	// New has the lanes of the newest state that both ends have.
	New []uint32
	// Old has the lanes of the state before New. If there is no such state, it is the same slice as New.
	Old []uint32
	// Blobs has the blobs of the newest state.
	Blobs [][]byte
	// Slope scales the change from Old to New into a prediction of the change since New.
	Slope Slope
	// FarSlope is like Slope, for the change from Far to New.
	FarSlope FarSlope
	// Far has the lanes of a state some snapshots before New. Only smooth fields use it. If it is nil, Old stands in.
	Far []uint32
}

// FarLanes returns the lanes of the far baseline.
func (b *Baseline) FarLanes() []uint32 {
	if b.Far == nil {
		return b.Old
	}
	return b.Far
}

// FarSlope is a [Slope] with more precision, in which 65,536 stands for 1.
type FarSlope int32

const farSlopeShift = 16

// FarSlopeOf returns the slope for baselines taken at two distinct times.
func FarSlopeOf(far, newer, now uint64) FarSlope {
	return FarSlope(uint32(now-newer) << farSlopeShift / uint32(newer-far))
}

// of returns the predicted change in a lane, rounded to the nearest whole number.
func (s FarSlope) of(trend int64) int64 {
	return (trend*int64(s) + 1<<(farSlopeShift-1)) >> farSlopeShift
}

// Slope is the time from the newer baseline to now, divided by the time between the two baselines. It is a
// fixed-point number in which 256 stands for 1.
type Slope int32

const slopeShift = 8

// SlopeOf returns the slope for baselines taken at two distinct times.
func SlopeOf(older, newer, now uint64) Slope {
	return Slope(uint32(now-newer) << slopeShift / uint32(newer-older))
}

// Of returns the predicted change in a lane. trend is the lane's change between the two baselines.
func (s Slope) Of(trend uint32) uint32 { return uint32(int32(trend) * int32(s) >> slopeShift) }

// Of64 is [Slope.Of] for a 64-bit lane.
func (s Slope) Of64(trend int64) int64 { return trend * int64(s) >> slopeShift }

// Turn reduces the difference of two quantised angles to the shorter way round. period is the number of steps in
// a full circle.
func Turn(diff uint32, period int32) uint32 { return Wrap(diff, -(period / 2), period) }

// Wrap brings an angle lane into [lo, lo+period). The lane must be less than one turn outside that range.
func Wrap(lane uint32, lo, period int32) uint32 {
	if above := lane - uint32(lo); above >= uint32(period) {
		// An angle seldom crosses the end of its range, so a branch is cheaper than a division.
		if int32(above) < 0 {
			return lane + uint32(period)
		}
		return lane - uint32(period)
	}
	return lane
}

// Split returns the two 32-bit words that store a 64-bit lane.
func Split(lane int64) (low, high uint32) { return uint32(lane), uint32(lane >> 32) }

// Join is the inverse of [Split].
func Join(low, high uint32) int64 { return int64(low) | int64(high)<<32 }
