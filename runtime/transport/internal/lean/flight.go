package lean

import "time"

const (
	// maxInFlight is the most packets that are remembered while they wait for feedback.
	maxInFlight = 1024
	// maxUnanswered is the most packets that are sent without any of them being acknowledged. SRTP deduces a packet's
	// number from its low 16 bits, which works only if the receiver has missed fewer than 32,768 in a row.
	maxUnanswered = 1 << 14
)

// flight holds the packets that have been sent, and about which no feedback has come.
type flight struct {
	// sent is the number of the last packet that was sent.
	sent int64
	// acked is the highest packet number that the other end has reported.
	acked int64
	// lost is the other end's last count of lost packets.
	lost uint8

	// packets lists the packets in flight, and ends with the one numbered sent.
	packets []sentPacket
	// bytes is the sum of the sizes in packets.
	bytes int
	// awaited counts the elements of packets that the other end must acknowledge.
	awaited int
}

// sentPacket is one packet in flight.
type sentPacket struct {
	at time.Duration
	// awaitedSize is the packet's size if the other end must acknowledge it, and 0 otherwise.
	awaitedSize int
}

// report is what one piece of feedback has revealed.
type report struct {
	// newest is the highest packet number that has arrived.
	newest int64
	// bytes is the size of the packets that have left the flight, whether they arrived or not.
	bytes int
	// bytesBefore is how many bytes were in flight before that.
	bytesBefore int
	// hasLoss is true if more packets have been lost since the previous report.
	hasLoss bool
	// roundTrip is the time that the newest packet and the feedback spent on the network, or 0 if that is unknown.
	roundTrip time.Duration
}

// add records a packet that is being sent, and returns its number.
func (f *flight) add(packet sentPacket) int64 {
	if len(f.packets) == maxInFlight {
		f.removeOldest(1)
	}
	f.packets = append(f.packets, packet)
	f.bytes += packet.awaitedSize
	if packet.awaitedSize > 0 {
		f.awaited++
	}
	f.sent++
	return f.sent
}

func (f *flight) removeOldest(count int) {
	for _, packet := range f.packets[:count] {
		f.bytes -= packet.awaitedSize
		if packet.awaitedSize > 0 {
			f.awaited--
		}
	}
	kept := copy(f.packets, f.packets[count:])
	f.packets = f.packets[:kept]
}

// acknowledge applies feedback that arrived at the given time. It reports false if the feedback has no news, or names
// a packet that was never sent.
func (f *flight) acknowledge(fb feedback, at time.Duration) (report, bool) {
	stillInFlight := int(uint16(f.sent) - fb.newest)
	r := report{newest: f.sent - int64(stillInFlight), bytesBefore: f.bytes, hasLoss: fb.lost != f.lost}
	if r.newest <= f.acked {
		return report{}, false
	}
	f.acked = r.newest
	f.lost = fb.lost

	if settled := len(f.packets) - stillInFlight; settled > 0 {
		if fb.delayMillis != unknownDelay {
			heldByPeer := time.Duration(fb.delayMillis) * time.Millisecond
			r.roundTrip = max(at-f.packets[settled-1].at-heldByPeer, time.Microsecond)
		}
		f.removeOldest(settled)
	}
	r.bytes = r.bytesBefore - f.bytes
	return r, true
}
