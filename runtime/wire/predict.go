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

// Miss returns how far a lane's move is from what its trend predicts, zigzagged.
func (s Slope) Miss(move, trend uint32) uint32 {
	return Zigzag(move - uint32(int32(trend)*int32(s)>>slopeShift))
}

// Move is the inverse of [Slope.Miss].
func (s Slope) Move(miss, trend uint32) uint32 {
	return Unzigzag(miss) + uint32(int32(trend)*int32(s)>>slopeShift)
}

// Miss64 is [Slope.Miss] for a wide lane.
func (s Slope) Miss64(move, trend int64) uint64 { return Zigzag64(move - trend*int64(s)>>slopeShift) }

// Move64 is the inverse of [Slope.Miss64].
func (s Slope) Move64(miss uint64, trend int64) int64 {
	return Unzigzag64(miss) + trend*int64(s)>>slopeShift
}

// Turn returns the difference of two angle lanes the short way round.
func Turn(diff uint32, period int32) uint32 {
	d := int32(diff)
	if d >= (period+1)/2 {
		d -= period
	}
	if d < -(period / 2) {
		d += period
	}
	return uint32(d)
}

// Wrap brings a lane that is less than one turn out back into [0, period).
func Wrap(lane uint32, period int32) uint32 {
	q := int32(lane)
	if q >= period {
		q -= period
	}
	return uint32(q + q>>31&period)
}

// Zigzag maps 0, -1, 1, -2 to 0, 1, 2, 3.
func Zigzag(v uint32) uint32 { return v<<1 ^ uint32(int32(v)>>31) }

// Unzigzag is the inverse of [Zigzag].
func Unzigzag(z uint32) uint32 { return z>>1 ^ -(z & 1) }

// Zigzag64 is [Zigzag] for a wide lane.
func Zigzag64(v int64) uint64 { return uint64(v<<1 ^ v>>63) }

// Unzigzag64 is the inverse of [Zigzag64].
func Unzigzag64(z uint64) int64 { return int64(z>>1 ^ -(z & 1)) }

// Split returns the two words that store a wide lane.
func Split(lane int64) (low, high uint32) { return uint32(lane), uint32(lane >> 32) }

// Join is the inverse of [Split].
func Join(low, high uint32) int64 { return int64(low) | int64(high)<<32 }
