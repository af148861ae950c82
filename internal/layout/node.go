// Package layout describes how a struct is sent, as plain data. A tree of [Node] values describes the
// fields, and a [Plan] places them in lanes and blobs.
//
// A lane is the whole number that a field of fixed size is quantised to. It takes one or two 32-bit
// words. A blob is the bytes of a field of variable size. docs/wire.md describes how both are sent.
package layout

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/netgen-go/netgen/runtime/wire"
)

// Kind says how a node is encoded.
type Kind string

// These kinds have a fixed size, and are stored in lanes.
const (
	Bool  Kind = "bool"
	Int   Kind = "int"
	Enum  Kind = "enum"
	Float Kind = "float" // bit for bit
	Grid  Kind = "grid"  // a float with a step
	Angle Kind = "angle" // a float with a step and a period
	Quat  Kind = "quat"
)

// These kinds have no encoding of their own. Each of their fields or elements is encoded separately.
const (
	Struct Kind = "struct"
	Array  Kind = "array"
)

// These kinds have a variable size. A value is encoded as one blob.
const (
	String  Kind = "string"
	Bytes   Kind = "bytes"
	Slice   Kind = "slice"
	Map     Kind = "map"
	Pointer Kind = "pointer"
	Custom  Kind = "custom"
	Union   Kind = "union" // an interface that holds nil or one of a list of structs
)

// Node describes a field, an element or a whole struct. Its JSON is stored in generated code and in
// recordings, so the keys and their order must not change.
type Node struct {
	// Name is the name of a field, or of a member of a Union. It is empty for an element or a key.
	Name string `json:"name,omitempty"`
	Kind Kind   `json:"kind"`
	// Type is the underlying basic type, such as "float32".
	Type string `json:"type,omitempty"`

	// Origin is the number that the zero value is quantised to. A lane holds the quantised value minus Origin, so
	// a lane of zero is always valid. For an unsigned type, Origin holds the bits of a uint64.
	Origin int64 `json:"origin,omitempty,string"`
	// Lo is the lowest valid lane. It is never positive.
	Lo int64 `json:"lo,omitempty,string"`
	// Span is the highest valid lane minus the lowest, which is Lo.
	Span uint64 `json:"span,omitempty,string"`

	// Bounded is true if tags narrow the range of the type.
	Bounded bool `json:"bounded,omitempty"`
	// Min is the lowest value of a float.
	Min float64 `json:"min,omitempty"`
	// Max is the highest value of a float. An angle stays below Max.
	Max float64 `json:"max,omitempty"`
	// Wraps is true for a Float that is an angle with no step.
	Wraps bool `json:"wraps,omitempty"`
	// StepNum is the numerator of the step. A fraction holds a decimal step such as 0.1 exactly.
	StepNum float64 `json:"stepNum,omitempty"`
	// StepDen is the denominator of the step.
	StepDen float64 `json:"stepDen,omitempty"`

	// Bits is the size of each component of a Quat.
	Bits int `json:"bits,omitempty"`
	// Constants lists the values of an Enum. A value is sent as its index in this list.
	Constants []Constant `json:"constants,omitempty"`
	// Len is the length of an Array, or the most bytes or elements in a blob.
	Len int `json:"len,omitempty"`

	// Inline is String or Slice for a Struct that holds such a value in lanes: see [NewInline].
	Inline Kind `json:"inline,omitempty"`

	// Owner is true if only the entity's owner receives the value.
	Owner bool `json:"owner,omitempty"`
	// Snap is true if the value is never interpolated.
	Snap bool `json:"snap,omitempty"`
	// Smooth is true for a Grid, an Angle or a Quat whose changes are sent as a smooth vector.
	Smooth bool `json:"smooth,omitempty"`
	// Nonzero is true if validation refuses the zero value.
	Nonzero bool `json:"nonzero,omitempty"`
	// Minor is the minor version that added a top-level field.
	Minor int `json:"minor,omitempty"`

	// Fields lists the fields of a Struct, the components of a Quat or the members of a Union, in declaration order.
	Fields []*Node `json:"fields,omitempty"`
	// Key is the key of a Map.
	Key *Node `json:"key,omitempty"`
	// Elem is the element of an Array, a Slice or a Map, or the target of a Pointer.
	Elem *Node `json:"elem,omitempty"`

	// The remaining fields describe the Go source and have no effect on the wire.

	// Selector is the Go code that reaches the node from its parent, such as ".Pos".
	Selector string `json:"-"`
	// Named is true if the value has a named type whose underlying type is Type.
	Named bool `json:"-"`
	// TypeName is the name of the Go type, such as "world.ID". It is empty if the type is not a named type.
	TypeName string `json:"-"`
	// Axis is 'X', 'Y', 'Z' or 'W' for a component of a Quat.
	Axis byte `json:"-"`
	// ByPointer is true for a member of a Union that the interface holds through a pointer.
	ByPointer bool `json:"-"`
	// Conversion is set if the Go value has another type than the one that the node describes.
	Conversion *Conversion `json:"-"`
	// Source holds the comments and the position that generators for other languages need.
	Source Source `json:"-"`
}

// Source says what the Go source has on a node, beyond its layout.
type Source struct {
	// Doc is the comment of the field.
	Doc string
	// TypeDoc is the comment of the named type.
	TypeDoc string
	// TypePackage is the import path of the package that declares the named type.
	TypePackage string
	// ConstantDocs has the comment of each constant of an Enum, by the constant's name.
	ConstantDocs map[string]string
	// File, Line and Column give the position of the field, or of the nearest enclosing field in the struct's package.
	File         string
	Line, Column int
}

// Conversion is a pair of functions between a field's Go type and the type that is sent in its place.
type Conversion struct {
	// GoType is the field's own type, such as "big.Int".
	GoType string
	// To and Back are the names of the functions.
	To, Back string
	// SharesMemory is true if a copy of a GoType can share memory with the original, as a pointer or a slice does.
	SharesMemory bool
	// Inlined is the string or the slice as it is declared, if the conversion is one that stores it in lanes.
	Inlined *Node
	// Next is the conversion of this conversion's result, if that has one.
	Next *Conversion
}

// Unconverted returns a copy of n without its first conversion. The copy describes that conversion's result.
func (n *Node) Unconverted() *Node {
	plain := *n
	plain.Conversion = n.Conversion.Next
	return &plain
}

// Find returns the first node in n that matches, and its path below path. It returns nil if none matches.
func (n *Node) Find(path string, matches func(*Node) bool) (*Node, string) {
	if n == nil || matches(n) {
		return n, path
	}
	if found, at := n.Elem.Find(path+"[]", matches); found != nil {
		return found, at
	}
	for _, field := range n.Fields {
		if found, at := field.Find(Child(path, field.Name), matches); found != nil {
			return found, at
		}
	}
	return nil, ""
}

// HasGamesConversion reports whether n itself is converted by a function of the game's, and not only stored inline.
func (n *Node) HasGamesConversion() bool { return n.Conversion != nil && n.Conversion.Inlined == nil }

// Converts reports whether any part of n has a [Conversion].
func (n *Node) Converts() bool {
	found, _ := n.Find("", func(part *Node) bool { return part.Conversion != nil })
	return found != nil
}

// HasSmooth reports whether any part of n is Smooth.
func (n *Node) HasSmooth() bool {
	found, _ := n.Find("", func(part *Node) bool { return part.Smooth })
	return found != nil
}

// Constant is a valid value of an enum.
type Constant struct {
	Name  string `json:"name"`
	Value string `json:"value"` // a Go literal
}

// IsBlob reports whether the node has a variable size.
func (n *Node) IsBlob() bool {
	switch n.Kind {
	case String, Bytes, Slice, Map, Pointer, Custom, Union:
		return true
	default:
		return false
	}
}

// IsAngle reports whether the node is a float that wraps round, with or without a step.
func (n *Node) IsAngle() bool { return n.Kind == Angle || n.Wraps }

// Step returns the precision of a quantised float: the distance between two neighbouring values that can be sent.
func (n *Node) Step() float64 { return n.StepNum / n.StepDen }

// Hi returns the highest value of the node's lane.
func (n *Node) Hi() int64 { return n.Lo + int64(n.Span) }

// LaneBits returns the number of bits needed to hold a lane's distance above its lowest valid value.
func (n *Node) LaneBits() int { return bits.Len64(n.Span) }

// Wide reports whether the node's lane is too large for one 32-bit word.
func (n *Node) Wide() bool {
	return n.Span > math.MaxUint32 || n.Lo < math.MinInt32 || n.Lo < 0 && n.Hi() > math.MaxInt32
}

// LaneWords returns the number of 32-bit words that the node's lane takes.
func (n *Node) LaneWords() int {
	if n.Wide() {
		return 2
	}
	return 1
}

// SizedType returns Type, but with int, uint and uintptr as their 64-bit forms, so that arithmetic in
// the type is the same on every platform.
func (n *Node) SizedType() string {
	switch n.Type {
	case "int":
		return "int64"
	case "uint", "uintptr":
		return "uint64"
	default:
		return n.Type
	}
}

// Signed reports whether Type is a signed integer.
func (n *Node) Signed() bool { return n.Type[0] == 'i' }

// TypeBits returns the size of a numeric Type. int, uint and uintptr count as 64 bits.
func (n *Node) TypeBits() int {
	for i, c := range n.Type {
		if c >= '1' && c <= '9' {
			size, _ := strconv.Atoi(n.Type[i:])
			return size
		}
	}
	return 64
}

// FullRange returns an Int or Float node that holds every value of a basic type.
func FullRange(kind Kind, basic string) Node {
	n := Node{Kind: kind, Type: basic}
	n.Span = math.MaxUint64 >> (64 - n.TypeBits())
	if n.Signed() {
		n.Lo = -1 << (n.TypeBits() - 1)
	}
	return n
}

// Exact returns a copy of n without steps and ranges, whose numbers are therefore sent bit for bit.
func (n *Node) Exact() *Node {
	if n == nil {
		return nil
	}
	exact := *n
	switch n.Kind {
	case Int:
		exact = FullRange(Int, n.Type)
	case Float, Grid, Angle:
		exact = FullRange(Float, n.Type)
	case Quat:
		exact.Kind = Struct
	}
	exact.Smooth = false
	exact.Name = n.Name
	exact.Selector = n.Selector
	exact.Named = n.Named
	exact.ByPointer = n.ByPointer
	exact.Conversion = n.Conversion
	exact.Owner = n.Owner
	exact.Snap = n.Snap
	exact.Nonzero = n.Nonzero
	exact.Minor = n.Minor
	exact.Key = n.Key.Exact()
	exact.Elem = n.Elem.Exact()
	exact.Fields = nil
	for _, field := range n.Fields {
		exact.Fields = append(exact.Fields, field.Exact())
	}
	return &exact
}

// Leaves counts the values in n. Each blob and each number counts as one, and a quaternion counts as four.
func (n *Node) Leaves() int {
	switch n.Kind {
	case Struct, Quat:
		total := 0
		for _, field := range n.Fields {
			total += field.Leaves()
		}
		return total
	case Array:
		return n.Len * n.Elem.Leaves()
	default:
		return 1
	}
}

// PackedAsCount reports whether n is an integer that the serial form sends at a variable width, so
// that a small value takes few bits. The serial form is the encoding inside a blob.
func (n *Node) PackedAsCount() bool { return n.Kind == Int && n.LaneBits() > 16 }

// MinBits returns the fewest bits that n takes in the serial form.
func (n *Node) MinBits() int { return n.serialBits(2) }

// MaxBits returns the most bits that n takes in the serial form. n must hold no blob.
func (n *Node) MaxBits() int { return n.serialBits(wire.VectorBits(1, 64)) }

// serialBits returns the number of bits that n takes in the serial form, assuming that each integer of variable
// width takes countBits bits, and that each blob takes one bit.
func (n *Node) serialBits(countBits int) int {
	switch {
	case n.IsBlob():
		return 1
	case n.PackedAsCount():
		return countBits
	case n.Kind == Quat:
		return 2 + 3*n.Bits
	case n.Kind == Array:
		return n.Len * n.Elem.serialBits(countBits)
	case n.Kind == Struct:
		total := 0
		for _, field := range n.Fields {
			total += field.serialBits(countBits)
		}
		return total
	default:
		return n.LaneBits()
	}
}

// Child returns the path of a field or element below path.
func Child(path, name string) string {
	if path == "" || name == "" || name[0] == '[' {
		return path + name
	}
	return path + "." + name
}

// MemberPath returns the path of one member of the union at path, such as "Casting[Fireball]".
func MemberPath(path, member string) string { return path + "[" + member + "]" }
