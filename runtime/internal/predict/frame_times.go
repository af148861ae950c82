package predict

import "time"

// maxUsualFrame is the longest frame that a client allows for as a matter of course. It covers 10 frames a second, with
// room for jitter. A longer frame is always a hitch.
const maxUsualFrame = 150 * time.Millisecond

// frameTimes remembers how many ticks long the game's last few frames were. The zero frameTimes has seen no frame.
type frameTimes struct {
	lengths [8]float64
	// next is the index in lengths for the next frame.
	next int
}

func (f *frameTimes) add(length float64) {
	f.lengths[f.next] = length
	f.next = (f.next + 1) % len(f.lengths)
}

// usual returns the length of the second longest frame. One long frame is a hitch, but two are a low frame rate.
func (f *frameTimes) usual() float64 {
	var longest, second float64
	for _, length := range f.lengths {
		second = max(second, min(longest, length))
		longest = max(longest, length)
	}
	return second
}
