package zoo

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/runtime/wire"
)

func TestALayoutAloneDecodesAndPrintsWhatGeneratedCodeDoes(t *testing.T) {
	t.Run("Integers", readsAlike(&netgenIntegers_layout))
	t.Run("Floats", readsAlike(&netgenFloats_layout))
	t.Run("Arrays", readsAlike(&netgenArrays_layout))
	t.Run("Containers", readsAlike(&netgenContainers_layout))
	t.Run("Caster", readsAlike(&netgenCaster_layout))
}

func readsAlike[T any](l *wire.Layout[T]) func(*testing.T) {
	return func(t *testing.T) {
		root, err := layout.Parse([]byte(l.Fields))
		must(t, err)
		r := rand.New(rand.NewPCG(9, 10))
		printer := layout.NewPrinter(root)
		for range 200 {
			cur := l.NewState()
			before := l.NewState()
			got := printer.Shape().NewState()
			l.Pack(&wire.Packer{}, &cur, random[T](r))
			l.Pack(&wire.Packer{}, &before, pick(r, new(T), random[T](r)))
			var w wire.Writer
			base := before.Alone()
			w.Reserve(l.MaxBits)
			l.Encode(&w, &cur, &base, wire.Whole)
			reader := wire.ReaderOn(w.Bytes())
			printer.Shape().Decode(&reader, &got, &base, wire.Whole)
			must(t, reader.Finish())
			if !got.Equal(&cur) {
				t.Fatalf("got %v, want %v", got, cur)
			}
			var want T
			must(t, l.Unpack(&want, &cur, wire.Whole))
			text, err := printer.Append(nil, &got)
			must(t, err)
			decoder := json.NewDecoder(strings.NewReader(string(text)))
			decoder.UseNumber()
			var printed any
			must(t, decoder.Decode(&printed))
			comparePrinted(t, root, reflect.ValueOf(want), printed)
		}
	}
}

// comparePrinted checks every number and string, and the length of every map.
func comparePrinted(t *testing.T, n *layout.Node, want reflect.Value, got any) {
	fail := func() { t.Fatalf("%s is %v, and was printed as %v", n.Name, want, got) }
	switch n.Kind {
	case layout.Struct:
		for _, field := range n.Fields {
			comparePrinted(t, field, want.FieldByName(field.Name), got.(map[string]any)[field.Name])
		}
	case layout.Array, layout.Slice:
		list, _ := got.([]any)
		if len(list) != want.Len() {
			fail()
		}
		for i, element := range list {
			comparePrinted(t, n.Elem, want.Index(i), element)
		}
	case layout.Map:
		if got != nil && reflect.ValueOf(got).Len() != want.Len() || (got == nil) != want.IsNil() {
			fail()
		}
	case layout.Pointer:
		if !want.IsNil() {
			comparePrinted(t, n.Elem, want.Elem(), got)
		} else if got != nil {
			fail()
		}
	case layout.Union:
		for _, member := range n.Fields {
			if printed, _ := got.(map[string]any); printed[member.Name] != nil {
				comparePrinted(t, member, reflect.Indirect(want.Elem()), printed[member.Name])
			}
		}
		if (got == nil) != want.IsNil() {
			fail()
		}
	case layout.Float, layout.Grid, layout.Angle:
		v, err := strconv.ParseFloat(fmt.Sprint(got), n.TypeBits())
		near := v == want.Float() || math.Abs(v-want.Float()) <= 2e-7*math.Abs(v)
		bothNaN := math.IsNaN(v) && math.IsNaN(want.Float())
		if err != nil || !near && !bothNaN {
			fail()
		}
	case layout.Int:
		if want.CanInt() && fmt.Sprint(got) != fmt.Sprint(want.Int()) ||
			want.CanUint() && fmt.Sprint(got) != fmt.Sprint(want.Uint()) {
			fail()
		}
	case layout.Bool:
		if got != want.Bool() {
			fail()
		}
	case layout.String:
		if got != string([]rune(want.String())) {
			fail()
		}
	}
}

func TestPrintingNamesEnumsAndSpellsOutTheRest(t *testing.T) {
	v := Containers{
		Raw:     []byte("hi"),
		Scores:  map[string]int32{"a": 1},
		Heights: map[Cell]float32{{1, 2}: 1.5},
		Born:    time.Time{},
		Ammo:    1,
		Numbers: []Integers{{Mode: Fly, Team: Red}},
		Reals:   []Floats{{Exact32: float32(math.Inf(1)), Rot: Quat{Z: 1}}},
	}
	state := netgenContainers_layout.NewState()
	netgenContainers_layout.Pack(&wire.Packer{}, &state, &v)
	text, err := layout.NewPrinter(layout.Generated(netgenContainers_layout.Fields)).Append(nil, &state)
	must(t, err)
	for _, want := range []string{
		`"Raw":"aGk="`,
		`"Scores":{"a":1}`,
		`"Heights":[[{"X":1,"Y":2},1.5]]`,
		`"Mode":"Fly","Team":"Red"`,
		`"Exact32":"+Inf"`,
		`"Rot":{"X":0,"Y":0,"Z":1,"W":0}`,
		`"Target":null`,
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("there is no %s in %s", want, text)
		}
	}
}

func FuzzLayout(f *testing.F) {
	for _, fields := range []string{
		netgenIntegers_layout.Fields,
		netgenArrays_layout.Fields,
		netgenFloats_layout.Fields,
		netgenContainers_layout.Fields,
		netgenCaster_layout.Fields,
		netgenInlines_layout.Fields,
	} {
		f.Add([]byte(fields), []byte("\xff\x01\x7f\x33\xff\xff\x10"))
	}
	f.Fuzz(func(_ *testing.T, text, delta []byte) {
		if root, err := layout.Parse(text); err == nil {
			printer := layout.NewPrinter(root)
			r := wire.ReaderOn(delta)
			state := printer.Shape().NewState()
			base := state.Alone()
			printer.Shape().Decode(&r, &state, &base, wire.Whole)
			_, _ = printer.Append(nil, &state)
		}
	})
}
