package schema

import (
	"go/token"
	"go/types"
	"slices"
)

func isTime(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "time" && named.Obj().Name() == "Time"
}

// marshals reports whether *t is an encoding.BinaryMarshaler and BinaryUnmarshaler.
func marshals(t types.Type) bool {
	data := types.NewParam(token.NoPos, nil, "", types.NewSlice(types.Typ[types.Byte]))
	err := types.NewParam(token.NoPos, nil, "", types.Universe.Lookup("error").Type())
	method := func(name string, params, results *types.Tuple) *types.Func {
		return types.NewFunc(token.NoPos, nil, name, types.NewSignatureType(nil, nil, nil, params, results, false))
	}
	both := types.NewInterfaceType([]*types.Func{
		method("MarshalBinary", nil, types.NewTuple(data, err)),
		method("UnmarshalBinary", types.NewTuple(data), types.NewTuple(err)),
	}, nil)
	return types.Implements(types.NewPointer(t), both.Complete())
}

// whyNotCustom returns how sending t's own bytes would lose or leak a field, if it would.
func whyNotCustom(t types.Type) string {
	if field := taggedField(t, func(k *key) bool { return k.spec.Name == "owner" }, nil); field != "" {
		return "its bytes go to everyone, so owner cannot hide its " + field + "; tag the whole of it owner"
	}
	fields, ok := t.Underlying().(*types.Struct)
	if _, path, _ := types.LookupFieldOrMethod(t, true, nil, "MarshalBinary"); ok && len(path) > 1 {
		for i := range fields.NumFields() {
			if field := fields.Field(i); i != path[0] && field.Exported() {
				return "its MarshalBinary is that of the embedded " + fields.Field(path[0]).Name() + ", which would leave out " + field.Name()
			}
		}
	}
	return ""
}

// taggedField returns a field anywhere in t that has a matching key, if there is one.
func taggedField(t types.Type, matches func(*key) bool, seen map[types.Type]bool) string {
	if seen == nil {
		seen = map[types.Type]bool{}
	}
	if seen[t] {
		return ""
	}
	seen[t] = true
	switch u := t.Underlying().(type) {
	case interface{ Elem() types.Type }:
		return taggedField(u.Elem(), matches, seen)
	case *types.Struct:
		for i := range u.NumFields() {
			field := u.Field(i)
			keys, errs := parseTag(u.Tag(i))
			if slices.ContainsFunc(keys, func(k *key) bool { return k.spec.Name == "-" }) && !field.Exported() {
				continue
			}
			if len(errs) > 0 || slices.ContainsFunc(keys, matches) {
				return field.Name()
			}
			if inner := taggedField(field.Type(), matches, seen); inner != "" && travels(field, nil) {
				return field.Name() + "." + inner
			}
		}
	}
	return ""
}
