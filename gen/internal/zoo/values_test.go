package zoo

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/gen/internal/zoo/foreign"
	"github.com/netgen-go/netgen/runtime/wire"
)

func TestIntegersAreClamped(t *testing.T) {
	got := Integers{
		I64:      math.MinInt64,
		U64:      math.MaxUint64,
		Percent:  101,
		Below:    -901,
		Around:   5,
		Lopsided: -2,
		Team:     Red,
	}
	want := Integers{
		I64:      math.MinInt64,
		U64:      math.MaxUint64,
		Percent:  100,
		Above:    1000,
		Below:    -900,
		Around:   4,
		Fixed:    7,
		Huge:     18446744073709551000,
		Lopsided: -1,
		Team:     Red,
	}
	must(t, IntegersCodec.Quantize(&got))
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestFloatsAreQuantised(t *testing.T) {
	nan := float32(math.NaN())
	inf := float32(math.Inf(1))
	got := Floats{
		Exact64: math.Copysign(0, -1),
		Pos:     foreign.Vec{X: 9000, Y: nan, Z: 1.0011},
		Open:    1e30,
		Far:     [3]float64{0.3004, -1e9, 0},
		Colour:  [4]float32{-1, inf, 0.504, 2},
		Offset:  4.3,
		Ranged:  5,
		Yaw:     -0.01,
		Pitch:   180,
		Odd:     2,
		Unstuck: 190,
		Rot:     Quat{W: -2},
		Coarse:  [4]float32{nan, 1, 0, 0},
	}
	want := Floats{
		Exact64: math.Copysign(0, -1),
		Pos:     foreign.Vec{X: 512, Z: 1.002},
		Open:    1 << 22,
		Far:     [3]float64{0.3, -1e9, 0},
		Colour:  [4]float32{0, 0, 0.5, 1},
		Offset:  4.2,
		Ranged:  0.7,
		AtMost:  -2,
		Pitch:   -180,
		Odd:     16,
		Unstuck: -170,
		Rot:     Quat{W: 1},
		Coarse:  [4]float32{0, 0, 0, 1},
		Fine:    foreign.Quat{W: 1},
	}
	var packer wire.Packer
	state := netgenFloats_layout.NewState()
	netgenFloats_pack(&packer, &state, &Floats{Pos: foreign.Vec{Y: 513}, Offset: 3, Ranged: 0.5, AtMost: -2, Yaw: 720})
	if clamped := packer.Clamped(); !slices.Equal(clamped, []string{"Pos.Y"}) {
		t.Errorf("clamped %q, want only Pos.Y", clamped)
	}
	must(t, FloatsCodec.Quantize(&got))
	if d := diff(&want, &got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestErrorIsWithinHalfAStep(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		v := Floats{
			Pos:     foreign.Vec{X: 1024*r.Float32() - 512},
			Yaw:     1000*r.Float32() - 500,
			Radians: 20*r.Float32() - 10,
		}
		q := quantized[Floats](t, FloatsCodec, &v)
		const rounding = 4e-5
		if math.Abs(float64(q.Pos.X-v.Pos.X)) > 0.001+rounding ||
			math.Abs(math.Remainder(float64(q.Yaw-v.Yaw), 360)) > 0.05+rounding || q.Yaw < 0 || q.Yaw >= 360 ||
			math.Abs(math.Remainder(float64(q.Radians-v.Radians), 2*math.Pi)) > 0.0005+rounding {
			t.Fatalf("%+v became %+v", v, q)
		}
	}
}

// When two components are almost equally large, quantising twice must still choose the same one as the largest.
func TestQuaternionsNearATieAreStable(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 20000 {
		part := func() float64 { return pick(r, 1.0, -1, 1, 0) + r.NormFloat64()*pick(r, 0, 1e-7, 1e-3) }
		rot := Quat{1, part(), part(), part()}
		norm := math.Sqrt(rot.W*rot.W + rot.X*rot.X + rot.Y*rot.Y + rot.Z*rot.Z)
		narrow := [4]float32{float32(rot.X), float32(rot.Y), float32(rot.Z), 1}
		once := quantized[Floats](t, FloatsCodec, &Floats{
			Rot:    rot,
			Coarse: narrow,
			Fine:   foreign.Quat{W: 1, V: [3]float32(narrow[:3])},
		})
		if twice := quantized[Floats](t, FloatsCodec, once); *twice != *once {
			t.Fatalf("%v (-once +twice):\n%s", rot, diff(once, twice))
		}
		if got := once.Rot; math.Abs(got.W*rot.W+got.X*rot.X+got.Y*rot.Y+got.Z*rot.Z)/norm < 0.99999 {
			t.Fatalf("%v became %v", rot, got)
		}
	}
}

func TestAnAngleTakesTheShortWay(t *testing.T) {
	across, _ := FloatsCodec.AppendDelta(nil, &Floats{Yaw: 359.9}, &Floats{Yaw: 0.1})
	within, _ := FloatsCodec.AppendDelta(nil, &Floats{Yaw: 10}, &Floats{Yaw: 10.2})
	if !slices.Equal(across, within) {
		t.Errorf("0.2 degrees is % x across zero and % x elsewhere", across, within)
	}
}

func TestRefusalsNameTheField(t *testing.T) {
	for field, test := range map[string]struct {
		v     Containers
		cause error
	}{
		"Name":           {Containers{Name: "123456789"}, wire.ErrTooLong},
		"Path":           {Containers{Path: make([]foreign.Vec, 5)}, wire.ErrTooLong},
		"Raw":            {Containers{Raw: make([]byte, 1025)}, wire.ErrTooLong},
		"Nested[]":       {Containers{Nested: [][]string{make([]string, 1025)}}, wire.ErrTooLong},
		"ByMode[key]":    {Containers{ByMode: map[Mode]map[float32]Team{2: nil}}, wire.ErrEnum},
		"Numbers[].Team": {Containers{Numbers: []Integers{{}}}, wire.ErrEnum},
	} {
		buf, err := ContainersCodec.AppendDelta([]byte{7}, nil, &test.v)
		fieldErr, ok := errors.AsType[*wire.FieldError](err)
		if !ok || fieldErr.Field != field || !errors.Is(err, test.cause) || !slices.Equal(buf, []byte{7}) {
			t.Errorf("%s: got % x, %v", field, buf, err)
		}
	}
}

func TestCustomFailuresChangeNothing(t *testing.T) {
	if _, err := CustomCodec.AppendDelta(nil, nil, &Custom{Touchy: Touchy{1}}); !errors.Is(err, ErrTouchy) {
		t.Errorf("marshal: got %v", err)
	}
	for _, code := range []byte{2, 3} {
		buf, err := CustomCodec.AppendDelta(nil, nil, &Custom{Before: 5, Touchy: Touchy{code}})
		must(t, err)
		out := Custom{Before: 9}
		err = CustomCodec.DecodeDelta(&out, nil, buf)
		if !errors.Is(err, wire.ErrMalformed) ||
			out != (Custom{Before: 9}) {
			t.Errorf("code %d: got %+v, %v", code, out, err)
		}
	}
}

func TestLocalFieldsKeepWhatTheyHeld(t *testing.T) {
	buf, err := LocalCodec.AppendDelta(nil, nil, &Local{Sent: 3, hidden: 1})
	must(t, err)
	out := &Local{Cache: make(chan int), hidden: 42}
	must(t, LocalCodec.DecodeDelta(out, nil, buf))
	if out.Sent != 3 || out.Cache == nil || out.hidden != 42 {
		t.Errorf("got %+v", out)
	}
}

func TestDecodedValuesShareNothingWithTheBase(t *testing.T) {
	base := Containers{Raw: []byte{1}, Scores: map[string]int32{"a": 1}, Target: &foreign.Vec{X: 1}}
	var out Containers
	must(t, ContainersCodec.DecodeDelta(&out, &base, []byte{0}))
	out.Raw[0], out.Scores["a"], out.Target.X = 2, 2, 2
	if base.Raw[0] != 1 || base.Scores["a"] != 1 || base.Target.X != 1 {
		t.Errorf("the base changed to %+v", base)
	}
}

func TestOwnerFieldsAreZeroForOthers(t *testing.T) {
	v := Containers{Name: "open", Secret: []uint16{7}, Ammo: 3}
	state := netgenContainers_layout.NewState()
	netgenContainers_pack(&wire.Packer{}, &state, &v)
	must(t, netgenContainers_unpack(&v, &state, wire.Whole.Public()))
	if v.Name != "open" || v.Secret != nil || v.Ammo != 0 {
		t.Errorf("got %+v", v)
	}
}

func TestACountIsCheckedBeforeItIsAllocated(t *testing.T) {
	var w wire.Writer
	w.Count(1 << 20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := wire.ReaderOn(w.Bytes())
	var out []Floats
	n := wire.ReadSlice(&r, &out, 1<<24, 1, "List")
	runtime.ReadMemStats(&after)
	if grew := after.TotalAlloc - before.TotalAlloc; n != 0 || !errors.Is(r.Err(), wire.ErrMalformed) || grew > 1<<20 {
		t.Errorf("got %d elements, %v, after allocating %d bytes", n, r.Err(), grew)
	}
}

func TestFixedLayoutsDoNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 256)
	allocs := testing.AllocsPerRun(100, func() {
		base := Floats{Yaw: 1}
		v := Floats{Pos: foreign.Vec{X: 1e9}, Exact64: 2}
		delta, _ := FloatsCodec.AppendDelta(buf, &base, &v)
		failed := FloatsCodec.DecodeDelta(&base, &base, delta) != nil || FloatsCodec.Quantize(&v) != nil
		if failed || base != v {
			t.Error("the round trip failed")
		}
		exact, _ := FloatsCodec.AppendExact(buf, &v)
		if FloatsCodec.DecodeExact(&v, exact) != nil {
			t.Error("the exact round trip failed")
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
