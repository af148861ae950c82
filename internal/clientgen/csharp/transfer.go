package csharp

import (
	"fmt"
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
)

// This file writes the function that copies between a value and its slots. The runtime's file Wire/Slots.cs says what
// slots are for.

// transfer returns the function for a variable named v, in which n is at a place. path names n in errors.
func (p *goPackage) transfer(n *layout.Node, variableType, place, path string) string {
	heading := "(Wire::Slots s, ref " + variableType + " v) =>"
	statements := p.moves(n, place, path)
	switch {
	case len(statements) == 0:
		return heading + " { }"
	case len(statements) == 1 && !strings.Contains(statements[0], "\n"):
		return heading + " " + strings.TrimSuffix(statements[0], ";")
	default:
		return block(heading, statements...)
	}
}

// moves returns the statements that pass the value at a place through its slots.
func (p *goPackage) moves(n *layout.Node, place, path string) (statements []string) {
	declared := clientgen.Inlined(n)
	shape := clientgen.Shape(n)
	var moved string
	switch {
	case n.Leaves() == 0:
		return nil
	case declared != nil && declared.Kind == layout.String:
		moved = call("s.MoveInline", place, integer(declared.Len))
	case declared != nil:
		moved = call("s.MoveInline", place, integer(declared.Len), integer(declared.Elem.Leaves()),
			p.transfer(declared.Elem, p.typeOf(declared.Elem), "v", path+"[]"))
	case shape.Kind == layout.Struct:
		members := p.lookup(shape).members
		for i, field := range shape.Fields {
			statements = append(statements, p.moves(field, place+"."+members[i], layout.Child(path, field.Name))...)
		}
		return statements
	case shape.Kind == layout.Array && isHuge(shape):
		moved = call("s.MoveHuge", place, quote(path), integer(shape.Len),
			p.transfer(shape.Elem, p.elementType(shape), "v", path+"[]"))
	case shape.Kind == layout.Array:
		return p.moveElements(shape, place, path)
	case shape.Kind == layout.Enum:
		moved = fmt.Sprintf("(%s)s.Move((%s)%s)", p.typeOf(shape), leafType(shape), place)
	case clientgen.CanBeNil(shape):
		moved = "s.MoveBlob(" + place + ")"
	default:
		moved = "s.Move(" + place + ")"
	}
	return []string{place + " = " + moved + ";"}
}

// maxUnrolled is the longest array that is moved with no loop.
const maxUnrolled = 4

func (p *goPackage) moveElements(array *layout.Node, place, path string) (statements []string) {
	if array.Len <= maxUnrolled && array.Elem.Leaves() == 1 {
		for i := range array.Len {
			statements = append(statements, p.moves(array.Elem, place+".E"+integer(i), path+"[]")...)
		}
		return statements
	}
	// Each loop around this one has put a call in the place, so their count gives a free name.
	index := "i" + integer(strings.Count(place, "("))
	heading := fmt.Sprintf("for (int %[1]s = 0; %[1]s < %d; %[1]s++)", index, array.Len)
	return []string{block(heading, p.moves(array.Elem, place+".At("+index+")", path+"[]")...)}
}
