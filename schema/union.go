package schema

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
)

// union is an interface that has //net:union.
type union struct {
	object *types.TypeName
	// members lists the structs that the interface may hold, in the directive's order.
	members []member
}

type member struct {
	object *types.TypeName
	// byPointer is true if only a pointer to the struct implements the interface.
	byPointer bool
}

// declareUnion checks a //net:union, and records it.
func (c *checker) declareUnion(spec *ast.TypeSpec, d *directive) {
	pos := d.comment.Pos()
	object, _ := c.Types.Scope().Lookup(spec.Name.Name).(*types.TypeName)
	if object == nil || invalid(object.Type()) {
		c.report(pos, "%s: %s", spec.Name.Name, c.whyInvalid(spec.Pos()))
		return
	}
	methods, isInterface := object.Type().Underlying().(*types.Interface)
	switch {
	case !isInterface || !methods.IsMethodSet():
		c.report(pos, "%s is not an interface that a field can have, so it cannot be a union", object.Name())
		return
	case spec.TypeParams != nil:
		c.report(pos, "%s is generic; annotate an instance, such as: type My%[1]s = %[1]s[int32]", object.Name())
		return
	case c.unionOf(object.Type()) != nil:
		c.report(pos, "%s is a union already; list all its members on one line", object.Name())
		return
	}

	u := &union{object: object}
	c.unions = append(c.unions, u)
	names, _, _ := strings.Cut(d.text, "//")
	if strings.TrimSpace(names) == "" {
		c.report(pos, "%s lists no members: write //net:union and then the names of structs", object.Name())
	}
	for name := range strings.FieldsSeq(names) {
		c.addMember(u, name, pos)
	}
}

// addMember adds a struct to a union, or reports at pos why it cannot be a member.
func (c *checker) addMember(u *union, name string, pos token.Pos) {
	if strings.Contains(name, ",") {
		c.report(pos, "separate the members of %s with spaces, and not with commas", u.object.Name())
		return
	}
	if bare, hasStar := strings.CutPrefix(name, "*"); hasStar {
		c.report(pos, "write %s with no star; its methods decide whether %s holds it by pointer", bare, u.object.Name())
		return
	}
	object := c.lookUpStruct(name, pos)
	if object == nil {
		return
	}
	t := object.Type()
	methods := u.object.Type().Underlying().(*types.Interface)
	isListed := slices.ContainsFunc(u.members, func(m member) bool { return types.Identical(m.object.Type(), t) })
	missing, _ := types.MissingMethod(types.NewPointer(t), methods, true)
	switch {
	case isListed:
		c.report(pos, "%s lists %s twice", u.object.Name(), name)
	case missing != nil:
		c.report(pos, "%s does not implement %s, as it lacks the method %s", name, u.object.Name(), missing.Name())
	default:
		u.members = append(u.members, member{object: object, byPointer: !types.Implements(t, methods)})
	}
}

// unionOf returns the union that a type is, or nil.
func (c *checker) unionOf(t types.Type) *union {
	for _, u := range c.unions {
		if types.Identical(u.object.Type(), t) {
			return u
		}
	}
	return nil
}

// interfaceNode lays out an interface, which can be sent only if it is a union.
func (w *walker) interfaceNode(t types.Type, at site) *layout.Node {
	u := w.unionOf(t)
	switch {
	case u == nil && at.foreign != nil:
		return w.refuse(at, "an interface cannot travel, as the receiver would not know its type; %s; or %s",
			w.adviseUnion(t), w.adviseConversion(t, at))
	case u == nil:
		return w.refuse(at, "an interface cannot travel, as the receiver would not know its type; %s, "+
			"or tag the field `net:\"-\"`", w.adviseUnion(t))
	case at.inKey:
		return w.refuse(at, "a union cannot be a map key, as two keys could arrive equal; use a number or a string")
	}
	n := &layout.Node{Kind: layout.Union}
	for _, m := range u.members {
		inner := at.insideBlob()
		inner.path = layout.MemberPath(at.path, m.object.Name())
		memberNode := w.walk(m.object.Type(), inner)
		memberNode.Name = m.object.Name()
		memberNode.ByPointer = m.byPointer
		n.Fields = append(n.Fields, memberNode)
	}
	return n
}

// adviseUnion says what to write to make an interface a union.
func (w *walker) adviseUnion(t types.Type) string {
	named, isNamed := types.Unalias(t).(*types.Named)
	if !isNamed {
		return "give it a name, and write `//net:union A B` above that to list the structs that it may hold"
	}
	directive := "`//net:union " + strings.Join(w.implementers(t), " ") + "`"
	if named.Obj().Pkg() == w.Types {
		return "write " + directive + " above " + named.Obj().Name() + " to list the structs that it may hold"
	}
	return "write " + directive + " above `type My" + named.Obj().Name() + " = " + w.typeName(t) +
		"` to list the structs that it may hold"
}

// implementers returns the names of the package's structs that implement an interface. If that says nothing of what the
// interface holds, it returns placeholders.
func (w *walker) implementers(t types.Type) (names []string) {
	methods := t.Underlying().(*types.Interface)
	for _, name := range w.Types.Scope().Names() {
		object, isType := w.Types.Scope().Lookup(name).(*types.TypeName)
		if !isType || isGeneric(object) || w.inGeneratedFile(object.Pos()) {
			continue
		}
		_, isStruct := object.Type().Underlying().(*types.Struct)
		if isStruct && types.Implements(types.NewPointer(object.Type()), methods) {
			names = append(names, name)
		}
	}
	if len(names) == 0 || methods.Empty() {
		return []string{"A", "B"}
	}
	return names
}
