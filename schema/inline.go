package schema

import (
	"fmt"
	"go/types"

	"github.com/netgen-go/netgen/internal/layout"
)

// Inline is a string or a slice that has the tag inline. The generator declares the struct that it is stored in, and
// the conversion to that struct.
type Inline struct {
	// Name is the name of the struct.
	Name string
	// Type is the type of the string or the slice.
	Type       types.Type
	Conversion *layout.Conversion
}

// isInline reports whether the tag inline applies to a value of type t.
func isInline(t types.Type, at site) bool {
	if at.tags["inline"] == nil || at.tags["custom"] != nil && marshals(t) {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&types.IsString != 0 && (at.tags["enum"] == nil || !isNamed(t))
	case *types.Slice:
		return true
	default:
		return false
	}
}

// inlineNode lays out a string or a slice in lanes.
func (w *walker) inlineNode(t types.Type, at site) *layout.Node {
	at.tags.take("snap")
	declared := &layout.Node{
		Kind:    layout.String,
		Len:     at.tags.take("len").intOr(0),
		Owner:   at.tags.take("owner") != nil,
		Nonzero: at.tags.take("nonzero") != nil,
	}
	switch {
	case declared.Len == 0 || declared.Len > layout.MaxInline:
		return w.refuse(at, "inline needs a len from 1 to %d, as it keeps room for that many", layout.MaxInline)
	case !w.canName(t):
		return w.refuse(at, "%s cannot be inline, as this package cannot name it or its elements", w.typeName(t))
	}
	if slice, isSlice := t.Underlying().(*types.Slice); isSlice {
		declared.Kind = layout.Slice
		declared.Elem = w.inlineElement(t, slice, at)
	}

	name := fmt.Sprintf("%s%s_inline%d", InternalPrefix, w.target.Name, len(w.target.Inlines))
	n := layout.NewInline(declared)
	n.Conversion = &layout.Conversion{GoType: w.typeName(t), To: name + "_to", Back: name + "_back", Inlined: declared}
	w.target.Inlines = append(w.target.Inlines, Inline{Name: name, Type: t, Conversion: n.Conversion})
	return n
}

// inlineElement lays out the element of an inline slice, whose own type is t.
func (w *walker) inlineElement(t types.Type, slice *types.Slice, at site) *layout.Node {
	if isNamed(t) {
		if !w.enterNamedType(t, at) {
			return &layout.Node{Kind: layout.Struct}
		}
		defer w.leaveNamedType()
	}
	inner := at
	inner.path += "[]"
	inner.inInline = true
	inner.tags = at.tags.without("inline", "len", "nonzero")
	element := w.walk(slice.Elem(), inner)
	if path := firstBlob(element, inner.path); path != "" {
		return w.refuse(at, "the elements of an inline slice need a fixed size, and %s varies", path)
	}
	if converted, path := element.Find(inner.path, (*layout.Node).HasGamesConversion); converted != nil {
		return w.refuse(at, "an inline slice cannot hold the converted %s, as its unused elements would be converted "+
			"too; convert the whole slice, or remove inline", path)
	}
	return element
}

// canName reports whether this package can write out a string or slice type, and the type of its elements.
func (w *walker) canName(t types.Type) bool {
	slice, isSlice := t.Underlying().(*types.Slice)
	return !w.mentionsHidden(t) && (!isSlice || !w.mentionsHidden(slice.Elem()))
}

// mentionsHidden reports whether a type, as it is written, has a name that another package does not export.
func (w *walker) mentionsHidden(t types.Type) bool {
	isHidden := func(o types.Object) bool { return !o.Exported() && o.Pkg() != nil && o.Pkg() != w.Types }
	switch t := t.(type) {
	case interface{ Obj() *types.TypeName }:
		return isHidden(t.Obj())
	case interface{ Elem() types.Type }:
		return w.mentionsHidden(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if isHidden(field) || w.mentionsHidden(field.Type()) {
				return true
			}
		}
	}
	return false
}
