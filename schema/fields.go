package schema

import (
	"go/types"
	"slices"

	"github.com/netgen-go/netgen/internal/layout"
)

// structNode lays out the fields of t, which is a struct.
func (w *walker) structNode(t types.Type, at site) *layout.Node {
	fields := t.Underlying().(*types.Struct)
	n := &layout.Node{Kind: layout.Struct}
	for i := range fields.NumFields() {
		if field := w.fieldNode(t, fields.Field(i), fields.Tag(i), at); field != nil {
			n.Fields = append(n.Fields, field)
		}
	}
	if exportsNothing(fields) {
		advice := "export a field, or tag it `net:\"-\"`"
		if marshals(t) {
			advice = "put it in a field tagged `net:\"custom\"` to send what its MarshalBinary returns"
		} else if at.foreign != nil {
			advice = w.adviseConversion(t, at) + ", or tag the field `net:\"-\"`"
		}
		return w.refuse(at, "%s has fields but exports none, so nothing of it would arrive; %s", w.typeName(t), advice)
	}
	return n
}

// exportsNothing reports whether a struct has fields that hold data, but none that would be sent.
func exportsNothing(fields *types.Struct) bool {
	all := slices.Collect(fields.Fields())
	return slices.ContainsFunc(all, func(f *types.Var) bool { return f.Name() != "_" }) &&
		!slices.ContainsFunc(all, func(f *types.Var) bool { return isSent(f, nil) })
}

// isSent reports whether a field is sent, if its tag allows. The rule is that of encoding/json: an
// exported field is sent, and so is an unexported embedded struct that promotes an exported field.
// Callers pass nil for seen.
func isSent(field *types.Var, seen []types.Type) bool {
	if field.Exported() || !field.Embedded() {
		return field.Exported()
	}
	t := field.Type()
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	inner, ok := t.Underlying().(*types.Struct)
	if !ok || slices.Contains(seen, t) {
		return false
	}
	for promoted := range inner.Fields() {
		if isSent(promoted, append(seen, t)) {
			return true
		}
	}
	return false
}

// fieldNode lays out one field of the struct parent. It returns nil for a field that is not sent.
func (w *walker) fieldNode(parent types.Type, field *types.Var, tag string, outer site) *layout.Node {
	at := outer
	at.path = layout.Child(outer.path, field.Name())
	at.field = field
	if field.Pkg() == w.Types {
		at.pos = field.Pos()
		at.foreign = nil
	}
	before := len(w.problems)
	keys, errs := parseTag(tag)
	for _, err := range errs {
		w.refuse(at, "%v", err)
	}
	local := keepsLocal(keys)
	if local || !isSent(field, nil) {
		switch {
		case !local && len(keys) > 0:
			w.refuse(at, "an unexported field does not travel, so its tag has no effect; export it, or remove the tag")
		case at.inKey && field.Name() != "_":
			w.refuse(at, "every field of a map key must travel, or two keys could arrive equal")
		}
		return nil
	}
	for _, k := range keys {
		k.field = field
	}
	at.tags = outer.tags.with(keys)
	if owner := at.tags["owner"]; owner != nil && owner.field == field {
		w.checkOwner(at)
	}
	if at.inKey {
		at.tags = keyTags(at.tags)
		keys = nil
	}
	n := w.walk(field.Type(), at)
	// Unused tag keys are reported only if the field had no other mistake. After a mistake, a key may be unused
	// only because the walk stopped early.
	if len(w.problems) == before {
		for _, k := range keys {
			if !k.used {
				w.refuse(at, "%s reaches no leaf of %s: it needs %s", k, w.typeName(field.Type()), k.spec.Needs)
			}
		}
	}
	n.Name = field.Name()
	n.Selector = "." + field.Name()
	w.documentField(n, field, at)
	if !field.Exported() && field.Pkg() != w.Types {
		w.reachByPromotion(parent, field, n, at)
	}
	return n
}

// checkOwner reports a mistake if the tag net:"owner" is in a place where it can have no effect.
func (w *walker) checkOwner(at site) {
	switch {
	case at.inBlob || at.inInline:
		w.refuse(at, "owner cannot hide part of a slice, map, pointer or union, which travels whole; "+
			"tag the container itself")
	case len(at.converting) > 0:
		w.refuse(at, "owner cannot hide part of a converted value, which is converted whole; tag the outer field")
	case w.target.IsMessage:
		w.refuse(at, "owner has no meaning in an RPC, which goes whole to its recipients; remove it")
	}
}

// reachByPromotion handles an unexported embedded struct of another package. Generated code cannot name
// that struct, so it must reach each of the struct's fields as a promoted field of the parent.
func (w *walker) reachByPromotion(parent types.Type, embedded *types.Var, n *layout.Node, at site) {
	n.Selector = ""
	if n.Kind != layout.Struct || !w.promotes(parent, embedded.Type(), n) {
		w.refuse(at, "this package cannot reach all of the unexported embedded %s; "+
			"tag the outer field `net:\"-\"` or `net:\"custom\"`", embedded.Name())
	}
}

// promotes reports whether each field of the embedded struct n can be selected directly from parent.
func (w *walker) promotes(parent, embedded types.Type, n *layout.Node) bool {
	for _, field := range n.Fields {
		if field.Selector == "" {
			if !w.promotes(parent, embedded, field) {
				return false
			}
			continue
		}
		want, _, _ := types.LookupFieldOrMethod(embedded, true, w.Types, field.Name)
		if got, _, _ := types.LookupFieldOrMethod(parent, true, w.Types, field.Name); got != want {
			return false
		}
	}
	return true
}
