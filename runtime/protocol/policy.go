package protocol

import (
	"strconv"
	"time"
)

// Policy says how a channel is replicated. It holds the arguments of the channel's directive.
type Policy struct {
	Ownership  Ownership
	Prediction Prediction
	Priority   Priority
	// Interval is the least time between two changes that are sent for one entity. Zero means every snapshot.
	Interval time.Duration
	// Reliable is true if changes are sent in order on the stream.
	Reliable bool
	// Filtered is true if the channel is hidden from a client until a rule shows it.
	Filtered bool
	// Since is the minor version that added the channel.
	Since int
	// Relative is true if a child's values are relative to its parent, so that the two need not be drawn at the same
	// moment.
	Relative bool
}

// OnStream reports whether the channel's values travel on the ordered stream
// and never in datagrams.
func (p Policy) OnStream() bool { return p.Reliable || p.Ownership == OwnershipObserver }

// Ownership says who may write a channel.
type Ownership uint8

// The ownership modes.
const (
	OwnershipServer   Ownership = iota // only the server writes the channel
	OwnershipOwner                     // the entity's owner may write it as well
	OwnershipShared                    // any client that sees it may write it, and the last write wins
	OwnershipObserver                  // nobody changes it once it has been sent
)

func (o Ownership) String() string { return nameOf(o, "server", "owner", "shared", "observer") }

// Prediction says what a client shows between snapshots.
type Prediction uint8

// The prediction modes.
const (
	PredictionNone        Prediction = iota // the newest value received
	PredictionInterpolate                   // a blend of two values, slightly in the past
	PredictionReconcile                     // the owner's own simulation, corrected by the server
)

func (p Prediction) String() string { return nameOf(p, "none", "interpolate", "reconcile") }

// Priority says how a channel competes for a client's byte budget.
type Priority uint8

// The priorities.
const (
	PriorityNormal Priority = iota
	PriorityCritical
	PriorityHigh
	PriorityLow
	PriorityBackground
)

func (p Priority) String() string {
	return nameOf(p, "normal", "critical", "high", "low", "background")
}

// nameOf returns the name of an enum value, or its number if it has no name.
func nameOf[T ~uint8](v T, names ...string) string {
	if int(v) < len(names) {
		return names[v]
	}
	return strconv.Itoa(int(v))
}
