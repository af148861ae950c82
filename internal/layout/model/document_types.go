package model

import (
	"strconv"

	"github.com/netgen-go/netgen/internal/layout"
)

// This file has the part of a [Document] that describes the fields of a struct. A number that may need
// 64 bits is written as a string, because JavaScript would round it.

type structJSON struct {
	Name      string      `json:"name"`
	Doc       string      `json:"doc,omitempty"`
	Validated bool        `json:"validated"`
	Fields    []fieldJSON `json:"fields"`
	Delta     deltaJSON   `json:"delta"`
}

type fieldJSON struct {
	Name string `json:"name"`
	Doc  string `json:"doc,omitempty"`
	// Since is the minor version that added a top-level field.
	Since int `json:"since,omitempty"`
	// Axis is X, Y, Z or W for a component of a quaternion.
	Axis string    `json:"axis,omitempty"`
	Type *typeJSON `json:"type"`
}

// typeJSON describes a [layout.Node] for other generators. A Node's own JSON is not used here, for two reasons:
// recordings store it, so it cannot change, and it leaves the reader to work out widths and ranges.
type typeJSON struct {
	Kind layout.Kind `json:"kind"`
	// Scalar is the basic type of a value, such as "float32".
	Scalar string `json:"scalar,omitempty"`
	// GoType is the name of the Go type, if it is a named type. It has no effect on the wire.
	GoType string `json:"goType,omitempty"`
	// Doc is the comment of the named Go type.
	Doc string `json:"doc,omitempty"`
	// ConvertedFrom is the field's own Go type, if //net:convert sends this type in its place.
	ConvertedFrom string `json:"convertedFrom,omitempty"`

	// Inline is "string" or "slice" for a struct that stores such a value in lanes.
	Inline layout.Kind `json:"inline,omitempty"`

	Lane  *laneJSON  `json:"lane,omitempty"`
	Range *rangeJSON `json:"range,omitempty"`
	Step  *stepJSON  `json:"step,omitempty"`
	// ComponentBits is the size of each of the three components that are sent for a quaternion.
	ComponentBits int `json:"componentBits,omitempty"`
	// Constants lists an enum's values. A value is sent as its index in this list.
	Constants []constantJSON `json:"constants,omitempty"`

	// Length is the number of elements in an array. It is a pointer because an array may have none.
	Length *int `json:"length,omitempty"`
	// MaxLength is the most bytes or elements in a value of variable size.
	MaxLength int `json:"maxLength,omitempty"`
	// PadElements is true for a slice whose elements take no bits, and so are each followed by a 0 bit.
	PadElements bool `json:"padElements,omitempty"`

	Owner   bool `json:"owner,omitempty"`
	Snap    bool `json:"snap,omitempty"`
	Smooth  bool `json:"smooth,omitempty"`
	Nonzero bool `json:"nonzero,omitempty"`

	Fields  []fieldJSON `json:"fields,omitempty"`
	Key     *typeJSON   `json:"key,omitempty"`
	Element *typeJSON   `json:"element,omitempty"`
}

type constantJSON struct {
	layout.Constant
	Doc string `json:"doc,omitempty"`
}

// laneJSON describes the whole number that a value is quantised to.
type laneJSON struct {
	// Origin is subtracted from the quantised value to give the lane.
	Origin string `json:"origin"`
	Min    string `json:"min"`
	Max    string `json:"max"`
	// Bits is the number of bits needed to hold Max minus Min.
	Bits int `json:"bits"`
	// Words is the number of 32-bit words that the lane takes in a state.
	Words int `json:"words"`
	// Variable is true if, inside a blob, the lane takes only the bits that its value needs.
	Variable bool `json:"variable"`
}

// rangeJSON gives the range of values that a receiver can get for a number.
type rangeJSON struct {
	Min string `json:"min"`
	Max string `json:"max"`
	// Wraps is true for an angle, which stays below Max.
	Wraps bool `json:"wraps"`
}

type stepJSON struct {
	Numerator   float64 `json:"numerator"`
	Denominator float64 `json:"denominator"`
}

func newStructJSON(s *Struct) structJSON {
	return structJSON{
		Name:      s.Name,
		Doc:       s.Root.Source.TypeDoc,
		Validated: s.Validated,
		Fields:    newFieldsJSON(s.Root),
		Delta:     newDeltaJSON(s.Plan),
	}
}

func newFieldsJSON(parent *layout.Node) []fieldJSON {
	fields := []fieldJSON{}
	for _, n := range parent.Fields {
		field := fieldJSON{Name: n.Name, Doc: n.Source.Doc, Since: n.Minor, Type: newTypeJSON(n)}
		if n.Axis != 0 {
			field.Axis = string(rune(n.Axis))
		}
		fields = append(fields, field)
	}
	return fields
}

// newTypeJSON returns the JSON form of a node, or nil if n is nil.
func newTypeJSON(n *layout.Node) *typeJSON {
	if n == nil {
		return nil
	}
	out := &typeJSON{
		Kind:          n.Kind,
		Scalar:        n.SizedType(),
		GoType:        n.TypeName,
		Doc:           n.Source.TypeDoc,
		Inline:        n.Inline,
		Range:         newRangeJSON(n),
		ComponentBits: n.Bits,
		Constants:     plainConstants(n),
		Owner:         n.Owner,
		Snap:          n.Snap,
		Smooth:        n.Smooth,
		Nonzero:       n.Nonzero,
		Fields:        newFieldsJSON(n),
		Key:           newTypeJSON(n.Key),
		Element:       newTypeJSON(n.Elem),
	}
	if n.Conversion != nil && n.Inlined() == nil {
		out.ConvertedFrom = n.Conversion.GoType
	}
	switch n.Kind {
	case layout.Bool, layout.Int, layout.Enum, layout.Float:
		out.Lane = newLaneJSON(n)
	case layout.Grid, layout.Angle:
		out.Lane = newLaneJSON(n)
		out.Step = &stepJSON{Numerator: n.StepNum, Denominator: n.StepDen}
	case layout.Array:
		out.Length = &n.Len
	default:
		out.MaxLength = n.Len
		out.PadElements = n.Kind == layout.Slice && n.Elem.MinBits() == 0
	}
	return out
}

func newLaneJSON(n *layout.Node) *laneJSON {
	lane := &laneJSON{
		Origin:   strconv.FormatInt(n.Origin, 10),
		Min:      strconv.FormatInt(n.Lo, 10),
		Max:      strconv.FormatInt(n.Hi(), 10),
		Bits:     n.LaneBits(),
		Words:    n.LaneWords(),
		Variable: n.PackedAsCount(),
	}
	// A Node keeps unsigned 64-bit numbers in signed fields.
	if n.Kind == layout.Int || n.Kind == layout.Float {
		lane.Origin = n.FormatInt(n.Origin)
	}
	if n.Lo == 0 {
		lane.Max = strconv.FormatUint(n.Span, 10)
	}
	return lane
}

// newRangeJSON returns the range of a number. It returns nil if n is not a number, or is a float that may have
// any value.
func newRangeJSON(n *layout.Node) *rangeJSON {
	switch {
	case n.Kind == layout.Int:
		lo, hi := n.IntBounds()
		return &rangeJSON{Min: lo, Max: hi}
	case n.Kind == layout.Grid, n.Kind == layout.Angle, n.Bounded:
		return &rangeJSON{Min: layout.FormatFloat(n.Min), Max: layout.FormatFloat(n.Max), Wraps: n.IsAngle()}
	default:
		return nil
	}
}

// plainConstants returns an enum's constants, with each string as its text and not as a Go literal.
func plainConstants(n *layout.Node) []constantJSON {
	var constants []constantJSON
	for _, constant := range n.Constants {
		if text, err := strconv.Unquote(constant.Value); err == nil {
			constant.Value = text
		}
		constants = append(constants, constantJSON{Constant: constant, Doc: n.Source.ConstantDocs[constant.Name]})
	}
	return constants
}
