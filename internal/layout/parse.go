package layout

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// MaxValues is the most values in a struct. Each element of an array counts.
const MaxValues = 1 << 20

// Text returns n as the JSON that generated code and recordings hold.
func (n *Node) Text() string {
	text, err := json.Marshal(n)
	if err != nil {
		// Only a float that is not finite could fail, and a node has none.
		panic(err)
	}
	return string(text)
}

// Generated parses the [Node.Text] in generated code, and panics if it is malformed. For text that
// comes from a file, use [Parse].
func Generated(text string) *Node {
	n := &Node{}
	if err := json.Unmarshal([]byte(text), n); err != nil {
		panic(err)
	}
	return n
}

// Parse parses JSON that [Node.Text] wrote, but that comes from an untrusted source. Any node that it returns is
// safe to plan, decode and print.
func Parse(text []byte) (*Node, error) {
	n := &Node{}
	if err := json.Unmarshal(text, n); err != nil {
		return nil, err
	}
	if n.Kind != Struct {
		return nil, errors.New("it is not a struct")
	}
	if _, err := n.check(0); err != nil {
		return nil, err
	}
	if values := n.Leaves(); values > MaxValues {
		return nil, fmt.Errorf("it has %d values, and the limit is %d", values, MaxValues)
	}
	return n, nil
}

// check refuses a node that is malformed or too large. It returns the number of nodes that n would
// have if each element of an array were a node of its own.
func (n *Node) check(depth int) (size int, err error) {
	const (
		maxDepth = 200
		maxLen   = 1 << 24
		maxSize  = 4 * MaxValues
	)
	if n == nil || depth > maxDepth || n.Len < 0 || n.Len > maxLen {
		return 0, errors.New("a part of it is missing, or too deep or too long")
	}
	var parts []*Node
	valid := true
	switch n.Kind {
	case Struct, Union:
		parts = n.Fields
		valid = n.Inline == "" || n.isValidInline()
	case Array, Slice, Pointer:
		parts = []*Node{n.Elem}
	case Map:
		parts = []*Node{n.Key, n.Elem}
	case Quat:
		parts = n.Fields
		badComponent := func(f *Node) bool { return f == nil || f.Kind == Struct || f.Kind == Array }
		valid = n.Bits >= 2 && n.Bits <= 30 && !n.Wide() &&
			len(n.Fields) == 4 && !slices.ContainsFunc(n.Fields, badComponent)
	case Int, Float, Grid, Angle:
		valid = n.Type != "" && slices.Contains([]int{8, 16, 32, 64}, n.TypeBits())
	case Bool, Enum, String, Bytes, Custom:
	default:
		valid = false
	}
	if n.Smooth && n.Kind != Grid && n.Kind != Angle && n.Kind != Quat {
		valid = false
	}
	if !valid {
		return 0, fmt.Errorf("the field %q is of no known form", n.Name)
	}
	for _, part := range parts {
		more, err := part.check(depth + 1)
		if err != nil {
			return 0, err
		}
		if n.Kind == Array && n.Len > maxSize/more {
			more = maxSize
		} else if n.Kind == Array {
			more *= n.Len
		}
		size += more
		if size >= maxSize {
			return 0, errors.New("it is too large")
		}
	}
	return size + 1, nil
}
