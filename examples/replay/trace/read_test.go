package trace

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const clean = "tick,id,x,yaw\n3,1,0.5,90\n3,2,-1,0\n5,1,2,0\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := &Trace{FirstTick: 3, Ticks: [][]Row{
		{{ID: 1, Player: true, Pos: [3]float64{0.5}, Yaw: 90}, {ID: 2, Player: true, Pos: [3]float64{-1}}},
		nil,
		{{ID: 1, Player: true, Pos: [3]float64{2}}},
	}}
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err := writer.Write([]byte(clean))
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":      clean,
		"gzip":       zipped.String(),
		"Windows":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":     "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"UTF-16 BE":  "\xfe\xff\x00" + strings.Join(strings.Split(clean, ""), "\x00"),
		"old Mac":    strings.ReplaceAll(clean, "\n", "\r"),
		"capitals":   strings.ToUpper(clean),
		"semicolons": strings.ReplaceAll(clean, ",", " ; "),
		"padded":     strings.ReplaceAll(clean, "\n", ",,\n,,,\n\n"),
		"reordered":  "Yaw,note,X,ID,Tick\n0,\"a,b\",2e0,1.0,5\n0,,-1,2,3\n90,,.5,1,3",
	} {
		got, err := Read(strings.NewReader(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "no rows",
		"0,1,2\n":                  `line 1, column 1: the header has no "tick" column`,
		"tick,id,x,X\n":            `line 1, column 4: the header has "x" twice`,
		clean + "6,1,abc,0\n":      `line 5, column 3: x is "abc": not a number`,
		clean + "6,1,NaN,0\n":      "line 5, column 3",
		clean + "6,1,40000,0\n":    "line 5, column 3: x is \"40000\": beyond ±32768",
		clean + "6.5,1,0,0\n":      "line 5, column 1: tick is \"6.5\": not a whole number",
		clean + "6,1\n":            "line 5, column 3: the row has 2 fields and the header 4",
		clean + "3,2,0,0\n":        "line 5, column 1: tick 3 already has a row for id 2, on line 3",
		clean + "99999999,1,0,0\n": "line 5, column 1: tick 99999999 is too far",
		clean + "6,1,\"0\"x,0\n":   "line 5, column",
		"tick;id;x\n0;0;1,5\n":     "decimal point",
		"\x1f\x8b\x08":             "EOF",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("id;tick;qw;vz\r1;-9223372036854775808;1;1\r1;9223372036854775807;1;1"))
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := Read(bytes.NewReader(text))
		if err == nil && (got.Rows() == 0 || len(got.Ticks) > MaxTicks) {
			t.Errorf("accepted %d rows over %d ticks", got.Rows(), len(got.Ticks))
		}
	})
}
