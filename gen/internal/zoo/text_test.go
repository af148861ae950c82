package zoo

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/gen/internal/zoo/foreign"
	"github.com/netgen-go/netgen/runtime/wire"
)

const line = "True|-128|18446744073709551615|-3|red|0.5|-1|720|0.1|1|0|0|0|1|2|3|4"

func sample() Line {
	return Line{
		On:    true,
		Small: -128,
		Big:   math.MaxUint64,
		Mode:  Back,
		Team:  Red,
		Move:  [2]Metres{0.5, -1},
		Yaw:   720,
		Exact: 0.1,
		Rot:   Quat{W: 1},
		Box:   Box[[4]uint8]{[4]uint8{1, 2, 3, 4}},
	}
}

// lineWith returns the sample line with one field replaced.
func lineWith(field int, text string) string {
	fields := strings.Split(line, "|")
	fields[field] = text
	return strings.Join(fields, "|")
}

func TestTextThatIsAccepted(t *testing.T) {
	want := sample()
	if got := string(LineCommand.AppendText([]byte(">"), &want)); got != ">"+line {
		t.Errorf("wrote %s", got)
	}
	must(t, LineCommand.Validate(&want))
	for _, text := range []string{
		line,
		"\ufeff" + line + "\r\n",
		lineWith(0, " tRUE\t"),
		lineWith(0, "1"),
		lineWith(5, "5E-01"),
		lineWith(5, "+.5"),
		lineWith(13, "+01"),
	} {
		var got Line
		if err := LineCommand.ParseText(&got, []byte(text)); err != nil || got != want {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestTextThatIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "0 fields and must have 17",
		line + "|":                           "18 fields and must have 17",
		lineWith(0, "yes"):                   `On: malformed input: field 1 is "yes"`,
		lineWith(1, "128"):                   "Small: out of range",
		lineWith(1, "--1"):                   "Small: malformed",
		lineWith(1, "1.0"):                   "Small: malformed",
		lineWith(2, "-1"):                    "Big: out of range",
		lineWith(2, "18446744073709551616"):  "Big: out of range",
		lineWith(1, "-18446744073709551615"): "Small: out of range",
		lineWith(3, "2"):                     "Mode: not a declared constant",
		lineWith(4, "Red"):                   "Team: not a declared constant",
		lineWith(6, "0,5"):                   "the decimal separator is a point",
		lineWith(7, "1e39"):                  "Yaw: out of range",
		lineWith(8, "1_0"):                   "Exact: malformed",
		lineWith(8, "0x1p-2"):                "Exact: malformed",
		lineWith(8, "Inf"):                   "Exact: malformed",
		lineWith(8, "1x1"):                   "Exact: malformed",
		lineWith(9, ""):                      "Rot.W: malformed",
	} {
		got := Line{Small: 7}
		err := LineCommand.ParseText(&got, []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || got != (Line{Small: 7}) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestNumbersAreWrittenAsDotNetDoes(t *testing.T) {
	for want, v := range map[string]float32{
		"0.0001":    1e-4,
		"9.9E-05":   9.9e-5,
		"999999900": 999999900,
		"1E+09":     1e9,
		"-0":        float32(math.Copysign(0, -1)),
		"NaN":       float32(math.NaN()),
		"-Infinity": float32(math.Inf(-1)),
		"1E-45":     1e-45,
	} {
		if got := string(wire.AppendFloat(nil, v, 32)); got != want+"|" {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestValidateNamesTheField(t *testing.T) {
	for text, field := range map[string]string{
		lineWith(2, "0"):         "Big",
		lineWith(5, "1.01"):      "Move[]",
		lineWith(7, "NaN"):       "Yaw",
		lineWith(8, "-Infinity"): "Exact",
		lineWith(10, "NaN"):      "Rot.X",
		lineWith(16, "10"):       "Box.Value[]",
	} {
		var v Line
		must(t, LineCommand.ParseText(&v, []byte(text)))
		expectField(t, LineCommand.Validate(&v), field)
	}
	nan := float32(math.NaN())
	now := time.Unix(1, 0)
	must(t, ParcelRPC.Validate(&Parcel{Note: "n", When: now, ByMode: map[Mode]*float32{Fly: nil}}))
	expectField(t, ParcelRPC.Validate(&Parcel{When: now}), "Note")
	expectField(t, ParcelRPC.Validate(&Parcel{Note: "n"}), "When")
	expectField(t, ParcelRPC.Validate(&Parcel{Path: make([]foreign.Vec, 3)}), "Path")
	expectField(t, ParcelRPC.Validate(&Parcel{Path: []foreign.Vec{{}, {Z: 10}}}), "Path[].Z")
	expectField(t, ParcelRPC.Validate(&Parcel{ByMode: map[Mode]*float32{5: nil}}), "ByMode[key]")
	expectField(t, ParcelRPC.Validate(&Parcel{ByMode: map[Mode]*float32{Fly: &nan}}), "ByMode[]")
}

func expectField(t *testing.T, err error, want string) {
	t.Helper()
	if got, ok := errors.AsType[*wire.FieldError](err); !ok || got.Field != want {
		t.Errorf("got %v, want an error in %s", err, want)
	}
}

// FuzzParseText checks that what is accepted is written in a form that reads back the same.
func FuzzParseText(f *testing.F) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		f.Add(LineCommand.AppendText(nil, random[Line](r)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var first, second Line
		if LineCommand.ParseText(&first, text) != nil {
			return
		}
		must(t, LineCommand.ParseText(&second, LineCommand.AppendText(nil, &first)))
		if d := diff(&first, &second); d != "" {
			t.Errorf("%q (-first +second):\n%s", text, d)
		}
	})
}
