// Package neutral gives a Go value the JSON form that every client can read with the layout model alone.
// docs/conformance.md describes the form.
package neutral

import (
	"cmp"
	"encoding"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/netgen-go/netgen/internal/layout"
)

// ErrNotPortable says that some languages cannot hold a value: a string that is not UTF-8, or a map key that has a NaN
// or a negative zero.
var ErrNotPortable = errors.New("the value has no form that all clients share")

// Marshal returns the form of the struct that value points to. root is the struct's layout, which
// [layout.Generated] gives. conversions lists the functions with //net:convert that the struct uses.
func Marshal(root *layout.Node, value any, conversions ...any) (json.RawMessage, error) {
	e := encoder{conversions: conversions}
	tree := e.encode(root, reflect.ValueOf(value).Elem())
	if e.err != nil {
		return nil, e.err
	}
	return json.Marshal(tree)
}

// Float returns the form of a float, which is a string for a value that JSON's numbers lack.
func Float(x float64) any {
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	case x == 0 && math.Signbit(x):
		return "-0"
	default:
		return x
	}
}

// Component returns the part of a quaternion that has a name such as "X", "[0]" or "V[0]".
func Component(quaternion reflect.Value, name string) reflect.Value {
	field, index, isElement := strings.Cut(name, "[")
	if field != "" {
		quaternion = quaternion.FieldByName(field)
	}
	if isElement {
		return quaternion.Index(int(index[0] - '0'))
	}
	return quaternion
}

type encoder struct {
	conversions []any
	// isInKey is true inside the key of a map.
	isInKey bool
	// err is the first failure.
	err error
}

func (e *encoder) fail(err error) { e.err = cmp.Or(e.err, err) }

func (e *encoder) encode(n *layout.Node, v reflect.Value) any {
	for _, conversion := range e.conversions {
		if convert := reflect.ValueOf(conversion); convert.Type().In(0) == v.Type() {
			return e.encode(n, convert.Call([]reflect.Value{v})[0])
		}
	}
	switch cmp.Or(n.Inline, n.Kind) {
	case layout.Struct, layout.Quat:
		fields := map[string]any{}
		for _, field := range n.Fields {
			fields[field.Name] = e.encode(field, Component(v, field.Name))
		}
		return fields
	case layout.Bool:
		return v.Bool()
	case layout.Int, layout.Enum, layout.String:
		return e.text(v)
	case layout.Float, layout.Grid, layout.Angle:
		form := Float(v.Float())
		if e.isInKey && (form == "NaN" || form == "-0") {
			e.fail(ErrNotPortable)
		}
		return form
	case layout.Custom:
		return e.custom(v)
	case layout.Array:
		return e.elements(n.Elem, v)
	}
	if v.IsNil() {
		return nil
	}
	return e.container(n, v)
}

func (e *encoder) text(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case !utf8.ValidString(v.String()):
		e.fail(ErrNotPortable)
	}
	return v.String()
}

func (e *encoder) custom(v reflect.Value) string {
	// The method may need a pointer, and v may have no address.
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	data, err := pointer.Interface().(encoding.BinaryMarshaler).MarshalBinary()
	e.fail(err)
	return hex.EncodeToString(data)
}

func (e *encoder) elements(element *layout.Node, v reflect.Value) []any {
	elements := []any{}
	for i := range v.Len() {
		elements = append(elements, e.encode(element, v.Index(i)))
	}
	return elements
}

// container encodes a value that could be nil, but is not.
func (e *encoder) container(n *layout.Node, v reflect.Value) any {
	switch n.Kind {
	case layout.Bytes:
		return hex.EncodeToString(v.Bytes())
	case layout.Pointer:
		return []any{e.encode(n.Elem, v.Elem())}
	case layout.Map:
		return e.entries(n, v)
	case layout.Union:
		member := reflect.Indirect(v.Elem())
		for _, field := range n.Fields {
			if member.IsValid() && field.Name == member.Type().Name() {
				return map[string]any{"kind": field.Name, "value": e.encode(field, member)}
			}
		}
		e.fail(fmt.Errorf("%s is not the name of a member of its union", v.Elem().Type()))
		return nil
	case layout.Slice:
		return e.elements(n.Elem, v)
	default:
		items := n.Fields[1]
		return e.elements(items.Elem, v)
	}
}

// entries returns a map's entries in the order of their JSON, so that equal maps have equal forms.
func (e *encoder) entries(n *layout.Node, v reflect.Value) []json.RawMessage {
	entries := []json.RawMessage{}
	for key, element := range v.Seq2() {
		e.isInKey = true
		keyForm := e.encode(n.Key, key)
		e.isInKey = false
		entry, err := json.Marshal([]any{keyForm, e.encode(n.Elem, element)})
		e.fail(err)
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, slices.Compare)
	return entries
}
