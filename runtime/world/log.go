package world

import "github.com/netgen-go/netgen/runtime/internal/erased"

// Log is a list of events that an entity keeps, on top of a base that stands for all earlier events. Whoever comes to
// see the entity is given the base and then each event in order. So everyone who sees the entity has applied the same
// events. For a log of the whole match, use [World.Root].
type Log[B, E any] struct{ untyped untypedLog }

// NewLog returns the log whose base and events are two reliable messages to clients.
// One type of event can belong to only one log.
func NewLog[B, E any](base *Message[B], event *Message[E]) *Log[B, E] {
	l := &Log[B, E]{}
	if base != nil {
		l.untyped.base = &base.untyped
	}
	if event != nil {
		l.untyped.event = &event.untyped
	}
	return l
}

// Follow sets how this machine builds its own state from the log. Either function may be nil.
//
// On a client, reset runs when an entity comes into view, with the log's base or the zero value. It runs again if the
// client has missed a compaction. After that, apply runs for each event.
// On the server only apply runs, inside [Log.Append]. It is given the event as clients will see it.
func (l *Log[B, E]) Follow(w *World, reset func(Entity, B), apply func(Entity, E)) error {
	onBase := func(e Entity, base erased.Value) {
		if reset != nil {
			reset(e, *base.(*B))
		}
	}
	onEvent := func(e Entity, event erased.Value) {
		if apply != nil {
			apply(e, *event.(*E))
		}
	}
	return l.untyped.follow(w, onBase, onEvent)
}

// Append adds an event to an entity's log. Only the server may call it. As with a reliable [Message.SendAbout],
// when the event runs on a client the entity's channels are as they are now, or newer.
func (l *Log[B, E]) Append(e Entity, event E) error {
	return l.untyped.append(e, func(staged erased.Value) { *staged.(*E) = event })
}

// Compact replaces an entity's events with a base that stands for them all. Only the server may call it.
// A client that has had all those events is sent nothing.
func (l *Log[B, E]) Compact(e Entity, base B) error {
	return l.untyped.compact(e, func(staged erased.Value) { *staged.(*B) = base })
}
