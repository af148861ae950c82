package world

import (
	"iter"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/predict"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Channel gives access to the values of one //net:channel struct. It holds no state of its own,
// so one generated variable serves every world.
type Channel[T any] struct{ untyped untypedChannel }

// NewChannel is for generated code.
func NewChannel[T any](name string, policy protocol.Policy, layout *wire.Layout[T]) *Channel[T] {
	c := &Channel[T]{}
	c.untyped.init(name, policy, erased.TypeOf(layout))
	return c
}

func (c *Channel[T]) join(pkg *core.Package) { c.untyped.join(pkg) }

// Name returns the channel's name, in lower case.
func (c *Channel[T]) Name() string { return c.untyped.desc.Name }

// Policy returns what the channel's directive declares.
func (c *Channel[T]) Policy() protocol.Policy { return c.untyped.desc.Policy }

// Get returns an entity's value, or nil if the entity lacks the channel. The pointer lasts until the tick ends.
//
// To replicate a change, just assign to the value's fields. That works on the server,
// and on a client that may write the channel.
func (c *Channel[T]) Get(e Entity) *T {
	v, _ := c.untyped.get(e).(*T)
	return v
}

// With returns a value as a part of a new entity, for [World.Spawn].
func (c *Channel[T]) With(v T) Part {
	// One struct holds both, so that there is one allocation.
	both := &struct {
		part  channelPart
		value T
	}{value: v}
	both.part = channelPart{channel: &c.untyped, value: &both.value}
	return &both.part
}

// Set adds the channel to an entity, or replaces the entity's value. Only the server may call it. It refuses a value
// that cannot be encoded, such as a list that is longer than its len tag allows.
func (c *Channel[T]) Set(e Entity, v T) error {
	table, err := c.untyped.beginSet(e)
	if err != nil {
		return err
	}
	*table.Staged.(*T) = v
	return c.untyped.finishSet(e, table)
}

// Remove takes the channel from an entity, if the entity has it. Only the server may call it.
func (c *Channel[T]) Remove(e Entity) error { return c.untyped.remove(e) }

// All visits the entities that have the channel, in order of ID. The loop may spawn and despawn.
// It skips an entity that it has despawned, and does not visit one that it has spawned.
func (c *Channel[T]) All(w *World) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		c.untyped.each(w, func(e Entity, v erased.Value) bool { return yield(e, v.(*T)) })
	}
}

// OwnedBy returns the first of a player's entities that has the channel, or a nil value if there is none.
// It searches all the entities that have the channel.
func (c *Channel[T]) OwnedBy(w *World, owner Peer) (Entity, *T) {
	e := c.untyped.firstOwnedBy(w, owner)
	return e, c.Get(e)
}

// Watch calls watch for each later change that is large enough to survive quantising. When an entity gains the channel,
// old is nil. When an entity loses the channel or is despawned, cur is nil. The pointers last only for the call.
//
// The calls come once all of a snapshot's changes are in place, on the server as on a client. They tell of the
// difference from one snapshot to the next. So a channel that is removed and set again between two snapshots has
// only changed.
func (c *Channel[T]) Watch(w *World, watch func(e Entity, old, cur *T)) {
	c.untyped.watch(w, watch == nil, func(e Entity, old, cur erased.Value) {
		typedOld, _ := old.(*T)
		typedCur, _ := cur.(*T)
		watch(e, typedOld, typedCur)
	})
}

// ShowIf sets the rule for who sees a filtered channel. The server asks the rule at each snapshot, for each player and
// each entity that the player is told of. With no rule nobody sees the channel, not even the entity's owner.
func (c *Channel[T]) ShowIf(w *World, rule func(viewer Peer, e Entity) bool) error {
	return c.untyped.showIf(w, rule)
}

// Guard sets the server's check of what clients write to an owner or shared channel. The guard runs after the tags
// have been checked, and after the struct's Validate method. If the guard returns an error, or changes next,
// the writer's copy is put back to the server's value.
func (c *Channel[T]) Guard(w *World, guard func(from Peer, e Entity, old, next *T) error) error {
	return c.untyped.guard(w, guard == nil, func(from Peer, e Entity, old, next erased.Value) error {
		return guard(from, e, old.(*T), next.(*T))
	})
}

// Position tells spatial interest how to find an entity's place from the channel's value. The function read must return
// the entity's two coordinates on the ground. Put the result in the server's Interest.Positions.
func (c *Channel[T]) Position(read func(*T) (x, y float32)) Position {
	return c.untyped.position(read == nil, func(v erased.Value) (x, y float32) { return read(v.(*T)) })
}

// Simulated visits the entities whose value of the channel this machine steps.
// On the server that is all of them, and on a client it is those that the client predicts.
func (c *Channel[T]) Simulated(w *World) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		c.untyped.eachSimulated(w, func(e Entity, v erased.Value) bool { return yield(e, v.(*T)) })
	}
}

// View returns an entity's value as it should be drawn now, or nil if the entity is not to be drawn.
// The value is only for reading, and lasts until the next call for the same entity.
//
// A value that this machine simulates is smoothed between ticks, and a value that it writes shows at once. A value that
// comes from another machine is interpolated a moment in the past. Any jump is faded in: see [Smoothing].
func (c *Channel[T]) View(e Entity) *T {
	v, _ := c.untyped.view(e).(*T)
	return v
}

// SetSmoothing says how [Channel.View] hides jumps in the channel's values on this machine.
func (c *Channel[T]) SetSmoothing(w *World, s Smoothing[T]) error {
	smoothing := predict.Smoothing{Time: s.Time, Snap: s.Snap}
	if s.Distance != nil {
		smoothing.Distance = func(a, b erased.Value) float64 { return s.Distance(a.(*T), b.(*T)) }
	}
	return c.untyped.setSmoothing(w, smoothing)
}

// Latest returns the newest value that the server has sent, even where [Channel.Get] would return a prediction.
// It is meant for debugging displays.
func (c *Channel[T]) Latest(e Entity) (v T, ok bool) {
	ok = c.untyped.readLatest(e, &v)
	return v, ok
}
