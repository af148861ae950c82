package schema

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// parse parses and type-checks one file. It returns false if the file has a syntax error.
func parse(name, text string, imports types.Importer) (Source, bool) {
	src := Source{Fset: token.NewFileSet()}
	file, err := parser.ParseFile(src.Fset, name, text, parser.ParseComments)
	if err != nil {
		return src, false
	}
	src.Files = []*ast.File{file}
	config := types.Config{Importer: imports, Error: func(err error) {
		typeErr, _ := errors.AsType[types.Error](err)
		src.TypeErrors = append(src.TypeErrors, typeErr)
	}}
	src.Types, _ = config.Check("example.com/p", src.Fset, src.Files, nil)
	return src, true
}

func fixtures(t testing.TB) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("../testdata/errors.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestEveryMistakeIsReportedAtItsLine(t *testing.T) {
	imports := importer.ForCompiler(token.NewFileSet(), "source", nil)
	for _, fixture := range fixtures(t) {
		t.Run(fixture.Name, func(t *testing.T) {
			src, ok := parse(fixture.Name, string(fixture.Data), imports)
			if !ok {
				t.Fatal("the fixture does not parse")
			}
			_, problems := Check(src)
			got := map[int][]string{}
			for _, p := range problems {
				line := src.Fset.Position(p.Pos).Line
				got[line] = append(got[line], p.Message)
			}
			for i, line := range strings.Split(string(fixture.Data), "\n") {
				_, wants, _ := strings.Cut(line, "// want ")
				messages := got[i+1]
				for _, quoted := range regexp.MustCompile("`[^`]+`").FindAllString(wants, -1) {
					at := slices.IndexFunc(messages, regexp.MustCompile(strings.Trim(quoted, "`")).MatchString)
					if at < 0 {
						t.Errorf("line %d: want %s", i+1, quoted)
						continue
					}
					messages = slices.Delete(messages, at, at+1)
				}
				for _, message := range messages {
					t.Errorf("line %d: unexpected: %s", i+1, message)
				}
			}
		})
	}
}

func hashOf(t *testing.T, text string) uint64 {
	t.Helper()
	src, _ := parse("p.go", "package p\n"+text, nil)
	pkg, problems := Check(src)
	if len(problems) > 0 {
		t.Fatalf("%s: %v", text, problems)
	}
	return pkg.Identity().Hashes[0]
}

// A game can turn relay on in any release, because it changes only what clients of wire version 2 predict.
func TestRelayLeavesTheHashAlone(t *testing.T) {
	const fields = "\ntype A struct{ X int8 }"
	if hashOf(t, "//net:rpc command"+fields) != hashOf(t, "//net:rpc command relay"+fields) {
		t.Error("relay changed the hash")
	}
}

func TestAUnionsHashFollowsItsMembersAndTheirOrder(t *testing.T) {
	const base = "//net:union A B\ntype U interface{ u() }\ntype A struct{ X int8 }\ntype B struct{}\n" +
		"type C struct{}\nfunc (A) u() {}\nfunc (B) u() {}\nfunc (C) u() {}\n//net:channel\ntype S struct{ U U }"
	for _, test := range []struct {
		old, new string
		same     bool
	}{
		{"func (A)", "func (*A)", true},
		{"A B", "B A", false},
		{"A B", "A B C", false},
		{"X int8", "X int16", false},
	} {
		same := hashOf(t, base) == hashOf(t, strings.Replace(base, test.old, test.new, 1))
		if same != test.same {
			t.Errorf("%q to %q: same hash is %v", test.old, test.new, same)
		}
	}
}

func TestHashFollowsTheWire(t *testing.T) {
	const base = "type M uint8\nconst (On M = 1; Off M = 2)\n" +
		"//net:channel name=a\ntype A struct {\nX float32 `net:\"step=0.5\"`\nY, Z int8\nM M `net:\"enum\"`\n}"
	for _, test := range []struct {
		old, new string
		same     bool
	}{
		{"name=a", "name=A priority=high interval=1s", true},
		{"type A ", "type B ", true},
		{"0.5", "5e-1,snap", true},
		{"Off", "Idle", true},
		{"int8\nM", "int8\nlocal int\nM", true},
		{"name=a", "name=b", false},
		{"name=a", "name=a reliable", false},
		{"0.5", "0.25", false},
		{"0.5", "0.5,min=0", false},
		{"0.5", "0.5,owner", false},
		{"Y, Z", "Z, Y", false},
		{"Z int8", "Z int16", false},
		{"= 2", "= 3", false},
	} {
		same := hashOf(t, base) == hashOf(t, strings.Replace(base, test.old, test.new, 1))
		if same != test.same {
			t.Errorf("%q to %q: same hash is %v", test.old, test.new, same)
		}
	}
}

func TestTheReferenceHasEveryDirectiveAndTag(t *testing.T) {
	page, err := os.ReadFile("../docs/directives.md")
	if err != nil {
		t.Fatal(err)
	}
	keys := Tags()
	for _, d := range Directives() {
		keys = append(keys, KeySpec{Name: directivePrefix + d.Name, Help: d.Help})
		keys = append(keys, d.Args...)
	}
	for _, k := range keys {
		row := "`" + strings.ReplaceAll(k.Usage(), "|", `\|`) + "` | " + k.Help
		if !strings.Contains(string(page), row) {
			t.Errorf("docs/directives.md lacks: %s", row)
		}
	}
}

// FuzzCheck covers the parsers of directives and tags: any source gives a model or problems.
func FuzzCheck(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(string(fixture.Data))
	}
	f.Add("package p\n//net:channel\ntype A struct{ X float32 `net:\"angle=6.28,step=0.01,min=-1\"` }")
	f.Fuzz(func(t *testing.T, text string) {
		src, ok := parse("p.go", text, nil)
		if !ok {
			return
		}
		pkg, problems := Check(src)
		for _, p := range problems {
			if !p.Pos.IsValid() || p.Message == "" {
				t.Errorf("a problem has no place or no text: %+v", p)
			}
		}
		if len(problems) == 0 && len(pkg.Describe().Structs) != len(pkg.Structs) {
			t.Error("a struct is not described")
		}
	})
}

// FuzzLock checks that a package always agrees with the lock that is written from it, whatever lock it had before.
func FuzzLock(f *testing.F) {
	f.Add("format 1\nversion 1.2.0\nstruct A\n" +
		"  1.1 channel a ownership=server prediction=none datagrams\n  1.0 lane X int8\n  1.2 lane Y[2] bool")
	f.Add("format 1\nversion 1.0.0\nstruct A\n  1.0 lane Y[2] bool\n  1.0 lane X int8\n  1.0 lane Y.Z bool\nstruct A")
	f.Add("format 1\nversion 1.0.0\nstruct A\n  1.0 lane X int8\n  1.0 lane Y[2] bool\n  1.0 lane X int8")
	f.Add("format 1\nversion 3.0.0\n  1.0 lane [ x")
	f.Fuzz(func(t *testing.T, lock string) {
		check := func(lines []string) (*Package, []Problem) {
			src, _ := parse("p.go", "package p\n//net:channel\ntype A struct{ X int8; Y [2]bool }", nil)
			file, err := parser.ParseFile(src.Fset, LockFile, fmt.Sprintf("package p\nvar _ = %#v", lines), 0)
			if err != nil {
				t.Fatal(err)
			}
			src.Files = append(src.Files, file)
			return Check(src)
		}
		pkg, problems := check(strings.Split(lock, "\n"))
		if len(problems) > 0 {
			pkg.StartMajor()
		}
		again, problems := check(pkg.LockLines())
		// A lock has at most four digits for each part of its version.
		fitsLock := pkg.Version.Major < 9999 && pkg.Version.Minor < 9999
		if fitsLock && (len(problems) > 0 || again.Fingerprint() != pkg.Fingerprint()) {
			t.Errorf("%q: %v", pkg.LockLines(), problems)
		}
	})
}
