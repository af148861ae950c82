package clientgen

import (
	"fmt"
	"strings"

	"github.com/netgen-go/netgen/internal/layout"
	"github.com/netgen-go/netgen/internal/layout/model"
)

// Language says how a client's language differs from Go in its types and names.
type Language struct {
	// LeafType returns the language's type for a shape that has no parts.
	LeafType func(*layout.Node) string
	// Escape returns a type's name, changed if the language reserves it.
	Escape func(name string) string
}

// Declaration is a struct, an enum or a union that a client declares by name.
type Declaration struct {
	Name  string
	Shape *layout.Node
	// Identity is equal for two declarations, even of different packages, if they are one Go type in one form.
	Identity string
}

// Catalogue names the types of one package, and the types of other packages that those use.
//
// Tags can give one Go type several forms. For example, an int64 field may fit a smaller type only where it has a
// range. Each form is declared separately, and the later forms get a number after their name.
type Catalogue struct {
	// Declarations has the package's own structs first, and then the other types in order of first use.
	Declarations []*Declaration

	language   Language
	scope      Scope
	byIdentity map[string]*Declaration
}

// NewCatalogue names the types of a package. It adds the names to scope, and avoids those that are already there.
func NewCatalogue(pkg *model.Package, language Language, scope Scope) *Catalogue {
	c := &Catalogue{language: language, scope: scope, byIdentity: map[string]*Declaration{}}
	var named []*layout.Node
	for _, s := range pkg.Structs {
		c.declare(NamedRoot(s), s.Name)
		named = appendNamed(named, s.Root)
	}
	// The package's own types choose first, so that they keep their names.
	for _, isOwn := range []bool{true, false} {
		for _, shape := range named {
			packageName, name := splitTypeName(shape.TypeName)
			if isOwn != (packageName == "") {
				continue
			}
			if !isOwn && scope[name] {
				name = Capitalise(packageName) + Capitalise(name)
			}
			c.declare(shape, name)
		}
	}
	return c
}

// NamedRoot returns the root of a struct with the name of its type, which the model leaves out.
func NamedRoot(s *model.Struct) *layout.Node {
	root := *s.Root
	root.TypeName = s.Name
	return &root
}

// Lookup returns the declaration of a shape, or nil if the shape's type is written out wherever it is used.
func (c *Catalogue) Lookup(shape *layout.Node) *Declaration {
	if !isDeclared(shape) {
		return nil
	}
	return c.byIdentity[c.identity(shape)]
}

func (c *Catalogue) declare(shape *layout.Node, name string) {
	identity := c.identity(shape)
	if c.byIdentity[identity] != nil {
		return
	}
	declaration := &Declaration{Name: c.scope.Claim(c.language.Escape(name)), Shape: shape, Identity: identity}
	c.byIdentity[identity] = declaration
	c.Declarations = append(c.Declarations, declaration)
}

func isDeclared(shape *layout.Node) bool {
	return shape.TypeName != "" &&
		(shape.Kind == layout.Struct || shape.Kind == layout.Enum || shape.Kind == layout.Union)
}

// appendNamed appends each shape in n that needs a declaration.
func appendNamed(named []*layout.Node, n *layout.Node) []*layout.Node {
	shape := Shape(n)
	if isDeclared(shape) {
		named = append(named, shape)
	}
	for _, part := range partsOf(shape) {
		named = appendNamed(named, part)
	}
	return named
}

func partsOf(shape *layout.Node) (parts []*layout.Node) {
	for _, part := range []*layout.Node{shape.Key, shape.Elem} {
		if part != nil {
			parts = append(parts, part)
		}
	}
	return append(parts, shape.Fields...)
}

func (c *Catalogue) identity(shape *layout.Node) string {
	var text strings.Builder
	if isDeclared(shape) {
		_, name := splitTypeName(shape.TypeName)
		text.WriteString(shape.Source.TypePackage + "." + name)
	}
	parts := partsOf(shape)
	switch {
	case shape.Kind == layout.Enum:
		fmt.Fprint(&text, shape.Constants)
	case shape.Kind == layout.Array:
		fmt.Fprintf(&text, "[%d]", shape.Len)
	case len(parts) == 0 && shape.Kind != layout.Struct:
		text.WriteString(c.language.LeafType(shape))
	default:
		text.WriteString(" " + string(shape.Kind))
	}
	for _, part := range parts {
		fmt.Fprintf(&text, "(%s %s)", part.Name, c.identity(Shape(part)))
	}
	return text.String()
}
