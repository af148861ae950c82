// Package tap lets a meter or a recorder follow all that a client receives, without the client knowing what either is.
package tap

import (
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/internal/rpc"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Tap is a set of callbacks. Any of them may be nil.
type Tap struct {
	// The first four callbacks are given bytes as they are read. Those bytes may yet turn out to be malformed.

	// Received is given the size of each datagram, and of each read from the stream even if that read is empty.
	Received func(bytes int)
	// Delta is given a reader that is at the start of one channel's delta. The baseline is nil outside a record.
	Delta func(ch *entity.Channel, base *wire.Baseline, fields wire.View, r wire.Reader)
	// PredictedDelta is given a reader that is at the start of one channel's delta in a predicted state.
	PredictedDelta func(ch *entity.Channel, fields wire.View, r wire.Reader)
	// PredictedState is given each predicted state of wire version 1.
	PredictedState func(state []byte)

	// The next five callbacks are told of what has been applied, and of the snapshot that it came from.
	// Snapshots need not come in order.

	// Opened is told of an entity that has been sent whole.
	Opened func(e *entity.Entity, at timeline.Snapshot, teleported bool)
	// Changed is told of a cell that has been given a new state.
	Changed func(c *entity.Cell, at timeline.Snapshot)
	// Closed is told of an entity that has gone for good.
	Closed func(id protocol.ID, at timeline.Snapshot)
	// Applied follows each whole set of changes once the client is connected. It comes before that set's frames.
	Applied func(at timeline.Snapshot)
	// Frame is given each call, reply and entry of a log.
	Frame func(method *rpc.Entry, f message.Frame, at timeline.Snapshot)

	// Stepping is called before the game's Step, in a replay too.
	Stepping func()
	// Rewound is called when Step has rewound the world, before the game looks at the rewound values.
	Rewound func()
	// Stepped is called after the game's Step.
	Stepped func()

	// Ended is told that the client has disconnected. Whatever follows comes from a new connection.
	Ended func()
}

// List holds a world's taps. Each of its methods calls the callback of the same name in every tap.
type List struct {
	// taps is replaced and never changed, because a callback may add or remove a tap.
	taps []*Tap
}

// Add adds a tap, and returns the function that removes it.
func (l *List) Add(t *Tap) (remove func()) {
	l.taps = append(slices.Clip(l.taps), t)
	return func() {
		l.taps = slices.DeleteFunc(slices.Clone(l.taps), func(other *Tap) bool { return other == t })
	}
}

// Len returns the number of taps.
func (l *List) Len() int { return len(l.taps) }

// Received calls each [Tap.Received].
func (l *List) Received(bytes int) {
	for _, t := range l.taps {
		if t.Received != nil {
			t.Received(bytes)
		}
	}
}

// Delta calls each [Tap.Delta] with a copy of the reader.
func (l *List) Delta(ch *entity.Channel, base *wire.Baseline, fields wire.View, r *wire.Reader) {
	for _, t := range l.taps {
		if t.Delta != nil {
			t.Delta(ch, base, fields, *r)
		}
	}
}

// PredictedDelta calls each [Tap.PredictedDelta] with a copy of the reader.
func (l *List) PredictedDelta(ch *entity.Channel, fields wire.View, r *wire.Reader) {
	for _, t := range l.taps {
		if t.PredictedDelta != nil {
			t.PredictedDelta(ch, fields, *r)
		}
	}
}

// PredictedState calls each [Tap.PredictedState].
func (l *List) PredictedState(state []byte) {
	for _, t := range l.taps {
		if t.PredictedState != nil {
			t.PredictedState(state)
		}
	}
}

// Opened calls each [Tap.Opened].
func (l *List) Opened(e *entity.Entity, at timeline.Snapshot, teleported bool) {
	for _, t := range l.taps {
		if t.Opened != nil {
			t.Opened(e, at, teleported)
		}
	}
}

// Changed calls each [Tap.Changed].
func (l *List) Changed(c *entity.Cell, at timeline.Snapshot) {
	for _, t := range l.taps {
		if t.Changed != nil {
			t.Changed(c, at)
		}
	}
}

// Closed calls each [Tap.Closed].
func (l *List) Closed(id protocol.ID, at timeline.Snapshot) {
	for _, t := range l.taps {
		if t.Closed != nil {
			t.Closed(id, at)
		}
	}
}

// Applied calls each [Tap.Applied].
func (l *List) Applied(at timeline.Snapshot) {
	for _, t := range l.taps {
		if t.Applied != nil {
			t.Applied(at)
		}
	}
}

// Frame calls each [Tap.Frame].
func (l *List) Frame(method *rpc.Entry, f message.Frame, at timeline.Snapshot) {
	for _, t := range l.taps {
		if t.Frame != nil {
			t.Frame(method, f, at)
		}
	}
}

// Stepping calls each [Tap.Stepping].
func (l *List) Stepping() {
	for _, t := range l.taps {
		if t.Stepping != nil {
			t.Stepping()
		}
	}
}

// Rewound calls each [Tap.Rewound].
func (l *List) Rewound() {
	for _, t := range l.taps {
		if t.Rewound != nil {
			t.Rewound()
		}
	}
}

// Stepped calls each [Tap.Stepped].
func (l *List) Stepped() {
	for _, t := range l.taps {
		if t.Stepped != nil {
			t.Stepped()
		}
	}
}

// Ended calls each [Tap.Ended].
func (l *List) Ended() {
	for _, t := range l.taps {
		if t.Ended != nil {
			t.Ended()
		}
	}
}
