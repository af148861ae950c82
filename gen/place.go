package gen

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/netgen-go/netgen/internal/layout"
)

// place is one part of the value that a generated function works on.
type place struct {
	// v is the Go expression for the part.
	v operand
	// path names the part in an error, as in "Items[].Kind".
	path string
	// depth is the number of loops around the part. It is added to the names of loop variables, to make them unique.
	depth int
}

// visitor returns the statements that deal with the part of a value that has the layout n.
type visitor func(n *layout.Node, at place) block

// wholeValue returns the place of the struct that the parameter v points to.
func wholeValue() place { return place{v: "*v"} }

// field returns the place of one field of the struct that is at this place.
func (at place) field(n *layout.Node) place {
	return place{v: at.v.at(n.Selector), path: layout.Child(at.path, n.Name), depth: at.depth}
}

// pointee returns the place that the pointer at this place points to.
func (at place) pointee() place { return place{v: "*" + at.v, path: at.path, depth: at.depth} }

// inLoop returns the place of an element or a key inside a loop over this place. v is the expression for that
// element or key.
func (at place) inLoop(v operand, pathSuffix string) place {
	return place{v: v, path: at.path + pathSuffix, depth: at.depth + 1}
}

// loopVariable returns a name for a variable of a loop over this place.
func (at place) loopVariable(prefix string) string { return prefix + strconv.Itoa(at.depth) }

// in returns this place's expression with its leading v replaced by another variable, so that "v.Pos" becomes
// "a.Pos". The expression must start with v or *v.
func (at place) in(variable operand) operand {
	return operand(strings.Replace(string(at.v), "v", string(variable), 1))
}

// eachField visits the fields of a struct, or the components of a quaternion.
func (at place) eachField(n *layout.Node, visit visitor) block {
	var out block
	for _, field := range n.Fields {
		out = append(out, visit(field, at.field(field))...)
	}
	return out
}

// eachElement returns a loop over the elements of an array or a slice. The loop ranges over count.
func (at place) eachElement(n *layout.Node, count *jen.Statement, visit visitor) block {
	if n.Kind == layout.Array && n.Len == 0 {
		return nil
	}
	i := at.loopVariable("i")
	element := at.v.index(i)
	if n.Kind == layout.Array {
		element = at.v.at("[" + i + "]")
	}

	body := visit(n.Elem, at.inLoop(element, "[]"))
	switch {
	case len(body) == 0:
		return nil
	case n.Elem.Leaves() == 0:
		// The body does not mention the element, and Go allows no unused variable.
		return block{jen.For(jen.Range().Add(count)).Block(body...)}
	default:
		return block{jen.For(jen.Id(i).Op(":=").Range().Add(count)).Block(body...)}
	}
}

// visitEntry visits the key and the value of one entry of a map, for [generator.eachEntry].
func (at place) visitEntry(n *layout.Node, visit visitor) (key, value block) {
	key = visit(n.Key, at.inLoop(operand(at.loopVariable("key")), "[key]"))
	value = visit(n.Elem, at.inLoop(operand("*"+at.loopVariable("value")), "[]"))
	return key, value
}

// visitFixed visits each leaf of a layout that has no blobs. A quaternion counts as one leaf, and so does a
// converted value.
func visitFixed(n *layout.Node, at place, visitLeaf visitor) block {
	visit := func(n *layout.Node, at place) block { return visitFixed(n, at, visitLeaf) }
	switch {
	case n.Conversion != nil:
		return visitLeaf(n, at)
	case n.Kind == layout.Struct:
		return at.eachField(n, visit)
	case n.Kind == layout.Array:
		return at.eachElement(n, num(n.Len), visit)
	default:
		return visitLeaf(n, at)
	}
}

// visitScalars is [visitFixed], but visits each component of a quaternion separately.
func visitScalars(root *layout.Node, at place, visitScalar visitor) block {
	return visitFixed(root, at, func(n *layout.Node, at place) block {
		if n.Kind == layout.Quat && n.Conversion == nil {
			return at.eachField(n, visitScalar)
		}
		return visitScalar(n, at)
	})
}
