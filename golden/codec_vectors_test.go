package golden

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/netgen-go/netgen/golden/internal/sample"
	"github.com/netgen-go/netgen/runtime/wire"
)

func TestLayoutVector(t *testing.T) {
	_, model := checked(t, "internal/sample")
	compareLayout(t, "vectors/layout.json", model)
}

// writeDeltas writes one vector for each value. The base of each delta is the previous value as it arrived.
func writeDeltas[T any](t *testing.T, out *json.Encoder, codec wire.Codec[T], values ...T) {
	t.Helper()
	var base T
	for _, v := range values {
		delta, err := codec.AppendDelta(nil, &base, &v)
		must(t, err)
		var arrives T
		must(t, codec.DecodeDelta(&arrives, &base, delta))
		exact, err := codec.AppendExact(nil, &v)
		must(t, err)
		must(t, out.Encode(struct {
			Struct  string `json:"struct"`
			Base    T      `json:"base"`
			Value   T      `json:"value"`
			Delta   string `json:"delta"`
			Arrives T      `json:"arrives"`
			Exact   string `json:"exact"`
		}{reflect.TypeFor[T]().Name(), base, v, hex.EncodeToString(delta), arrives, hex.EncodeToString(exact)}))
		base = arrives
	}
}

func TestCodecVectors(t *testing.T) {
	var lines bytes.Buffer
	out := json.NewEncoder(&lines)

	usual := sample.Numbers{
		On:      true,
		Small:   -3,
		Percent: 99,
		Offset:  1234,
		Count:   300,
		Wide:    -5_000_000_000,
		Stance:  sample.Prone,
		Exact:   1.5,
		Precise: math.Pi,
		Ranged:  0.3,
		Pos:     sample.Vec{X: 1.234, Z: -99},
		Far:     123456789.125,
		Raised:  4.25,
		Colour:  [4]float32{1, 0.5, 0.25, 0},
		Pitch:   179.9,
		Rot:     [4]float32{0.5, -0.5, 0.1, 0.7},
	}
	nudged := usual
	nudged.Pos.X = 1.25
	nudged.Pitch = -179.9
	nudged.Count = 299
	extreme := sample.Numbers{
		Small:   math.MinInt8,
		Percent: 200,
		Offset:  9000,
		Count:   math.MaxUint16,
		Wide:    math.MaxInt64,
		Stance:  sample.Flying,
		Exact:   -math.MaxFloat32,
		Precise: -1e-300,
		Ranged:  2,
		Pos:     sample.Vec{X: -500, Y: 100, Z: 0.005},
		Far:     -1e9,
		Raised:  100,
		Pitch:   720.05,
		Rot:     [4]float32{-0.9, 0.1, 0.3, -0.3},
	}
	even := extreme
	even.Rot = [4]float32{0.5, 0.5, -0.5, 0.5}
	writeDeltas(t, out, sample.NumbersCodec, sample.Numbers{}, usual, usual, nudged, extreme, even, sample.Numbers{})

	bent := sample.Skeleton{
		Flags:  [20]bool{0: true, 19: true},
		Joints: [9]sample.Joint{2: {Bend: -1.5}, 8: {Bend: 5, Locked: true}},
	}
	writeDeltas(t, out, sample.SkeletonCodec, bent, sample.Skeleton{Flags: bent.Flags})

	full := sample.Letter{
		Text:   "héllo",
		Raw:    []byte{0, 255},
		Path:   []sample.Vec{{X: 1, Y: -8}, {Z: 7.4}},
		Scores: map[string]int32{"b": -1, "a": 70000, "ab": 0},
		Target: &usual,
		Sent:   time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC),
		Stamp:  9,
	}
	edited := full
	edited.Text = ""
	edited.Target = &extreme
	emptyButNotNil := sample.Letter{Raw: []byte{}, Path: []sample.Vec{}, Scores: map[string]int32{}}
	writeDeltas(t, out, sample.LetterCodec, full, edited, emptyButNotNil, sample.Letter{})

	writeDeltas(t, out, sample.VitalsCodec, sample.Vitals{Health: 100, Ammo: 30, Shield: 5})
	writeDeltas(t, out, sample.BagCodec, sample.Bag{Items: []string{"rope", ""}, Coins: -1, Diary: "day one"})
	compare(t, "vectors/codec.jsonl", lines.Bytes())
}
