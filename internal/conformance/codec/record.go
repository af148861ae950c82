package codec

import (
	"encoding/json"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/netgen-go/netgen/internal/conformance/neutral"
	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Package holds what reflection cannot find out about a package of random schemas.
type Package struct {
	Name string
	Seed uint64
	// Conversions lists the functions that have //net:convert, and Inverses lists the functions that convert back.
	Conversions, Inverses []any
	// Members has a value of each member of each union.
	Members []any
}

const (
	// calmTimes is the number of values, at consecutive times, that obey their ranges.
	calmTimes = 12
	// wildTimes is the number of later values, in which some parts break their tags.
	wildTimes = 5
)

// recorder makes the vectors of one struct.
type recorder[T any] struct {
	pkg    *Package
	layout *wire.Layout[T]
	root   *layout.Node
	seed   uint64
	rand   *rand.Rand
	// times and states have the time and the state of each sample.
	times   []int
	states  []wire.State
	vectors Vectors
	// err joins the failures, any of which is a bug in the suite or in netgen.
	err error
}

// Record returns the vectors of a struct. newExact is called only if the struct has no blobs.
func Record[T any](pkg *Package, l *wire.Layout[T], newExact func() Exact[T]) (Vectors, error) {
	root := layout.Generated(l.Fields)
	hash := fnv.New64a()
	hash.Write([]byte(root.Name))
	seed := pkg.Seed ^ hash.Sum64()
	r := &recorder[T]{pkg: pkg, layout: l, root: root, seed: seed, rand: rand.New(rand.NewPCG(seed, 0))}
	r.vectors = Vectors{Package: pkg.Name, Struct: root.Name, Zero: r.form(new(T))}
	for time := range calmTimes + wildTimes {
		r.recordSample(time)
	}
	for i := range r.states {
		r.recordDeltas(i)
		r.recordStandalone(i)
	}
	if l.Shift != nil {
		exact := newExact()
		for i := range r.states {
			r.recordExact(exact, i)
			r.recordBlend(exact, i)
		}
	}
	return r.vectors, r.err
}

func (r *recorder[T]) must(err error) { r.err = errors.Join(r.err, err) }

// valueAt returns a new copy of the value at a time.
func (r *recorder[T]) valueAt(time int) *T {
	value := new(T)
	f := filler{pkg: r.pkg, seed: r.seed, time: time, isWild: time >= calmTimes}
	f.fill(r.root, reflect.ValueOf(value).Elem(), "")
	return value
}

func (r *recorder[T]) valueOf(sample int) *T { return r.valueAt(r.times[sample]) }

func (r *recorder[T]) form(value *T) json.RawMessage {
	form, err := neutral.Marshal(r.root, value, r.pkg.Conversions...)
	r.must(err)
	return form
}

// formIfPortable is form for a value that came from damaged input.
func (r *recorder[T]) formIfPortable(value *T) json.RawMessage {
	form, err := neutral.Marshal(r.root, value, r.pkg.Conversions...)
	if !errors.Is(err, neutral.ErrNotPortable) {
		r.must(err)
	}
	return form
}

func (r *recorder[T]) arrives(s *wire.State, view wire.View) json.RawMessage {
	value := new(T)
	r.must(r.layout.Store(value, s, view))
	return r.form(value)
}

func viewOf(isOwner bool) wire.View {
	if isOwner {
		return wire.Whole
	}
	return wire.Whole.Public()
}

func stateOf(s wire.State) *state {
	out := &state{Lanes: append([]uint32{}, s.Lanes...), Blobs: []hexBytes{}}
	for _, blob := range s.Blobs {
		out.Blobs = append(out.Blobs, blob)
	}
	return out
}

func (r *recorder[T]) recordSample(time int) {
	value := r.valueAt(time)
	packed := r.layout.NewState()
	var packer wire.Packer
	r.layout.Pack(&packer, &packed, value)
	if packer.Err() != nil {
		r.vectors.Unsendable = append(r.vectors.Unsendable, r.form(value))
		return
	}
	r.times = append(r.times, time)
	r.states = append(r.states, packed)
	r.vectors.Samples = append(r.vectors.Samples, sample{
		Value:         r.form(value),
		IsValid:       r.layout.Validate(&wire.Packer{}, value) == nil,
		IsClamped:     len(packer.Clamped()) > 0,
		Clamped:       clampedFields(&packer),
		State:         *stateOf(packed),
		Arrives:       r.arrives(&packed, viewOf(true)),
		ArrivesPublic: r.arrives(&packed, viewOf(false)),
	})
}

// clampedFields returns the fields that a packer has clamped, or nil if it may have forgotten some. It sorts them,
// because a map's entries are packed in a random order.
func clampedFields(packer *wire.Packer) []string {
	const remembered = 8
	if len(packer.Clamped()) >= remembered {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(packer.Clamped())))
}

// recordStandalone records the delta of the struct's standalone codec. The base is sometimes the sample itself.
func (r *recorder[T]) recordStandalone(sample int) {
	vector := standalone{Sample: sample, Base: max(sample-r.rand.IntN(3), fromZero)}
	var base *T
	if vector.Base != fromZero {
		base = r.valueOf(vector.Base)
	}
	var err error
	vector.Bytes, err = r.layout.AppendDelta(nil, base, r.valueOf(sample))
	r.must(err)
	r.vectors.Standalone = append(r.vectors.Standalone, vector)
}

// damage returns a copy of some bytes with one random change.
func (r *recorder[T]) damage(data []byte) []byte {
	data = slices.Clone(data)
	if len(data) == 0 {
		return []byte{byte(r.rand.Uint32())}
	}
	at := r.rand.IntN(len(data))
	switch r.rand.IntN(8) {
	case 0:
		return data[:at]
	case 1:
		return append(data, byte(r.rand.IntN(2)))
	case 2:
		data[at] = pick[byte](r.rand, 0, 0xff, byte(r.rand.Uint32()))
	default:
		data[at] ^= 1 << r.rand.IntN(8)
	}
	return data
}
