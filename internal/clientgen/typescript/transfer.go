package typescript

import (
	"fmt"
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
)

// transfer writes one of the two functions that copy between a value and its slots. The runtime's file wire/slots.ts
// says what slots are for.
type transfer struct {
	*module
	// isScatter is true for the function that copies from the slots to the value.
	isScatter bool
	// used has the parameters that the function's body refers to.
	used map[string]bool
	// variables counts the local variables, so that each has a name of its own.
	variables int
}

// transferMethod returns the method gather or scatter of a struct.
func (m *module) transferMethod(name string, root *layout.Node) string {
	t := &transfer{module: m, isScatter: name == "scatter", used: map[string]bool{}}
	body := t.statements(root, "value")
	if len(body) == 0 {
		return name + "() {}"
	}
	parameters := []string{"value", "numbers", "values", "slot"}
	for i, parameter := range parameters[1:3] {
		if !t.used[parameter] {
			// A game's compiler options may forbid unused parameters that have no underscore.
			parameters[i+1] = "_" + parameter
		}
	}
	return call(name, parameters...) + " " + block(body)
}

// nextSlot returns the expression for the next slot of the named array.
func (t *transfer) nextSlot(arrayName string) string {
	t.used[arrayName] = true
	return arrayName + "[slot++]"
}

func (t *transfer) newVariable(prefix string) string {
	t.variables++
	return prefix + integer(t.variables)
}

// statements returns the code that copies the value that the expression named place refers to.
func (t *transfer) statements(n *layout.Node, place string) (lines []string) {
	declared := clientgen.Inlined(n)
	shape := clientgen.Shape(n)
	switch {
	case n.Leaves() == 0:
	case declared != nil && declared.Kind == layout.String:
		return t.inlineString(declared, place)
	case declared != nil && t.isScatter:
		return t.scatterInlineSlice(n, place)
	case declared != nil:
		return t.gatherInlineSlice(declared, place)
	case shape.Kind == layout.Struct:
		for _, field := range shape.Fields {
			lines = append(lines, t.statements(field, place+"."+propertyName(field))...)
		}
	case shape.Kind == layout.Array && shape.Len <= maxTuple:
		for i := range shape.Len {
			lines = append(lines, t.statements(shape.Elem, place+array(integer(i)))...)
		}
	case shape.Kind == layout.Array:
		index := t.newVariable("i")
		lines = []string{loop(index, integer(shape.Len), t.statements(shape.Elem, place+array(index)))}
	default:
		lines = []string{t.leaf(n, place)}
	}
	return lines
}

func loop(index, count string, body []string) string {
	return fmt.Sprintf("for (let %[1]s = 0; %[1]s < %s; %[1]s++) %[3]s", index, count, block(body))
}

func (t *transfer) leaf(n *layout.Node, place string) string {
	arrayName := "values"
	assertion := " as " + t.typeOf(n)
	if assertion == " as number" {
		arrayName = "numbers"
		assertion = ""
	}
	if t.isScatter {
		return place + " = " + t.nextSlot(arrayName) + assertion + ";"
	}
	return t.nextSlot(arrayName) + " = " + place + ";"
}

func (t *transfer) inlineString(declared *layout.Node, place string) []string {
	if t.isScatter {
		return []string{
			place + " = $.scatterText(slot, " + integer(declared.Len) + ");",
			"slot += " + integer(1+declared.Len) + ";",
		}
	}
	return []string{"slot = " + call("$.gatherText", place, "slot", integer(declared.Len)) + ";"}
}

func (t *transfer) gatherInlineSlice(declared *layout.Node, place string) []string {
	lines := []string{t.nextSlot("numbers") + " = " + call("$.inlineLength", place) + ";"}
	if declared.Elem.Leaves() == 0 {
		return lines
	}
	index := t.newVariable("i")
	element := t.newVariable("element")
	choose := fmt.Sprintf("const %s: %s = %s?.[%s] ?? %s;",
		element, t.typeOf(declared.Elem), place, index, t.literal(declared.Elem, laneZero))
	body := append([]string{choose}, t.statements(declared.Elem, element)...)
	return append(lines, loop(index, integer(declared.Len), body))
}

func (t *transfer) scatterInlineSlice(n *layout.Node, place string) []string {
	declared := clientgen.Inlined(n)
	length := t.nextSlot("numbers")
	create := call("$.inlineSlice<"+t.typeOf(declared.Elem)+">", length, thunk(t.literal(declared.Elem, goZero)))
	if clientgen.Shape(n).Kind == layout.Bytes {
		create = call("$.inlineBytes", length)
	}
	slice := t.newVariable("slice")
	lines := []string{"const " + slice + " = " + create + ";", place + " = " + slice + ";"}
	if declared.Elem.Leaves() == 0 {
		return lines
	}
	index := t.newVariable("i")
	choice := strings.Join([]string{
		fmt.Sprintf("if (%s && %s < %[1]s.length)", slice, index),
		block(t.statements(declared.Elem, slice+array(index))),
		"else",
		block([]string{"slot += " + integer(declared.Elem.Leaves()) + ";"}),
	}, " ")
	return append(lines, loop(index, integer(declared.Len), []string{choice}))
}
