package schema

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Problem is a mistake in the source.
type Problem struct {
	Pos     token.Pos
	Message string
	// Typo is set if the mistake is a word with a likely spelling.
	Typo Typo
	// Breaking says that it is a major change against the lock. Order is then set
	// if putting a struct's fields in that order would mend it.
	Breaking bool
	Order    []string
}

// Typo is a word and what was probably meant.
type Typo struct{ Wrong, Right string }

type checker struct {
	Source
	pkg      *Package
	structs  map[string]*annotated
	problems []Problem
}

// annotated is a struct with its directives by name.
type annotated struct {
	*Struct
	directives map[string]*directive
}

// Check builds the model of a package and returns every mistake in it, in
// source order. The model is complete only if there are none.
func Check(src Source) (*Package, []Problem) {
	c := &checker{Source: src, pkg: &Package{Types: src.Types}, structs: map[string]*annotated{}}
	var released *lock
	for _, file := range src.Files {
		switch c.fileName(file.FileStart) {
		case GeneratedFile:
		case LockFile:
			released = c.readLock(file)
		default:
			c.scan(file)
		}
	}
	for _, s := range c.sorted() {
		if d := s.directives["rpc"]; d != nil {
			s.RPC, s.IsMessage = c.rpc(d), true
		}
	}
	for _, s := range c.sorted() {
		c.pkg.Structs = append(c.pkg.Structs, s.Struct)
		sound := c.layOut(s.Struct)
		if d := s.directives["channel"]; d != nil {
			s.Channel = c.channel(s.Struct, d)
		}
		if d := s.directives["rpc"]; d != nil && sound && s.RPC.Command {
			c.command(s.Struct, d)
		}
	}
	c.checkChannelNames()
	c.checkDescriptorNames()
	if released != nil && len(c.problems) == 0 {
		c.evolve(released)
	}
	slices.SortFunc(c.problems, func(a, b Problem) int {
		at, bt := c.Fset.Position(a.Pos), c.Fset.Position(b.Pos)
		return cmp.Or(cmp.Compare(at.Filename, bt.Filename), cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Message, b.Message))
	})
	return c.pkg, slices.CompactFunc(c.problems, func(a, b Problem) bool { return a.Pos == b.Pos && a.Message == b.Message })
}

// report notes a problem. One of args may be an error that carries a typo.
func (c *checker) report(pos token.Pos, format string, args ...any) {
	problem := Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			if unknown, ok := errors.AsType[*unknownWord](err); ok && unknown.Right != "" {
				problem.Typo = unknown.Typo
			}
		}
	}
	c.problems = append(c.problems, problem)
}

func (c *checker) sorted() []*annotated {
	return slices.SortedFunc(maps.Values(c.structs), func(a, b *annotated) int { return cmp.Compare(a.Name, b.Name) })
}

func (c *checker) fileName(pos token.Pos) string {
	return filepath.Base(c.Fset.PositionFor(pos, false).Filename)
}

func (c *checker) generated(pos token.Pos) bool { return c.fileName(pos) == GeneratedFile }

// where returns a position as it is quoted in a message.
func (c *checker) where(pos token.Pos) string {
	at := c.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

// declare returns the struct of that name, or reports at pos why it cannot be one.
func (c *checker) declare(name string, pos token.Pos) *annotated {
	if s := c.structs[name]; s != nil {
		return s
	}
	object, ok := c.Types.Scope().Lookup(name).(*types.TypeName)
	if !ok {
		c.report(pos, "%s is not a type declared in this package; for another package's struct, declare an alias here", name)
		return nil
	}
	if generic, ok := object.Type().(interface {
		TypeParams() *types.TypeParamList
	}); ok && generic.TypeParams().Len() > 0 {
		c.report(pos, "%s is generic, so it has no one layout; annotate an instance, such as: type My%s %s[int32]", name, name, name)
		return nil
	}
	if _, ok := object.Type().Underlying().(*types.Struct); !ok {
		if invalid(object.Type()) {
			c.report(pos, "%s: %s", name, c.whyInvalid(object.Pos()))
		} else {
			c.report(pos, "%s is not a struct; put the value in a field of one", name)
		}
		return nil
	}
	s := &annotated{Struct: &Struct{Name: name, Object: object}, directives: map[string]*directive{}}
	c.structs[name] = s
	return s
}

func invalid(t types.Type) bool { return t.Underlying() == types.Typ[types.Invalid] }

// whyInvalid returns the type checker's complaint about the line at pos.
func (c *checker) whyInvalid(pos token.Pos) string {
	at := c.Fset.Position(pos)
	for _, err := range c.TypeErrors {
		if other := c.Fset.Position(err.Pos); other.Filename == at.Filename && other.Line == at.Line {
			first, _, _ := strings.Cut(err.Msg, "\n")
			return first
		}
	}
	return "its type does not compile; go build says why"
}

// InternalPrefix starts every generated name that is not a descriptor.
const InternalPrefix = "netgen"

func (c *checker) checkDescriptorNames() {
	clash := func(name, purpose string) {
		if object := c.Types.Scope().Lookup(name); object != nil && !c.generated(object.Pos()) {
			c.report(object.Pos(), "%s is the name that netgen generates for %s; rename this declaration", name, purpose)
		}
	}
	for _, s := range c.pkg.Structs {
		for _, name := range append(s.Descriptors(), InternalPrefix+s.Name) {
			clash(name, s.Name)
		}
	}
	if c.pkg.HasProtocol() {
		clash("Protocol", "the package's channels and RPCs")
	}
}

func (c *checker) inTestFile(pos token.Pos) bool {
	return strings.HasSuffix(c.fileName(pos), "_test.go")
}
