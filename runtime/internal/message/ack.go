package message

import (
	"math/bits"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/wire"
)

const (
	// AckWindow is how many datagrams one acknowledgement covers.
	AckWindow = 64
	// DatagramLogSize is how many of the server's datagrams each end remembers.
	DatagramLogSize = 1024
	// MaxSnapshot is the highest number of a snapshot or a datagram. It keeps sums of such numbers from overflowing.
	MaxSnapshot = 1 << 52
)

// A number that both ends nearly agree on travels as only its low bits.
const (
	// seqBits is how many bits are sent of the number of one of the server's datagrams.
	seqBits = 16
	// readBits is how many bits are sent of a position in the stream.
	readBits = 24
	// counterBits is how many bits a client sends of its tick, and of its count of datagrams with frames.
	counterBits = 16

	// MaxUnacked is how many datagrams a server may send beyond the last acknowledged datagram. With more, the low bits
	// that are sent of a datagram's number would not identify the datagram.
	MaxUnacked = 1 << (seqBits - 1)
	// MaxUnread is how many bytes a server may send beyond what the client has read. The limit ensures that the low
	// bits that are sent of a position in the stream identify that position.
	MaxUnread = 1 << (readBits - 4)
)

// expand returns the highest number that has these low bits and is at most ceiling. It reports false if there is none.
func expand(low uint64, width uint, ceiling uint64) (uint64, bool) {
	behind := (ceiling - low) & (1<<width - 1)
	return ceiling - behind, behind <= ceiling
}

// Nearest returns the number closest to around whose low 16 bits are those of low.
func Nearest(low, around uint64) uint64 { return around + uint64(int16(low-around)) }

// Received is a set of recent datagrams, named by their sequence numbers.
type Received struct {
	// Newest is the highest number in the set.
	Newest uint64
	// Missing has bit i set if datagram Newest-i is not in the set.
	Missing uint64
}

// Has reports whether a datagram is in the set.
func (r Received) Has(seq uint64) bool {
	return seq <= r.Newest && r.Newest-seq < AckWindow && r.Missing>>(r.Newest-seq)&1 == 0
}

// Add puts a datagram in the set, unless it is older than the window.
func (r *Received) Add(seq uint64) {
	if seq > r.Newest {
		ahead := seq - r.Newest
		r.Newest = seq
		r.Missing = r.Missing<<ahead | (1<<ahead - 1)
	}
	r.Missing &^= 1 << (r.Newest - seq)
}

// Loss returns a moving average of the share of datagrams that are lost. It starts from average, and adds each datagram
// whose number is greater than after.
func (r Received) Loss(after uint64, average float64) float64 {
	beforeWindow := r.Newest - min(r.Newest, AckWindow)
	for seq := max(after, beforeWindow) + 1; seq <= r.Newest; seq++ {
		lost := float64(wire.Bit(!r.Has(seq)))
		average += (lost - average) / (2 * AckWindow)
	}
	return average
}

// Ack tells the server what a client has received.
type Ack struct {
	Received
	// Read is how many bytes of the stream the client has acted on. See [Inbox.Read].
	Read uint64
	// ReadIsOld says that the server is known to have been told of Read already. From version 2 Read is then left out,
	// and the server reads it as zero.
	ReadIsOld bool
	// StateAge names the newest predicted state that the client has whole, by how many snapshots older it is than
	// datagram Newest. It is [NoState] if there is no such state. It is sent only from version 2, in a game that has
	// commands or prediction.
	StateAge timeline.Snapshot
}

// NoState is the [Ack.StateAge] of a client that has no predicted state which is recent enough to be a baseline.
const NoState timeline.Snapshot = limits.History

func (a *Ack) write(w *wire.Writer, version Version) {
	w.Bits(a.Newest&(1<<seqBits-1), seqBits)
	if version >= Version2 {
		w.Bool(a.ReadIsOld)
	}
	if version == Version1 || !a.ReadIsOld {
		w.Bits(a.Read&(1<<readBits-1), readBits)
	}
	last := 0
	for missing := a.Missing; missing != 0; missing &= missing - 1 {
		at := bits.TrailingZeros64(missing)
		w.Count(uint64(at - last))
		last = at
	}
	w.Count(0)
}

// readAck reads an acknowledgement. To restore the high bits of its numbers, it needs the number of the last datagram
// that the server sent, and how many bytes the server has sent on the stream.
func readAck(r *wire.Reader, version Version, sentSeq, sentBytes uint64) Ack {
	newest, seqOK := expand(r.Take(seqBits), seqBits, sentSeq)
	a := Ack{Received: Received{Newest: newest}, StateAge: NoState}
	a.ReadIsOld = version >= Version2 && r.Bool()
	readOK := true
	if !a.ReadIsOld {
		a.Read, readOK = expand(r.Take(readBits), readBits, sentBytes)
	}
	for at := r.Next(0, AckWindow); at < AckWindow; at = r.Next(at, AckWindow) {
		a.Missing |= 1 << at
	}
	if !seqOK || !readOK {
		r.Fail(wire.ErrRange)
	}
	return a
}
