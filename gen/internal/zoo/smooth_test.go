package zoo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/wire"
)

// flight returns the state of a Steady at a time. Its speeds, and the noise on them, come from the seed.
func flight(seed uint64, at uint64) wire.State {
	r := rand.New(rand.NewPCG(seed, 0))
	noise := rand.New(rand.NewPCG(seed, at+1))
	roughness := pick(r, 0, 0, 1, 3, 20, 1000)
	// along returns a number of steps that is at rest in one case out of three.
	along := func() float64 {
		start, speed, moves := 100*r.NormFloat64(), 20*r.NormFloat64(), r.IntN(3) > 0
		if !moves {
			return start
		}
		return start + speed*float64(at) + float64(roughness)*noise.NormFloat64()
	}
	var v Steady
	v.Pos.X, v.Pos.Y, v.Pos.Z = float32(along()/100), float32(along()/100), float32(along()/100)
	v.Flat = [2]float32{float32(along() / 2), float32(along() / 2)}
	v.Far = [3]float64{1e9 + along()/1000, along() / 1000, along() * 1e6}
	v.Full = along() * pick(r, 1, 1e7)
	v.Yaw = float32(along() * pick(r, 0.1, 10))
	v.Hidden = float32(along() / 10)
	v.Rot.X, v.Rot.W = math.Sincos(along() / 300)
	for i := range v.Joints {
		sin, cos := math.Sincos(along() / 300)
		v.Joints[i] = Joint{Rot: [4]float32{1: float32(sin), 3: float32(cos)}, Length: float32(along() / 500)}
	}
	state := netgenSteady_layout.NewState()
	netgenSteady_layout.Pack(&wire.Packer{}, &state, &v)
	return state
}

// threeBaselines returns baselines of a flight at random spacings, and the time that a record would have.
func threeBaselines(seed uint64) (base wire.Baseline, now uint64) {
	r := rand.New(rand.NewPCG(seed, 1))
	newer := limits.FarSpan + r.Uint64N(pick[uint64](r, 1, 20))
	older := newer - 1 - r.Uint64N(pick(r, 1, newer))
	now = newer + 1 + r.Uint64N(pick(r, 1, limits.History-1-newer))
	return wire.Baseline{
		New:      flight(seed, newer).Lanes,
		Old:      flight(seed, older).Lanes,
		Far:      flight(seed, 0).Lanes,
		Slope:    wire.SlopeOf(older, newer, now),
		FarSlope: wire.FarSlopeOf(0, newer, now),
	}, now
}

func TestSmoothFieldsArriveExactlyAndAreMetered(t *testing.T) {
	l := &netgenSteady_layout
	plan := layout.NewPlan(layout.Generated(l.Fields))
	for seed := range uint64(5000) {
		base, now := threeBaselines(seed)
		cur := flight(seed, now)
		w := wire.WriterOn(make([]byte, l.MaxBits/8+1+wire.Slack))
		l.Encode(&w, &cur, &base, wire.Whole)

		skimming := wire.ReaderOn(w.Bytes())
		counted := 0
		plan.Skim(&skimming, &base, wire.Whole, func(_ *layout.Leaf, bits int) { counted += bits })
		if counted != w.Len() {
			t.Fatalf("seed %d: counted %d bits of %d", seed, counted, w.Len())
		}

		// A client decodes in place, over its copy of the newer baseline.
		got := wire.State{Lanes: base.New}
		r := wire.ReaderOn(w.Bytes())
		l.Decode(&r, &got, &base, wire.Whole)
		must(t, r.Finish())
		if !slices.Equal(got.Lanes, cur.Lanes) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got.Lanes, cur.Lanes)
		}
	}
}

// FuzzDecodeSmooth checks that whatever a decoder accepts against three baselines is a valid state.
func FuzzDecodeSmooth(f *testing.F) {
	l := &netgenSteady_layout
	for seed := range uint64(20) {
		base, now := threeBaselines(seed)
		var w wire.Writer
		w.Reserve(l.MaxBits)
		l.Encode(&w, new(flight(seed, now)), &base, wire.Whole)
		f.Add(seed, w.Bytes())
	}
	f.Fuzz(func(t *testing.T, seed uint64, input []byte) {
		base, _ := threeBaselines(seed)
		got := l.NewState()
		r := wire.ReaderOn(input)
		l.Decode(&r, &got, &base, wire.Whole)
		if r.Err() != nil {
			return
		}
		var v Steady
		must(t, l.Unpack(&v, &got, wire.Whole))
		again := l.NewState()
		var packer wire.Packer
		l.Pack(&packer, &again, &v)
		if !again.Equal(&got) || len(packer.Clamped()) > 0 {
			t.Fatalf("it accepted %v, which packs as %v", got.Lanes, again.Lanes)
		}
	})
}
