package schema

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/netgen-go/netgen/internal/layout"
)

const (
	// defaultLen is the most bytes or elements in a container that has no len key.
	defaultLen = 1024
	// maxLen is the highest value of the len key.
	maxLen = 1 << 24
	// maxLeaves is the most values in a struct. Each element of an array counts.
	maxLeaves = layout.MaxValues
	// maxNodes is the most nodes in a layout. Nested structs can multiply a few declarations into very many.
	maxNodes = 10_000
)

// walker turns the type of one struct into its layout.
type walker struct {
	*checker
	// target is the struct that is being laid out.
	target *Struct
	// enclosing lists the named types that the walk is inside, so that a recursive type can be refused.
	enclosing []types.Type
	// nodes counts the nodes that have been visited.
	nodes int
}

// site is the part of a struct that the walk has reached.
type site struct {
	// path names the site in a message, as in "Hero.Items[]".
	path string
	// pos is the position of the nearest enclosing field that is declared in this package.
	pos token.Pos
	// field is the nearest enclosing field.
	field *types.Var
	tags  tags
	// inBlob is true inside a slice, a map, a pointer or a union.
	inBlob bool
	// inKey is true inside the key of a map.
	inKey bool
	// inInline is true inside an inline slice.
	inInline bool
	// converting lists the conversions whose results the site is in.
	converting []*conversion
	// foreign is the outermost type of another package that the site is in, below the nearest field of this package. It
	// is nil if there is none.
	foreign types.Type
}

// insideBlob returns the site of what a blob at this site holds.
func (at site) insideBlob() site {
	at.inBlob = true
	at.tags = at.tags.without("owner", "nonzero", "smooth")
	return at
}

// layOut sets s.Root, and reports whether the struct's fields are free of mistakes.
func (c *checker) layOut(s *Struct) bool {
	before := len(c.problems)
	w := &walker{checker: c, target: s}
	at := site{path: s.Name, pos: s.Object.Pos()}
	t := s.Object.Type()
	w.enterNamedType(t, at)
	s.Root = w.structNode(t, at)
	s.Root.Source.TypeDoc = c.docOf(s.Object)
	s.Root.Source.TypePackage = c.Types.Path()
	if w.nodes > maxNodes || countValues(s.Root) > maxLeaves {
		w.refuse(at, "it is too large: the limits are %d fields, and %d values counting array elements",
			maxNodes, maxLeaves)
	}
	return len(c.problems) == before
}

// countValues counts the values in n, including the values inside blobs. It uses a float so that the
// count cannot overflow.
func countValues(n *layout.Node) float64 {
	total := 0.0
	for _, part := range append([]*layout.Node{n.Key, n.Elem}, n.Fields...) {
		if part != nil {
			total += countValues(part)
		}
	}
	if n.Kind == layout.Array {
		total *= float64(n.Len)
	}
	return max(total, 1)
}

// refuse reports a mistake. It returns an empty node, so that the walk can go on to find other mistakes.
func (w *walker) refuse(at site, format string, args ...any) *layout.Node {
	w.report(at.pos, "%s: "+format, append([]any{at.path}, args...)...)
	return &layout.Node{Kind: layout.Struct}
}

func (c *checker) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == c.Types {
			return ""
		}
		return p.Name()
	})
}

// enterNamedType records that the walk is inside t. If the walk was inside t already, the type is
// recursive: enterNamedType then reports the mistake and returns false.
func (w *walker) enterNamedType(t types.Type, at site) bool {
	same := func(other types.Type) bool { return types.Identical(t, other) }
	if slices.ContainsFunc(w.enclosing, same) {
		w.refuse(at,
			"%s contains itself, so its size has no bound; refer to entities by world.ID, or to elements by index",
			w.typeName(t))
		return false
	}
	w.enclosing = append(w.enclosing, t)
	if !slices.ContainsFunc(w.target.Reached, same) {
		w.target.Reached = append(w.target.Reached, t)
	}
	return true
}

// leaveNamedType undoes the last successful call of [walker.enterNamedType].
func (w *walker) leaveNamedType() { w.enclosing = w.enclosing[:len(w.enclosing)-1] }

// walk lays out a value of type t, and applies the tag keys and the rules that every kind of leaf shares.
func (w *walker) walk(t types.Type, at site) *layout.Node {
	w.nodes++
	if w.nodes > maxNodes {
		return &layout.Node{Kind: layout.Struct}
	}
	if conv := w.conversionOf(t); conv != nil {
		return w.convertedNode(conv, at)
	}
	if isInline(t, at) {
		// Inside a blob there are no lanes. The tag is allowed there, so that one struct can be used in both places.
		at.tags.take("inline")
		if !at.inBlob {
			return w.inlineNode(t, at)
		}
	}
	n := w.node(t, at)
	if isNamed(t) {
		n.TypeName = w.typeName(types.Unalias(t))
		w.documentType(n, types.Unalias(t).(*types.Named).Obj())
	}
	if n.Kind == layout.Struct || n.Kind == layout.Array {
		return n
	}
	n.Owner = at.tags.take("owner") != nil
	n.Snap = at.tags.take("snap") != nil
	n.Nonzero = at.tags.take("nonzero") != nil
	if n.Kind == layout.Grid || n.Kind == layout.Angle || n.Kind == layout.Quat {
		// Inside a blob there are no baselines. The tag is allowed there, so that one struct can be used in both
		// places.
		n.Smooth = at.tags.take("smooth") != nil && !at.inBlob
	}
	if n.IsBlob() && !at.inBlob && w.target.RPC != nil && w.target.RPC.Command {
		w.refuse(at, "a command has a fixed size, so it cannot hold %s; "+
			"use an array, a number, or a string or slice tagged inline, or send it in an RPC", w.typeName(t))
	}
	if n.Kind == layout.Enum && n.Type == "string" && w.target.RPC != nil && w.target.RPC.Command {
		w.checkTextConstants(n, at)
	}
	return n
}

// node lays out a value of type t according to the kind of the type.
func (w *walker) node(t types.Type, at site) *layout.Node {
	if invalid(t) {
		return w.refuse(at, "%s", w.whyInvalid(at.pos))
	}
	if isTime(t) || at.tags["custom"] != nil && marshals(t) {
		if at.inKey {
			return w.refuse(at, "%s cannot be a map key, as two keys could arrive equal; use a number or a string",
				w.typeName(t))
		}
		if problem := whyNotCustom(t); problem != "" {
			return w.refuse(at, "%s cannot be custom: %s", w.typeName(t), problem)
		}
		at.tags.take("custom")
		return &layout.Node{Kind: layout.Custom, Len: at.tags.take("len").intOr(defaultLen)}
	}
	if named, isNamed := types.Unalias(t).(*types.Named); isNamed {
		if at.foreign == nil && named.Obj().Pkg() != w.Types {
			at.foreign = t
		}
		if !w.enterNamedType(t, at) {
			return &layout.Node{Kind: layout.Struct}
		}
		defer w.leaveNamedType()
	}
	if at.tags["quat"] != nil {
		if n := quatNode(t, at.tags); n != nil {
			if field := taggedField(t, func(*tagKey) bool { return true }, nil); field != "" {
				return w.refuse(at, "a quat travels as one value, so the tag on its %s would have no effect; remove it",
					field)
			}
			return n
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return w.basicNode(t, u, at)
	case *types.Struct:
		return w.structNode(t, at)
	case *types.Array:
		if u.Len() < 0 {
			return w.refuse(at, "%s", w.whyInvalid(at.pos))
		}
		at.path += "[]"
		return &layout.Node{Kind: layout.Array, Len: int(min(u.Len(), maxLeaves+1)), Elem: w.walk(u.Elem(), at)}
	case *types.Slice, *types.Map, *types.Pointer:
		return w.containerNode(u, at)
	case *types.Interface:
		return w.interfaceNode(t, at)
	default:
		return w.refuseType(t, at)
	}
}

func (w *walker) refuseType(t types.Type, at site) *layout.Node {
	if at.foreign != nil {
		return w.refuse(at, "%s cannot travel; %s, or tag the outer field `net:\"-\"` to keep it local",
			w.typeName(t), w.adviseConversion(t, at))
	}
	return w.refuse(at, "%s cannot travel; tag it `net:\"-\"` to keep it local", w.typeName(t))
}

// containerNode lays out a slice, a map or a pointer.
func (w *walker) containerNode(t types.Type, at site) *layout.Node {
	inner := at.insideBlob()
	if pointer, ok := t.(*types.Pointer); ok {
		if at.inKey {
			return w.refuse(at, "a pointer cannot be a map key, as its address means nothing to the receiver")
		}
		return &layout.Node{Kind: layout.Pointer, Elem: w.walk(pointer.Elem(), inner)}
	}
	n := &layout.Node{Kind: layout.Slice, Len: at.tags.take("len").intOr(defaultLen)}
	inner.path = at.path + "[]"
	inner.tags = inner.tags.without("len")
	switch t := t.(type) {
	case *types.Map:
		key := inner
		key.path = at.path + "[key]"
		key.inKey = true
		key.tags = keyTags(at.tags)
		n.Kind = layout.Map
		n.Key = w.walk(t.Key(), key)
		n.Elem = w.walk(t.Elem(), inner)
	case *types.Slice:
		n.Elem = w.walk(t.Elem(), inner)
		if n.Elem.Kind == layout.Int && n.Elem.Type == "uint8" && !n.Elem.Named && !n.Elem.Bounded {
			n.Kind = layout.Bytes
			n.Elem = nil
		}
	}
	return n
}

// keyTags returns the tag keys that apply to the key of a map. Only the enum tag applies, because a step or a
// range could make two map keys equal.
func keyTags(t tags) tags {
	if enum := t["enum"]; enum != nil {
		return tags{"enum": enum}
	}
	return nil
}

func (w *walker) basicNode(t types.Type, basic *types.Basic, at site) *layout.Node {
	var n *layout.Node
	info := basic.Info()
	name := basicName(basic)
	if at.tags["enum"] != nil && info&(types.IsInteger|types.IsString) != 0 {
		n = w.enumNode(t, at)
	}
	switch {
	case n != nil:
	case info&types.IsBoolean != 0:
		n = &layout.Node{Kind: layout.Bool, Span: 1}
	case info&types.IsString != 0:
		n = &layout.Node{Kind: layout.String, Len: at.tags.take("len").intOr(defaultLen)}
	case info&types.IsInteger != 0:
		n = w.intNode(name, at)
	case info&types.IsFloat != 0:
		n = w.floatNode(name, at)
	default:
		return w.refuseType(t, at)
	}
	n.Type = name
	n.Named = isNamed(t)
	return n
}

// basicName returns the name of a basic type, with uint8 for byte and int32 for rune.
func basicName(basic *types.Basic) string { return types.Typ[basic.Kind()].Name() }

func isNamed(t types.Type) bool {
	_, named := types.Unalias(t).(*types.Named)
	return named
}
