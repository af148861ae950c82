// Package erased lets the runtime handle a game's structs without knowing their Go types.
//
// The compiler builds generic code again for every struct that it is used with. So the runtime's only generic code is
// the thin public API and [TypeOf]. Storage, prediction, rewinding and RPCs work on a [Value], and are compiled once.
package erased

import "github.com/netgen-go/netgen/runtime/wire"

// Value is a pointer to one of the game's structs. Only the [Type] that made it, and package world, know the struct's
// Go type.
type Value any

// Type holds the operations on one struct. It is immutable. Most of the operations wrap the [wire.Layout] function of
// the same name.
type Type struct {
	// Shape describes the struct's quantised state.
	Shape *wire.Shape

	// Allocate fills a slice with new zero values, which lie next to each other in memory.
	Allocate func(values []Value)
	// Copy assigns src to dst. As with any assignment, the two then share their slices and maps, apart from inline
	// slices.
	Copy func(dst, src Value)
	// Pack quantises v into a state.
	Pack func(p *wire.Packer, s *wire.State, v Value)
	// Unpack sets the replicated fields of v from a quantised state. After an error v may be half written.
	Unpack func(v Value, s *wire.State, view wire.View) error
	// Store is like Unpack, but leaves v untouched after an error.
	Store func(v Value, s *wire.State, view wire.View) error
	// Validate checks v against its tags, and then with its own Validate method if it has one.
	Validate func(p *wire.Packer, v Value) error
	// WriteExact writes v bit for bit, with nothing quantised.
	WriteExact func(p *wire.Packer, w *wire.Writer, v Value, view wire.View)
	// ReadExact reads what WriteExact wrote.
	ReadExact func(r *wire.Reader, v Value, view wire.View)
	// Shift adds t * (b - a) to v. Only an interpolated or reconciled channel may use it.
	Shift func(v, a, b Value, t float64)
	// Apart reports whether two values differ enough to make a prediction wrong. Only a reconciled channel may use it.
	Apart func(a, b Value) bool
	// Same reports whether two values are equal in every replicated field. It is nil unless the struct is a channel
	// with a plain layout.
	Same func(a, b Value) bool

	// Track finds the blobs that have changed. It is nil unless the struct is a channel with blobs.
	Track func(t *wire.Tracker, last, v Value)

	// zero is a value that is never written to.
	zero Value
}

// TypeOf returns the operations of a generated layout.
func TypeOf[T any](l *wire.Layout[T]) *Type {
	t := &Type{
		Shape: &l.Shape,
		Allocate: func(values []Value) {
			memory := make([]T, len(values))
			for i := range memory {
				values[i] = &memory[i]
			}
		},
		Copy:       func(dst, src Value) { *dst.(*T) = *src.(*T) },
		Pack:       func(p *wire.Packer, s *wire.State, v Value) { l.Pack(p, s, v.(*T)) },
		Unpack:     func(v Value, s *wire.State, view wire.View) error { return l.Unpack(v.(*T), s, view) },
		Store:      func(v Value, s *wire.State, view wire.View) error { return l.Store(v.(*T), s, view) },
		Validate:   func(p *wire.Packer, v Value) error { return l.Validate(p, v.(*T)) },
		WriteExact: func(p *wire.Packer, w *wire.Writer, v Value, view wire.View) { l.WriteExact(p, w, v.(*T), view) },
		ReadExact:  func(r *wire.Reader, v Value, view wire.View) { l.ReadExact(r, v.(*T), view) },
		Shift:      func(v, a, b Value, t float64) { l.Shift(v.(*T), a.(*T), b.(*T), t) },
		Apart:      func(a, b Value) bool { return l.Apart(a.(*T), b.(*T)) },
		zero:       new(T),
	}
	if l.Refuses {
		t.WriteExact = t.checkingExact(t.WriteExact)
	}
	if l.Detach != nil {
		t.Copy = func(dst, src Value) {
			*dst.(*T) = *src.(*T)
			l.Detach(dst.(*T))
		}
	}
	if l.Same != nil {
		t.Same = func(a, b Value) bool { return l.Same(a.(*T), b.(*T)) }
	}
	if l.Track != nil {
		t.Track = func(tracker *wire.Tracker, last, v Value) { l.Track(tracker, last.(*T), v.(*T)) }
	}
	return t
}

// New returns a new zero value.
func (t *Type) New() Value { return t.NewValues(1)[0] }

// NewValues returns n new zero values.
func (t *Type) NewValues(n int) []Value {
	values := make([]Value, n)
	t.Allocate(values)
	return values
}

// Clear sets v to the zero value, so that v keeps none of the game's memory alive.
func (t *Type) Clear(v Value) { t.Copy(v, t.zero) }
