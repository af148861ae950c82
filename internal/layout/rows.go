package layout

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Row is a readable description of how one leaf field is sent, or of how every element of a collection is.
// Two structs with equal rows have the same wire form.
type Row struct {
	// Path names the value, as in "Items[].Kind". An array shows its length, as in "Grid[8]".
	Path string `json:"path"`
	// Form is the type and its encoding, such as "float32 step=0.002".
	Form string `json:"form"`
	// Range gives the values that a receiver can get, such as "[0, 100]". It is empty if any value is possible.
	Range string `json:"range,omitempty"`
	// Bits is the size of the value at a fixed width, or 0 for a blob.
	Bits int `json:"bits"`
	// Owner is true if only the entity's owner receives the value.
	Owner bool `json:"owner,omitempty"`
	// ConvertedFrom is the Go type that the value is a converted form of, or a part of that form. It has no effect on
	// the wire, so String leaves it out.
	ConvertedFrom string `json:"convertedFrom,omitempty"`
}

func (r Row) String() string {
	text := r.Path + " " + r.Form
	if r.Range != "" {
		text += " " + r.Range
	}
	if r.Owner {
		text += " owner"
	}
	return text
}

// Rows describes each lane and blob in n. path is the path of n itself.
func (n *Node) Rows(path string) []Row {
	if declared := n.Inlined(); declared != nil {
		whole := Row{Path: path, Form: declared.form() + " inline", Owner: declared.Owner}
		return append([]Row{whole}, n.Unconverted().Rows(path)...)
	}
	if n.Conversion != nil {
		rows := n.Unconverted().Rows(path)
		for i := range rows {
			rows[i].ConvertedFrom = n.Conversion.GoType
		}
		return rows
	}
	if n.Kind == Array {
		return n.Elem.Rows(path + "[" + strconv.Itoa(n.Len) + "]")
	}
	var rows []Row
	if n.Kind == Struct && len(n.Fields) > 0 {
		for _, field := range n.Fields {
			rows = append(rows, field.Rows(Child(path, field.Name))...)
		}
		return rows
	}
	row := Row{Path: path, Form: n.form(), Range: n.valueRange(), Owner: n.Owner}
	if n.Smooth {
		row.Form += " smooth"
	}
	if n.Kind == Quat {
		row.Bits = n.MinBits()
	} else {
		row.Bits = n.LaneBits()
	}
	rows = append(rows, row)
	if n.Kind == Union {
		for _, member := range n.Fields {
			rows = append(rows, member.Rows(MemberPath(path, member.Name))...)
		}
	}
	if n.Key != nil {
		rows = append(rows, n.Key.Rows(path+"[key]")...)
	}
	if n.Elem != nil {
		rows = append(rows, n.Elem.Rows(path+"[]")...)
	}
	return rows
}

// FieldRows describes each lane and blob of a top-level struct. A struct with no fields has no rows.
func (n *Node) FieldRows() []Row {
	var rows []Row
	for _, field := range n.Fields {
		rows = append(rows, field.Rows(field.Name)...)
	}
	return rows
}

// RangeOf returns a space followed by the range of the field at a path, such as "Items[].Kind", for use
// in an error message. It returns "" if the field has no range.
func (n *Node) RangeOf(path string) string {
	plain := func(path string) string { return regexp.MustCompile(`\[\d+]`).ReplaceAllString(path, "[]") }
	for _, row := range n.Rows("") {
		if row.Range != "" && plain(row.Path) == plain(path) {
			return " " + row.Range
		}
	}
	return ""
}

func (n *Node) form() string {
	switch n.Kind {
	case Bool, Int, Float:
		return n.Type
	case Enum:
		return n.Type + " enum"
	case Grid:
		return n.Type + " step=" + FormatFloat(n.Step())
	case Angle:
		return n.Type + " angle step=" + FormatFloat(n.Step())
	case Quat:
		axes := make([]byte, len(n.Fields))
		for i, field := range n.Fields {
			axes[i] = field.Axis
		}
		return fmt.Sprintf("%s quat %s bits=%d", n.Type, axes, n.Bits)
	case Struct:
		return "empty"
	case Pointer:
		return "optional"
	case Union:
		form := "union"
		for _, member := range n.Fields {
			form += " " + member.Name
		}
		return form
	default:
		return fmt.Sprintf("%s len=%d", n.Kind, n.Len)
	}
}

func (n *Node) valueRange() string {
	switch {
	case n.Kind == Enum:
		values := make([]string, len(n.Constants))
		for i, c := range n.Constants {
			values[i] = c.Value
		}
		return "{" + strings.Join(values, ", ") + "}"
	case n.Kind == Int && n.Bounded:
		lo, hi := n.IntBounds()
		return "[" + lo + ", " + hi + "]"
	case n.IsAngle():
		return "[" + FormatFloat(n.Min) + ", " + FormatFloat(n.Max) + ")"
	case n.Kind == Grid || n.Bounded:
		return "[" + FormatFloat(n.Min) + ", " + FormatFloat(n.Max) + "]"
	default:
		return ""
	}
}

// IntBounds returns the lowest and highest value of an Int, in decimal.
func (n *Node) IntBounds() (lo, hi string) {
	return n.FormatInt(n.Origin + n.Lo), n.FormatInt(n.Origin + n.Hi())
}

// FormatInt prints a value of an Int's type.
func (n *Node) FormatInt(v int64) string {
	if n.Signed() {
		return strconv.FormatInt(v, 10)
	}
	return strconv.FormatUint(uint64(v), 10)
}

// FormatFloat returns the shortest text that parses as x. It uses an exponent only if the text would be long.
func FormatFloat(x float64) string {
	if text := strconv.FormatFloat(x, 'f', -1, 64); len(text) <= 20 {
		return text
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
