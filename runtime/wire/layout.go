package wire

// Shape is the part of a [Layout] that works on quantised states, and so needs no Go type.
type Shape struct {
	// Lanes is the length of a state's Lanes.
	Lanes int
	// Blobs is the length of a state's Blobs.
	Blobs int
	// PublicLanes is the number of lanes that every receiver sees. The owner-only lanes follow them.
	PublicLanes int
	// PublicBlobs is the number of blobs that every receiver sees. The owner-only blobs follow them.
	PublicBlobs int
	// MaxBits is the most bits that Encode writes for the lanes. Encode's caller must reserve that many.
	MaxBits int
	// Converts is true if some field is sent as another type, because it is inline or has a conversion.
	Converts bool
	// Refuses is true if some field has a //net:convert function. Unpack may then refuse a state that Pack has made.
	Refuses bool
	// UsesFar is true if some field has the tag smooth, and so is predicted from [Baseline.Far] too.
	UsesFar bool
	// Fields describes the struct as JSON, for tools that read its bits without its Go type.
	Fields string

	// Encode writes the change from base to cur, for the fields in the view.
	Encode func(w *Writer, cur *State, base *Baseline, view View)
	// Decode reads what Encode wrote and checks the range of every lane. It leaves the lanes outside
	// the view unchanged.
	Decode func(r *Reader, out *State, base *Baseline, view View)
}

// NewState returns a state whose lanes are zero and whose blobs are empty.
//
//go:noinline // inlined, it would be compiled again in the wrapper that each Layout has for it
func (s *Shape) NewState() State {
	return State{Lanes: make([]uint32, s.Lanes), Blobs: make([][]byte, s.Blobs)}
}

// IsPlain reports whether the struct holds only numbers. Unpacking such a struct cannot fail, and a copy of it shares
// no memory that is sent.
func (s *Shape) IsPlain() bool { return s.Blobs == 0 && !s.Converts }

// SamePublic reports whether two states are equal in every field that is not owner-only.
func (s *Shape) SamePublic(a, b *State) bool {
	public := State{Lanes: a.Lanes[:s.PublicLanes], Blobs: a.Blobs[:s.PublicBlobs]}
	return public.Equal(&State{Lanes: b.Lanes[:s.PublicLanes], Blobs: b.Blobs[:s.PublicBlobs]})
}

// Layout holds the generated functions of one struct, for the runtime to call.
// It is also the [Codec] of a struct that is not plain. Other structs use a [FixedCodec].
type Layout[T any] struct {
	Shape
	// Pack quantises v into s. It records in p each field that is clamped or cannot be sent.
	Pack func(p *Packer, s *State, v *T)
	// Unpack stores the values of s in v, and zeroes the owner-only fields if the view lacks them.
	// It can fail only if the layout is not plain, and then leaves v partly written.
	Unpack func(v *T, s *State, view View) error
	// WriteExact writes the fields in the view bit for bit, without quantising them.
	WriteExact func(p *Packer, w *Writer, v *T, view View)
	// ReadExact reads what WriteExact wrote.
	ReadExact func(r *Reader, v *T, view View)
	// Shift adds t times the difference b-a to v. It is nil unless the struct is a channel that is
	// interpolated or reconciled.
	Shift func(v, a, b *T, t float64)
	// Apart reports whether two values differ by enough to make a prediction wrong. It is nil
	// whenever Shift is.
	Apart func(a, b *T) bool
	// Same reports whether two values are equal in every field that is sent. It is nil unless the
	// struct is a channel with a plain layout.
	Same func(a, b *T) bool
	// Track finds which blobs differ between v and last, which is a private copy of v from the previous call. It then
	// makes last equal to v in those blobs. It is nil unless the struct is a channel with blobs.
	Track func(t *Tracker, last, v *T)
	// Detach gives each inline slice of v memory of its own, so that v no longer changes with the value that it was
	// copied from. It is nil if the struct has no such slice.
	Detach func(v *T)
	// Check tests v against the limits in its tags, and records the first invalid field in p. It is nil unless
	// values of the struct can come from a machine that is not trusted.
	Check func(p *Packer, v *T)
}

// Store unpacks s into v. After an error v is unchanged.
func (l *Layout[T]) Store(v *T, s *State, view View) error {
	if l.IsPlain() {
		return l.Unpack(v, s, view)
	}
	staged := *v
	if err := l.Unpack(&staged, s, view); err != nil {
		return err
	}
	*v = staged
	return nil
}

// EmptyLayout returns the layout of a type that has no field to send.
func EmptyLayout[T any]() *Layout[T] {
	return &Layout[T]{
		Shape:      Shape{Encode: encodeNothing, Decode: decodeNothing},
		Pack:       func(*Packer, *State, *T) {},
		Unpack:     func(*T, *State, View) error { return nil },
		WriteExact: func(*Packer, *Writer, *T, View) {},
		ReadExact:  func(*Reader, *T, View) {},
	}
}

func encodeNothing(*Writer, *State, *Baseline, View) {}

func decodeNothing(*Reader, *State, *Baseline, View) {}

// RunGoGenerate does nothing at run time. Generated code calls it with a copy of each struct's declaration as the
// type argument, so the call stops compiling when the struct changes. The compiler's error then shows this
// function's name, which tells the user to run go generate.
func RunGoGenerate[T any](T) bool { return true }
