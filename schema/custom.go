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

// marshals reports whether *t implements both encoding.BinaryMarshaler and encoding.BinaryUnmarshaler.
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

// whyNotCustom explains how sending the result of t's MarshalBinary would lose a field or reveal an
// owner-only field. It returns "" if neither would happen.
func whyNotCustom(t types.Type) string {
	isOwner := func(k *tagKey) bool { return k.spec.Name == "owner" }
	if field := taggedField(t, isOwner, nil); field != "" {
		return "its bytes go to everyone, so owner cannot hide its " + field + "; tag the whole of it owner"
	}

	// A path of more than one step means that the method is promoted from an embedded field.
	_, path, _ := types.LookupFieldOrMethod(t, true, nil, "MarshalBinary")
	fields, isStruct := t.Underlying().(*types.Struct)
	if !isStruct || len(path) <= 1 {
		return ""
	}
	for i := range fields.NumFields() {
		if field := fields.Field(i); i != path[0] && field.Exported() {
			embedded := fields.Field(path[0]).Name()
			return "its MarshalBinary is that of the embedded " + embedded + ", which would leave out " + field.Name()
		}
	}
	return ""
}

// taggedField searches t at any depth for a field whose tag is malformed, or has a key for which the function
// matches returns true. It returns that field's path, or "" if there is none. Callers pass nil for seen.
func taggedField(t types.Type, matches func(*tagKey) bool, seen map[types.Type]bool) string {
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
			if keepsLocal(keys) && !field.Exported() {
				continue
			}
			if len(errs) > 0 || slices.ContainsFunc(keys, matches) {
				return field.Name()
			}
			if inner := taggedField(field.Type(), matches, seen); inner != "" && isSent(field, nil) {
				return field.Name() + "." + inner
			}
		}
	}
	return ""
}
