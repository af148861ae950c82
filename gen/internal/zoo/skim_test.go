package zoo

import (
	"math/rand/v2"
	"testing"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/wire"
)

func TestSkimmingCountsEveryBitOnce(t *testing.T) {
	t.Run("Integers", skims(&netgenIntegers_layout))
	t.Run("Floats", skims(&netgenFloats_layout))
	t.Run("Arrays", skims(&netgenArrays_layout))
	t.Run("Steady", skims(&netgenSteady_layout))
	t.Run("Containers", skims(&netgenContainers_layout))
	t.Run("Custom", skims(&netgenCustom_layout))
}

func skims[T any](l *wire.Layout[T]) func(*testing.T) {
	return func(t *testing.T) {
		r := rand.New(rand.NewPCG(5, 6))
		plan := layout.NewPlan(layout.Generated(l.Fields))
		check := func(w *wire.Writer, view wire.View, skim func(*wire.Reader, wire.View, layout.Count)) {
			reader := wire.ReaderOn(w.Bytes())
			total := 0
			skim(&reader, view, func(_ *layout.Leaf, bits int) { total += bits })
			must(t, reader.Finish())
			if total != w.Len() {
				t.Fatalf("counted %d bits of %d", total, w.Len())
			}
		}
		for range 200 {
			v := random[T](r)
			cur := l.NewState()
			before := l.NewState()
			view := pick(r, wire.Whole, wire.Whole.Public())
			l.Pack(&wire.Packer{}, &cur, v)
			l.Pack(&wire.Packer{}, &before, pick(r, v, random[T](r), random[T](r)))
			var w wire.Writer
			base := before.Alone()
			w.Reserve(l.MaxBits)
			l.Encode(&w, &cur, &base, view)
			check(&w, view, func(r *wire.Reader, view wire.View, count layout.Count) { plan.Skim(r, nil, view, count) })
			if l.Blobs == 0 {
				w.Reset()
				l.WriteExact(&wire.Packer{}, &w, v, view)
				check(&w, view, plan.SkimExact)
			}
		}
	}
}

func TestSameSeesEveryChangeThatWouldTravel(t *testing.T) {
	t.Run("Integers", sameIsSound(&netgenIntegers_layout))
	t.Run("Floats", sameIsSound(&netgenFloats_layout))
	t.Run("Arrays", sameIsSound(&netgenArrays_layout))
}

// sameIsSound changes one lane at a time, and checks that Same never calls two values equal if their states differ.
func sameIsSound[T any](l *wire.Layout[T]) func(*testing.T) {
	return func(t *testing.T) {
		r := rand.New(rand.NewPCG(7, 8))
		sameCount := 0
		for range 2000 {
			var a, b T
			from := l.NewState()
			to := l.NewState()
			other := l.NewState()
			l.Pack(&wire.Packer{}, &from, pick(r, &a, random[T](r)))
			l.Pack(&wire.Packer{}, &other, random[T](r))
			must(t, l.Unpack(&a, &from, wire.Whole))
			lane := r.IntN(l.Lanes)
			to.Set(&from)
			to.Lanes[lane] = other.Lanes[lane]
			must(t, l.Unpack(&b, &to, wire.Whole))
			l.Pack(&wire.Packer{}, &from, &a)
			l.Pack(&wire.Packer{}, &to, &b)
			if l.Same(&a, &b) {
				sameCount++
				if !from.Equal(&to) {
					t.Fatalf("it missed a change to lane %d:\n%s", lane, diff(&a, &b))
				}
			}
		}
		if sameCount == 0 {
			t.Error("it never found two values the same")
		}
	}
}
