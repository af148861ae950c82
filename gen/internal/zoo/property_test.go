package zoo

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/wire"
)

// diff compares two values. It compares floats bit for bit, so that -0 differs from 0 and NaN equals itself.
func diff[T any](want, got *T) string {
	return cmp.Diff(want, got,
		cmp.Exporter(func(reflect.Type) bool { return true }),
		cmp.Comparer(func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }),
		cmp.Transformer("float32", func(m Metres) float32 { return float32(m) }),
		cmp.Comparer(func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quantized[T any](t *testing.T, codec wire.Codec[T], v *T) *T {
	t.Helper()
	q := *v
	must(t, codec.Quantize(&q))
	return &q
}

func TestProperties(t *testing.T) {
	t.Run("Integers", properties[Integers](IntegersCodec, 2000))
	t.Run("Floats", properties[Floats](FloatsCodec, 2000))
	t.Run("Arrays", properties[Arrays](ArraysCodec, 30))
	t.Run("Steady", properties[Steady](SteadyCodec, 500))
	t.Run("Containers", properties(ContainersCodec, 100))
	t.Run("Caster", properties(CasterCodec, 100))
	t.Run("Converted", properties(ConvertedCodec, 100))
	t.Run("Inlines", properties(InlinesCodec, 500))
	t.Run("Empty", properties[Empty](EmptyCodec, 1))
	t.Run("Pair", properties[Pair](PairCodec, 50))
}

// properties sends a chain of random values, each as a delta from the one before. The sender's base is
// never quantised, and the receiver's base always is.
func properties[T any](codec wire.Codec[T], rounds int) func(*testing.T) {
	return func(t *testing.T) {
		t.Parallel()
		r := rand.New(rand.NewPCG(1, 2))
		var sent *T
		held := new(T)
		for range rounds {
			next := random[T](r)
			base := held
			if sent == nil {
				base = nil
			} else if r.IntN(2) == 0 {
				*next = *sent
				mutate(r, reflect.ValueOf(next).Elem(), 0.1)
			}
			want := quantized(t, codec, next)
			if d := diff(want, quantized(t, codec, want)); d != "" {
				t.Fatalf("Quantize is not idempotent (-once +twice):\n%s", d)
			}
			buf, err := codec.AppendDelta(nil, sent, next)
			must(t, err)
			refusesDamage(t, r, buf, func(out *T, buf []byte) error { return codec.DecodeDelta(out, base, buf) })
			must(t, codec.DecodeDelta(held, base, buf))
			clear(buf)
			if diff(want, held) != "" {
				t.Fatalf("delta (-want +got):\n%s", diff(want, held))
			}
			buf, err = codec.AppendDelta(nil, next, want)
			if err != nil || len(buf) != 1 {
				t.Fatalf("no change took %d bytes, %v", len(buf), err)
			}
			checkExact(t, r, codec, next)
			sent = next
		}
	}
}

func checkExact[T any](t *testing.T, r *rand.Rand, codec wire.Codec[T], v *T) {
	t.Helper()
	buf, err := codec.AppendExact(nil, v)
	must(t, err)
	if again, _ := codec.AppendExact(nil, v); !bytes.Equal(buf, again) {
		t.Fatal("one value gave two encodings")
	}
	got := random[T](r)
	must(t, codec.DecodeExact(got, buf))
	if d := diff(v, got); d != "" {
		t.Fatalf("exact form (-want +got):\n%s", d)
	}
	refusesDamage(t, r, buf, codec.DecodeExact)
}

func refusesDamage[T any](t *testing.T, r *rand.Rand, buf []byte, decode func(*T, []byte) error) {
	t.Helper()
	damaged := [][]byte{append(bytes.Clone(buf), 0)}
	if len(buf) > 0 {
		damaged = append(damaged, buf[:len(buf)-1], buf[:r.IntN(len(buf))])
	}
	for _, input := range damaged {
		var out T
		if decode(&out, input) == nil || !reflect.ValueOf(out).IsZero() {
			t.Fatalf("%d of %d bytes: accepted, or changed the destination", len(input), len(buf))
		}
	}
}

// The standalone codecs use one baseline. The runtime uses two, at any spacing.
func TestPredictionFromTwoBaselines(t *testing.T) {
	t.Run("Integers", twoBaselines(&netgenIntegers_layout))
	t.Run("Floats", twoBaselines(&netgenFloats_layout))
	t.Run("Arrays", twoBaselines(&netgenArrays_layout))
	t.Run("Steady", twoBaselines(&netgenSteady_layout))
}

func twoBaselines[T any](layout *wire.Layout[T]) func(*testing.T) {
	return func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		state := func() wire.State {
			s := layout.NewState()
			layout.Pack(&wire.Packer{}, &s, random[T](r))
			return s
		}
		for range 200000 / layout.Lanes / 4 {
			older := state()
			newer := state()
			cur := state()
			got := layout.NewState()
			then := 1 + r.Uint64N(pick[uint64](r, 1, limits.History-2))
			now := then + 1 + r.Uint64N(limits.History-1-then)
			base := wire.Baseline{New: newer.Lanes, Old: older.Lanes, Slope: wire.SlopeOf(0, then, now)}
			w := wire.WriterOn(make([]byte, layout.MaxBits/8+1+wire.Slack))
			layout.Encode(&w, &cur, &base, wire.Whole)
			if w.Len() > layout.MaxBits {
				t.Fatalf("took %d bits, over the stated worst case of %d", w.Len(), layout.MaxBits)
			}
			reader := wire.ReaderOn(w.Bytes())
			layout.Decode(&reader, &got, &base, wire.Whole)
			must(t, reader.Finish())
			if d := cmp.Diff(cur.Lanes, got.Lanes); d != "" {
				t.Fatalf("lanes (-want +got):\n%s", d)
			}
		}
	}
}

// FuzzDecode checks that any value that a decoder accepts is in range, so that quantising does not change it.
func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		addSeeds[Integers](f, r, IntegersCodec)
		addSeeds[Floats](f, r, FloatsCodec)
		addSeeds[Arrays](f, r, ArraysCodec)
		addSeeds[Steady](f, r, SteadyCodec)
		addSeeds(f, r, ContainersCodec)
		addSeeds(f, r, CasterCodec)
		addSeeds(f, r, InlinesCodec)
		addSeeds(f, r, ConvertedCodec)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		decodesInRange[Integers](t, IntegersCodec, input)
		decodesInRange[Floats](t, FloatsCodec, input)
		decodesInRange[Arrays](t, ArraysCodec, input)
		decodesInRange[Steady](t, SteadyCodec, input)
		decodesInRange(t, ContainersCodec, input)
		decodesInRange(t, CasterCodec, input)
		decodesInRange(t, InlinesCodec, input)
		decodesInRange(t, ConvertedCodec, input)
	})
}

// addSeeds adds valid inputs with one bit flipped. Such an input is often still valid.
func addSeeds[T any](f *testing.F, r *rand.Rand, codec wire.Codec[T]) {
	delta, _ := codec.AppendDelta(nil, nil, random[T](r))
	exact, _ := codec.AppendExact(nil, random[T](r))
	for _, seed := range [][]byte{delta, exact} {
		seed[r.IntN(len(seed))] ^= 1 << r.IntN(8)
		f.Add(seed)
	}
}

func decodesInRange[T any](t *testing.T, codec wire.Codec[T], input []byte) {
	t.Helper()
	var out T
	if codec.DecodeDelta(&out, nil, input) == nil {
		before, err := codec.AppendExact(nil, &out)
		must(t, err)
		if after, _ := codec.AppendExact(nil, quantized(t, codec, &out)); !bytes.Equal(before, after) {
			t.Fatalf("accepted a value that is out of range:\n%s", diff(quantized(t, codec, &out), &out))
		}
	}
	if codec.DecodeExact(&out, input) == nil {
		_, err := codec.AppendExact(nil, &out)
		must(t, err)
	}
}
