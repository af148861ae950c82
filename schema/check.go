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
	// Typo is set if the mistake is an unknown word that is close to a known word.
	Typo Typo
	// Breaking is true if the mistake is a change that is incompatible with released builds.
	Breaking bool
	// Order is set if reordering a struct's fields would undo a breaking change. It lists the field names in the
	// order that is needed.
	Order []string
}

// Typo is a misspelt word, and the word that was probably meant.
type Typo struct{ Wrong, Right string }

// checker holds the state of one call to [Check].
type checker struct {
	Source
	// pkg is the result, as far as it has been built.
	pkg *Package
	// structs holds the annotated structs and the replies, by name.
	structs map[string]*annotated
	// unions holds the interfaces that have //net:union.
	unions []*union
	// conversions holds the functions that have //net:convert.
	conversions []*conversion
	// docs has the comments of each package that has been asked for, by the position of the name that they document.
	docs     map[*types.Package]map[token.Pos]string
	problems []Problem
}

// annotated is a struct together with the directives on its declaration.
type annotated struct {
	*Struct
	// directives is keyed by the directive's name, such as "channel".
	directives map[string]*directive
}

// Check reads a package's declarations, and returns every mistake in them in source order. The
// Package is complete only if there are no mistakes.
func Check(src Source) (*Package, []Problem) {
	c := &checker{Source: src, pkg: &Package{Types: src.Types}, structs: map[string]*annotated{}}
	released := c.scanFiles()
	c.buildStructs()
	c.checkChannelNames()
	c.checkDescriptorNames()
	c.scanExcluded()

	// The remaining checks need complete layouts.
	if len(c.problems) == 0 {
		if released != nil && c.coversLock(released) {
			c.compareWithLock(released)
		}
		c.checkSizes()
	}
	return c.pkg, c.sortedProblems()
}

// scanFiles finds the directives in every file. It returns the package's lock, or nil if there is none.
func (c *checker) scanFiles() (released *lock) {
	for _, file := range c.Files {
		switch c.fileName(file.FileStart) {
		case GeneratedFile:
		case LockFile:
			released = c.readLock(file)
		default:
			c.scan(file)
		}
	}
	for _, file := range c.Excluded {
		if c.fileName(file.FileStart) == LockFile {
			released = c.readLock(file)
		}
	}
	return released
}

// buildStructs lays out each struct and interprets the arguments of its directives.
func (c *checker) buildStructs() {
	// RPCs come first, because an RPC can add its reply to c.structs.
	for _, s := range c.sortedStructs() {
		if d := s.directives["rpc"]; d != nil {
			s.RPC = c.parseRPC(d)
			s.IsMessage = true
		}
	}
	for _, s := range c.sortedStructs() {
		c.pkg.Structs = append(c.pkg.Structs, s.Struct)
		valid := c.layOut(s.Struct)
		if d := s.directives["channel"]; d != nil {
			s.Channel = c.parseChannel(s.Struct, d)
		}
		if d := s.directives["rpc"]; d != nil && valid && s.RPC.Command {
			c.checkFieldCount(s.Struct, d)
		}
	}
}

// sortedProblems returns the problems in source order, without repeats.
func (c *checker) sortedProblems() []Problem {
	slices.SortFunc(c.problems, func(a, b Problem) int {
		return cmp.Or(
			cmp.Compare(c.Fset.Position(a.Pos).Filename, c.Fset.Position(b.Pos).Filename),
			cmp.Compare(a.Pos, b.Pos),
			cmp.Compare(a.Message, b.Message),
		)
	})
	return slices.CompactFunc(c.problems, func(a, b Problem) bool { return a.Pos == b.Pos && a.Message == b.Message })
}

// report records a problem. If one of args is an [unknownWord] error, the problem gets that error's Typo.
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

func (c *checker) sortedStructs() []*annotated {
	return slices.SortedFunc(maps.Values(c.structs), func(a, b *annotated) int { return cmp.Compare(a.Name, b.Name) })
}

func (c *checker) fileName(pos token.Pos) string {
	return filepath.Base(c.Fset.PositionFor(pos, false).Filename)
}

func (c *checker) inGeneratedFile(pos token.Pos) bool { return c.fileName(pos) == GeneratedFile }

// shortPosition returns a position in the form that a message quotes, such as "game.go:12".
func (c *checker) shortPosition(pos token.Pos) string {
	at := c.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

// declareStruct returns the struct that has the given name, and adds it to c.structs if it is new. If
// the name is not that of a usable struct, it reports why at pos and returns nil.
func (c *checker) declareStruct(name string, pos token.Pos) *annotated {
	if s := c.structs[name]; s != nil {
		return s
	}
	object := c.lookUpStruct(name, pos)
	if object == nil {
		return nil
	}
	s := &annotated{Struct: &Struct{Name: name, Object: object}, directives: map[string]*directive{}}
	c.structs[name] = s
	return s
}

// lookUpStruct returns the package's struct type of a name. If there is no such type that has a layout, it reports why
// at pos and returns nil.
func (c *checker) lookUpStruct(name string, pos token.Pos) *types.TypeName {
	object, ok := c.Types.Scope().Lookup(name).(*types.TypeName)
	if !ok {
		c.report(pos, "%s is not a type declared in this package; for another package's struct, declare an alias here",
			name)
		return nil
	}
	if isGeneric(object) {
		c.report(pos, "%s is generic, so it has no one layout; annotate an instance, such as: type My%s %s[int32]",
			name, name, name)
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
	return object
}

func isGeneric(object *types.TypeName) bool {
	generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList })
	return ok && generic.TypeParams().Len() > 0
}

func invalid(t types.Type) bool { return t.Underlying() == types.Typ[types.Invalid] }

// whyInvalid returns the type checker's error for the line that contains pos.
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

// InternalPrefix starts every generated name, except the names that a game uses, such as HeroCodec.
const InternalPrefix = "netgen"

// checkDescriptorNames reports a mistake for each hand-written declaration whose name clashes with a generated name.
func (c *checker) checkDescriptorNames() {
	clash := func(name, purpose string) {
		if object := c.Types.Scope().Lookup(name); object != nil && !c.inGeneratedFile(object.Pos()) {
			c.report(object.Pos(), "%s is the name that netgen generates for %s; rename this declaration",
				name, purpose)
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
