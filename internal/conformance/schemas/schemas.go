// Package schemas writes Go packages of random structs, which between them use every form and tag that netgen can send.
package schemas

import (
	_ "embed" // for the types that every package has
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed fixed.go.txt
var fixedTypes string

// Package is the source of one Go package.
type Package struct {
	// Released is the first version of the package, which is to be locked.
	Released string
	// Source is Released with fields added to some structs, as a minor version may do.
	Source string
	// Structs lists the annotated structs.
	Structs []string
	// Members lists the members of all the unions, as expressions such as "&T1{}".
	Members []string
}

// New returns a package that has the schemas with count numbers from first on. A schema is an annotated struct and the
// types that it uses. It depends only on the seed and its number.
func New(name string, seed uint64, first, count int) Package {
	header := "package " + name + "\n\nimport \"github.com/netgen-go/netgen/runtime/world\"\n" + fixedTypes
	pkg := Package{Released: header, Source: header}
	for number := first; number < first+count; number++ {
		s := &schema{rand: rand.New(rand.NewPCG(seed, uint64(number))), name: fmt.Sprint("S", number)}
		// Only a struct with no blobs can be interpolated, and only such a struct has an exact delta.
		at := site{isFixed: number%2 == 0, isPlain: number%8 == 0, mayHide: true}
		// Go validates only a struct that a client may write.
		directive := "//net:channel ownership=owner reliable"
		if at.isFixed {
			directive = "//net:channel ownership=owner prediction=interpolate"
		}
		released := s.fields(at, 1+s.rand.IntN(6))
		if number%16 == 4 {
			released += s.manyDiscreteFields()
		}
		added := s.addedFields(at)
		root := "\n%s\n" + directive + "\ntype " + s.name + " struct {\n%s}\n"
		pkg.Released += fmt.Sprintf(root, s.declarations.String(), released)
		pkg.Source += fmt.Sprintf(root, s.declarations.String(), released+added)
		pkg.Structs = append(pkg.Structs, s.name)
		pkg.Members = append(pkg.Members, s.members...)
	}
	return pkg
}

// schema makes one annotated struct.
type schema struct {
	rand *rand.Rand
	name string
	// names counts the names that have been made, so that each is new.
	names        int
	declarations strings.Builder
	members      []string
}

// site says what a type may hold, given where it is.
type site struct {
	depth int
	// isFixed forbids blobs.
	isFixed bool
	// isPlain forbids what a client needs memory for: inline values, and integers beyond 2^53.
	isPlain bool
	// mayHide allows the tag owner.
	mayHide bool
	// isInBlob is true inside a slice, a map, a pointer or a union.
	isInBlob bool
	// isInInline is true inside an inline slice, which cannot hold converted values.
	isInInline bool
}

func (s *schema) newName(kind string) string {
	s.names++
	return fmt.Sprint(s.name, kind, s.names)
}

func (s *schema) oneIn(n int) bool { return s.rand.IntN(n) == 0 }

func pick[T any](s *schema, options ...T) T { return options[s.rand.IntN(len(options))] }

// fields returns the lines of some fields of a struct.
func (s *schema) fields(at site, count int) string {
	var lines strings.Builder
	for range count {
		f := s.anyForm(at)
		if f.hasLeaves && at.mayHide && s.oneIn(6) {
			f = f.with("owner")
		}
		if f.isLeaf && s.oneIn(12) {
			f = f.with("nonzero")
		}
		if f.isLeaf && s.oneIn(8) {
			f = f.with("snap")
		}
		names := s.newName("F")
		// Neighbouring floats that are alike share a vector.
		for f.isLeaf && s.oneIn(3) {
			names += ", " + s.newName("F")
		}
		fmt.Fprintf(&lines, "\t%s %s%s\n", names, f.goType, f.tag())
	}
	return lines.String()
}

// addedFields returns the fields of a later minor version, if any. Such a field must accept zero.
func (s *schema) addedFields(at site) string {
	options := []form{
		leaf("bool"), leaf("int16"), leaf("float64"), leaf("[20]int8"), leaf("QuatA", "quat"),
		leaf("[3]float32", "step=0.01", "smooth"),
	}
	if !at.isFixed {
		options = append(options, leaf("string"), leaf("[]uint64"), leaf("map[string]bool"))
	}
	var lines strings.Builder
	for range pick(s, 0, 0, 1, 3) {
		f := pick(s, options...)
		if s.oneIn(3) {
			f = f.with("owner")
		}
		fmt.Fprintf(&lines, "\t%s %s%s\n", s.newName("F"), f.goType, f.tag())
	}
	return lines.String()
}

// manyDiscreteFields returns more fields than one group of discrete lanes holds.
func (s *schema) manyDiscreteFields() string {
	var lines strings.Builder
	for range 4 {
		fmt.Fprintf(&lines, "\t%s [%d]%s\n", s.newName("F"), 13+s.rand.IntN(4), pick(s, "bool", "int8", "uint16"))
	}
	return lines.String()
}
