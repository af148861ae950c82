package golden

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/netgen-go/netgen/internal/layout/model"
)

func TestModelVector(t *testing.T) {
	_, pkg := checked(t, "internal/sample")
	text, err := json.MarshalIndent(model.NewDocument(pkg.Model()), "", "  ")
	must(t, err)
	compare(t, "vectors/model.json", append(text, '\n'))
}

// A client in another language has only the model's JSON and the manual. This test decodes every
// codec vector in the same way, without the generated code and without package layout.
func TestTheModelAloneDecodesTheCodecVectors(t *testing.T) {
	text, err := os.ReadFile("vectors/model.json.golden")
	must(t, err)
	var document struct {
		Packages []struct{ Structs []modelStruct }
	}
	must(t, json.Unmarshal(text, &document))
	decoders := map[string]*modelDecoder{}
	for _, s := range document.Packages[0].Structs {
		decoders[s.Name] = newModelDecoder(t, s)
	}

	vectors, err := os.ReadFile("vectors/codec.jsonl.golden")
	must(t, err)
	for line := range bytes.Lines(vectors) {
		var vector struct {
			Struct  string
			Delta   string
			Arrives any
		}
		must(t, json.Unmarshal(line, &vector))
		delta, err := hex.DecodeString(vector.Delta)
		must(t, err)

		// The base of each vector is the previous vector of the same struct.
		got := decoders[vector.Struct].decode(delta)
		// The vectors give a float32 in its shortest digits, which differ slightly from its exact value.
		if diff := cmp.Diff(vector.Arrives, got, cmpopts.EquateApprox(1e-7, 0)); diff != "" {
			t.Errorf("%s from %s (-want +got):\n%s", vector.Struct, vector.Delta, diff)
		}
	}
}
