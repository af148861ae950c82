package entity

import (
	"slices"
	"sync"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/exact"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Channel describes one //net:channel struct. It is immutable, and is shared by every world.
type Channel struct {
	Name   string
	Policy protocol.Policy
	// Type is the channel's struct.
	Type *erased.Type
	// Shape is the shape of the channel's state. For a writable channel it is the struct's shape followed by
	// a stamp: see [message.WithStamp]. For any other channel it is just the struct's shape.
	Shape *wire.Shape
	// Command is nil for an ordinary channel. An entity that takes a command has a channel with no fields,
	// so that attaching the command replicates like adding any channel. Command is then the command's struct.
	Command *erased.Type
	// Relayed says that Command is passed on to the other players who predict the entity.
	Relayed bool
	// Exact returns the form of the channel's unquantised values. Only a smoothed channel may use it.
	Exact func() *exact.Form
	// MaxBlob returns the most bytes that one of the channel's blobs can have. Only a channel with blobs may use it.
	MaxBlob func() int
}

// NewChannel describes a channel.
func NewChannel(name string, policy protocol.Policy, t *erased.Type) Channel {
	ch := Channel{Name: name, Policy: policy, Type: t, Shape: t.Shape}
	ch.Exact = sync.OnceValue(func() *exact.Form { return exact.NewForm(t) })
	ch.MaxBlob = sync.OnceValue(func() int {
		return layout.Generated(t.Shape.Fields).MaxBlobBytes(limits.MaxEditedBytes)
	})
	if ch.Writable() {
		ch.Shape = message.WithStamp(t.Shape, ch.Shared())
	}
	return ch
}

// Writable reports whether any client may write the channel.
func (ch *Channel) Writable() bool {
	return ch.Shared() || ch.Policy.Ownership == protocol.OwnershipOwner
}

// Shared reports whether every client may write the channel.
func (ch *Channel) Shared() bool { return ch.Policy.Ownership == protocol.OwnershipShared }

// Reconciled reports whether clients simulate the channel ahead of the server, and correct it afterwards.
func (ch *Channel) Reconciled() bool { return ch.Policy.Prediction == protocol.PredictionReconcile }

// Smoothed reports whether the channel is drawn between two of its values.
func (ch *Channel) Smoothed() bool { return ch.Policy.Prediction != protocol.PredictionNone }

// Extrapolated reports whether a client continues the channel's motion while it hears nothing.
func (ch *Channel) Extrapolated() bool { return ch.Smoothed() && ch.Policy.Interval == 0 }

// PredictedShape returns the shape that the channel has in a client's predicted state. The channel must be a reconcile
// channel, or stand for a command.
func (ch *Channel) PredictedShape() *wire.Shape {
	if ch.Command != nil {
		return ch.Command.Shape
	}
	return &ch.Exact().Shape
}

// HasOwnerFields reports whether the channel has a field that only the entity's owner sees.
func (ch *Channel) HasOwnerFields() bool {
	shape := ch.Type.Shape
	return shape.PublicLanes < shape.Lanes || shape.PublicBlobs < shape.Blobs
}

// Stamp returns the lanes at the end of a state that hold the override counter and the other counters of writes: see
// [message.StampOverride]. The result is empty unless clients may write the channel.
func (ch *Channel) Stamp(s *wire.State) []uint32 { return s.Lanes[ch.Type.Shape.Lanes:] }

// SameValue reports whether two states are equal, ignoring the counters that [Channel.Stamp] returns.
func (ch *Channel) SameValue(a, b *wire.State) bool {
	lanes := ch.Type.Shape.Lanes
	value := wire.State{Lanes: a.Lanes[:lanes], Blobs: a.Blobs}
	return value.Equal(&wire.State{Lanes: b.Lanes[:lanes], Blobs: b.Blobs})
}

// differsInPublic takes two states that are known to differ, and reports whether a non-owner could tell them apart.
func (ch *Channel) differsInPublic(a, b *wire.State) bool {
	shape := ch.Shape
	if shape.PublicLanes == shape.Lanes && shape.PublicBlobs == shape.Blobs {
		return true
	}
	return !shape.SamePublic(a, b) || ch.Shared() && !slices.Equal(ch.Stamp(a), ch.Stamp(b))
}

// maxRecordBits returns the most bits that the channel adds to an entity's record in a datagram.
func (ch *Channel) maxRecordBits() int {
	if ch.Policy.OnStream() {
		return 0
	}
	return 1 + ch.Shape.MaxBits
}
