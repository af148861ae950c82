package message

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/wire"
)

// A channel that clients may write has three more lanes after its own, called the stamp. They are part of the state,
// so they arrive together with the value whichever path it takes. These are their places within the stamp.
const (
	// StampOverride holds the override counter. The server raises the counter when it writes the channel, refuses a
	// write or transfers the entity. A client sends the counter with each write, and takes the server's value when the
	// counter changes.
	StampOverride = iota
	// StampWriter holds, for a shared channel, the player who wrote last. That player's client can then recognise its
	// own write when the server sends the value back.
	StampWriter
	// StampWrites holds, for a shared channel, the number of writes so far.
	// It makes a write that restores an earlier value count as a change.
	StampWrites

	// StampLanes is the number of lanes in a stamp.
	StampLanes
)

// stampIsSent reports whether a receiver is sent the counters that follow a writable channel's value. Only a receiver
// who may write the channel needs them.
func stampIsSent(shared bool, view wire.View) bool { return shared || view.Owner() }

// WithStamp returns the shape of a writable channel whose struct has the shape inner.
// Set shared if anyone may write the channel, and not only the entity's owner.
func WithStamp(inner *wire.Shape, shared bool) *wire.Shape {
	first := inner.Lanes
	shape := *inner
	shape.Lanes += StampLanes
	shape.MaxBits += 1 + StampLanes*wire.VectorBits(1, 32)
	shape.Encode = func(w *wire.Writer, cur *wire.State, base *wire.Baseline, view wire.View) {
		if stampIsSent(shared, view) {
			writeStamp(w, cur.Lanes[first:], base.New[first:first+StampLanes])
		}
		inner.Encode(w, cur, base, view)
	}
	shape.Decode = func(r *wire.Reader, out *wire.State, base *wire.Baseline, view wire.View) {
		copy(out.Lanes[first:], base.New[first:])
		if stampIsSent(shared, view) {
			readStamp(r, out.Lanes[first:first+StampLanes])
		}
		inner.Decode(r, out, base, view)
	}
	return &shape
}

func writeStamp(w *wire.Writer, stamp, base []uint32) {
	changed := !slices.Equal(stamp, base)
	w.Put(uint64(wire.Bit(changed)), 1)
	if changed {
		for i := range StampLanes {
			w.PutNarrow(stamp[i] - base[i])
		}
	}
}

// readStamp adds the changes that it reads to a stamp.
func readStamp(r *wire.Reader, stamp []uint32) {
	if r.Bool() {
		for i := range stamp {
			change, _, _ := r.Narrow(1)
			stamp[i] += change
		}
	}
}

// SkipStamp reads past the stamp of a writable channel, to the start of the value's own delta.
func SkipStamp(r *wire.Reader, shared bool, view wire.View) {
	if stampIsSent(shared, view) {
		var stamp [StampLanes]uint32
		readStamp(r, stamp[:])
	}
}
