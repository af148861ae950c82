package golden

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/wire"
)

// The types below follow docs/layout-model.md. They are deliberately not the types that write the JSON.

type modelStruct struct {
	Name   string
	Fields []modelField
	Delta  struct {
		Words    int
		Blobs    int
		Sections []struct {
			FirstBlob int
			BlobCount int
			modelBody
		}
	}
}

type modelField struct {
	Name string
	Axis string
	Type *modelType
}

type modelType struct {
	Kind   string
	Scalar string
	Lane   struct {
		Origin   int64 `json:",string"`
		Min      int64 `json:",string"`
		Max      string
		Bits     uint
		Words    int
		Variable bool
	}
	Step          struct{ Numerator, Denominator float64 }
	ComponentBits uint
	Constants     []struct{ Value string }
	Length        int
	MaxLength     int
	Fields        []modelField
	Key           *modelType
	Element       *modelType
}

type modelBody struct {
	Leaves   []modelLeaf
	Vectors  [][]modelLane
	Discrete [][]modelLane
	Arrays   []int
}

type modelLeaf struct {
	Path    []string
	Word    int
	Blob    int
	Element *struct {
		Words int
		Blobs int
		modelBody
	}
}

type modelLane struct {
	Leaf     int
	Word     int
	Encoding string
	Bits     uint
}

// at follows a leaf's path from the type of its body.
func (typ *modelType) at(path []string) *modelType {
	for _, step := range path {
		if typ.Kind == "array" {
			typ = typ.Element
			continue
		}
		typ = typ.Fields[slices.IndexFunc(typ.Fields, func(f modelField) bool { return f.Name == step })].Type
	}
	return typ
}

// modelDecoder applies a series of deltas of one struct. It gives each value in the types that
// encoding/json uses for an any.
type modelDecoder struct {
	t     *testing.T
	model modelStruct
	root  *modelType
	words []uint32
	blobs [][]byte
	// offsets has the position of each leaf in the whole state. The key is the full path, joined by dots.
	offsets map[string]stateOffset
}

type stateOffset struct{ word, blob int }

func newModelDecoder(t *testing.T, s modelStruct) *modelDecoder {
	d := &modelDecoder{
		t:       t,
		model:   s,
		root:    &modelType{Kind: "struct", Fields: s.Fields},
		words:   make([]uint32, s.Delta.Words),
		blobs:   make([][]byte, s.Delta.Blobs),
		offsets: map[string]stateOffset{},
	}
	for _, section := range s.Delta.Sections {
		d.findOffsets(section.modelBody, d.root, "", stateOffset{})
	}
	return d
}

func (d *modelDecoder) findOffsets(body modelBody, typ *modelType, bodyPath string, start stateOffset) {
	for _, leaf := range body.Leaves {
		path := strings.Join(append([]string{bodyPath}, leaf.Path...), ".")
		offset := stateOffset{word: start.word + leaf.Word, blob: start.blob + leaf.Blob}
		if leaf.Element == nil {
			d.offsets[path] = offset
			continue
		}
		array := typ.at(leaf.Path)
		for i := range array.Length {
			d.findOffsets(leaf.Element.modelBody, array.Element, path+"."+strconv.Itoa(i), offset)
			offset.word += leaf.Element.Words
			offset.blob += leaf.Element.Blobs
		}
	}
}

// decode applies a standalone codec's delta, and returns the new value.
func (d *modelDecoder) decode(delta []byte) any {
	r := wire.ReaderOn(delta)
	changed := r.Bool()
	if changed {
		for _, section := range d.model.Delta.Sections {
			applyBody(&r, section.modelBody, d.root, d.words)
		}
		for _, section := range d.model.Delta.Sections {
			blobs := d.blobs[section.FirstBlob:][:section.BlobCount]
			r.Blobs(blobs, blobs)
		}
	}
	must(d.t, r.Finish())
	return d.fromState(d.root, "")
}

func applyBody(r *wire.Reader, body modelBody, typ *modelType, words []uint32) {
	typeOf := func(lane modelLane) *modelType { return typ.at(body.Leaves[lane.Leaf].Path) }
	for _, vector := range body.Vectors {
		x, y, z := r.Wide(len(vector))
		for i, lane := range vector {
			addToLane(words[lane.Word:], typeOf(lane), []int64{x, y, z}[i])
		}
	}
	for _, group := range body.Discrete {
		changed := r.Take(1)
		if changed != 0 && len(group) > 1 {
			changed = r.Take(uint(len(group)))
		}
		for i, lane := range group {
			switch {
			case changed>>i&1 == 0:
			case lane.Encoding == "flip":
				words[lane.Word] ^= 1
			case lane.Encoding == "absolute":
				words[lane.Word] = uint32(int64(r.Take(lane.Bits)) + typeOf(lane).Lane.Min)
			default:
				addToLane(words[lane.Word:], typeOf(lane), r.Int())
			}
		}
	}
	for _, index := range body.Arrays {
		leaf := body.Leaves[index]
		array := typ.at(leaf.Path)
		for i := r.Next(-1, array.Length); i < array.Length; i = r.Next(i, array.Length) {
			applyBody(r, leaf.Element.modelBody, array.Element, words[leaf.Word+i*leaf.Element.Words:])
		}
	}
}

func addToLane(words []uint32, typ *modelType, change int64) {
	lane := loadLane(words, typ) + change
	if typ.Kind == "angle" {
		highest, _ := strconv.ParseInt(typ.Lane.Max, 10, 64)
		steps := highest - typ.Lane.Min + 1
		lane = (lane-typ.Lane.Min+steps)%steps + typ.Lane.Min
	}
	words[0] = uint32(lane)
	if typ.Lane.Words == 2 {
		words[1] = uint32(lane >> 32)
	}
}

func loadLane(words []uint32, typ *modelType) int64 {
	switch {
	case typ.Lane.Words == 2:
		return int64(words[0]) | int64(words[1])<<32
	case typ.Lane.Min < 0:
		return int64(int32(words[0]))
	default:
		return int64(words[0])
	}
}

// fromState returns the part of the current value that is at path.
func (d *modelDecoder) fromState(typ *modelType, path string) any {
	offset := d.offsets[path]
	switch typ.Kind {
	case "struct":
		return objectOf(typ, func(field modelField) any { return d.fromState(field.Type, path+"."+field.Name) })
	case "array":
		return listOf(typ.Length, func(i int) any { return d.fromState(typ.Element, path+"."+strconv.Itoa(i)) })
	case "quat":
		var q [4]float64
		lanes := d.words[offset.word:]
		wire.SetQuat(&q[0], &q[1], &q[2], &q[3], lanes[0], lanes[1], lanes[2], lanes[3], typ.ComponentBits)
		return quatValue(typ, q)
	case "string", "bytes", "slice", "map", "pointer", "custom":
		r := wire.ReaderOn(d.blobs[offset.blob])
		if r.Remaining() == 0 {
			return zeroBlobValue(typ)
		}
		value := d.fromBlob(&r, typ)
		must(d.t, r.Finish())
		return value
	default:
		return scalarValue(typ, loadLane(d.words[offset.word:], typ))
	}
}

func zeroBlobValue(typ *modelType) any {
	switch typ.Kind {
	case "string":
		return ""
	case "custom":
		return time.Time{}.Format(time.RFC3339Nano)
	default:
		return nil
	}
}

func (d *modelDecoder) fromBlob(r *wire.Reader, typ *modelType) any {
	switch typ.Kind {
	case "struct":
		return objectOf(typ, func(field modelField) any { return d.fromBlob(r, field.Type) })
	case "array":
		return listOf(typ.Length, func(int) any { return d.fromBlob(r, typ.Element) })
	case "quat":
		var q [4]float64
		wire.ReadQuat(r, &q[0], &q[1], &q[2], &q[3], typ.ComponentBits, "")
		return quatValue(typ, q)
	case "string":
		return r.Text(typ.MaxLength, "")
	case "custom":
		// The only custom type in the vectors is time.Time.
		var moment time.Time
		must(d.t, moment.UnmarshalBinary([]byte(r.Text(typ.MaxLength, ""))))
		return moment.Format(time.RFC3339Nano)
	case "pointer":
		if r.Bool() {
			return d.fromBlob(r, typ.Element)
		}
		return nil
	case "bytes", "slice", "map":
		return d.containerFromBlob(r, typ)
	}
	if typ.Lane.Variable {
		return scalarValue(typ, r.Int())
	}
	return scalarValue(typ, typ.Lane.Min+int64(r.Bits(typ.Lane.Bits)))
}

func (d *modelDecoder) containerFromBlob(r *wire.Reader, typ *modelType) any {
	length := int(r.Count()) - 1
	if typ.Kind == "map" {
		r.Align()
	}
	switch {
	case length < 0:
		return nil
	case typ.Kind == "bytes":
		return base64.StdEncoding.EncodeToString(r.Raw(uint64(length)))
	case typ.Kind == "slice":
		return listOf(length, func(int) any { return d.fromBlob(r, typ.Element) })
	}
	entries := map[string]any{}
	for range length {
		// The only keys in the vectors are strings.
		key := d.fromBlob(r, typ.Key).(string)
		entries[key] = d.fromBlob(r, typ.Element)
		r.Align()
	}
	return entries
}

func scalarValue(typ *modelType, lane int64) any {
	number := typ.Lane.Origin + lane
	switch {
	case typ.Kind == "bool":
		return lane != 0
	case typ.Kind == "enum":
		value, _ := strconv.ParseFloat(typ.Constants[lane].Value, 64)
		return value
	case typ.Kind == "int":
		return float64(number)
	case typ.Kind == "float" && typ.Scalar == "float32":
		return float64(math.Float32frombits(uint32(number)))
	case typ.Kind == "float":
		return math.Float64frombits(uint64(number))
	case typ.Scalar == "float32":
		return float64(float32(float64(number) * (typ.Step.Numerator / typ.Step.Denominator)))
	default:
		return float64(number) * typ.Step.Numerator / typ.Step.Denominator
	}
}

// quatValue returns a list, because every quaternion in the vectors is an array. q holds X, Y, Z and W.
func quatValue(typ *modelType, q [4]float64) any {
	return listOf(len(typ.Fields), func(i int) any { return q[strings.Index("XYZW", typ.Fields[i].Axis)] })
}

func objectOf(typ *modelType, value func(modelField) any) any {
	object := map[string]any{}
	for _, field := range typ.Fields {
		object[field.Name] = value(field)
	}
	return object
}

func listOf(length int, element func(i int) any) any {
	list := make([]any, length)
	for i := range list {
		list[i] = element(i)
	}
	return list
}
