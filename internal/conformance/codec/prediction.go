package codec

import (
	"github.com/netgen-go/netgen/internal/conformance/neutral"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Exact gives the operations of the runtime's package exact on one struct. Only the program that the suite generates
// can import that package.
type Exact[T any] struct {
	Shape             *wire.Shape
	Capture           func(value *T) ([]uint32, error)
	Restore           func(value *T, lanes []uint32, view wire.View) error
	Distance          func(a, b []uint32) float64
	LargestDifference func(a, b []uint32) (path string, inA, inB, severity float64)
}

func (r *recorder[T]) capture(exact Exact[T], sample int) []uint32 {
	if sample == fromZero {
		return make([]uint32, exact.Shape.Lanes)
	}
	lanes, err := exact.Capture(r.valueOf(sample))
	r.must(err)
	return append([]uint32{}, lanes...)
}

// recordExact records the exact delta to a sample from the previous one, and a damaged copy of that delta.
func (r *recorder[T]) recordExact(exact Exact[T], sample int) {
	vector := exactDelta{From: r.capture(exact, sample-1), IsOwner: r.rand.IntN(3) > 0, Onto: r.rand.IntN(calmTimes)}
	view := viewOf(vector.IsOwner)
	baseline := &wire.Baseline{New: vector.From}
	var w wire.Writer
	exact.Shape.Encode(&w, &wire.State{Lanes: r.capture(exact, sample)}, baseline, view)

	for _, data := range [][]byte{w.Bytes(), r.damage(w.Bytes())} {
		received := exact.Shape.NewState()
		reader := wire.ReaderOn(data)
		exact.Shape.Decode(&reader, &received, baseline, view)
		value := r.valueOf(vector.Onto)
		vector.damaged = damaged{Bytes: data, IsRefused: true}
		if reader.Finish() == nil && exact.Restore(value, received.Lanes, view) == nil {
			vector.damaged = damaged{Bytes: data, State: stateOf(received), Arrives: r.formIfPortable(value)}
		}
		r.vectors.Exact = append(r.vectors.Exact, vector)
	}
}

// recordBlend records how a sample compares and blends with one that is near it in time.
func (r *recorder[T]) recordBlend(exact Exact[T], sample int) {
	vector := blend{A: max(sample-pick(r.rand, 0, 1, 1, 1, 4), 0), B: sample}
	vector.T = pick(r.rand, 1, -0.5, r.rand.Float64())
	vector.Sample = pick(r.rand, vector.A, vector.A, r.rand.IntN(len(r.states)))
	a := r.valueOf(vector.A)
	b := r.valueOf(vector.B)
	value := r.valueOf(vector.Sample)
	r.layout.Shift(value, a, b, vector.T)
	vector.Shifted = r.form(value)
	vector.IsApart = r.layout.Apart(a, b)

	lanesA := r.capture(exact, vector.A)
	lanesB := r.capture(exact, vector.B)
	vector.Distance = neutral.Float(exact.Distance(lanesA, lanesB))
	if path, inA, inB, severity := exact.LargestDifference(lanesA, lanesB); path != "" {
		vector.Difference = &difference{path, neutral.Float(inA), neutral.Float(inB), neutral.Float(severity)}
	}
	r.vectors.Blends = append(r.vectors.Blends, vector)
}
