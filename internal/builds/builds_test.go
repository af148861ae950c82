package builds

import (
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
)

func TestConstraint(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"a.go", "package p", ""},
		{"linux.go", "package p", ""},
		{"a_unix.go", "package p", ""},
		{"a_linux.go", "package p", "linux"},
		{"a_arm.go", "package p", "arm"},
		{"a_js_wasm.go", "package p", "js && wasm"},
		{"a_linux_windows.go", "package p", "windows"},
		{"a_linux.pb.go", "package p", "linux"},
		{"a.go", "package p\nimport \"C\"", "cgo"},
		{"a.go", "package p\n//go:build late", ""},
		{"a.go", "// +build a b\n// +build c\n\npackage p", "(a || b) && c"},
		{"a_linux.go", "\ufeff//go:build a || !b\r\n// +build c\r\n\r\npackage p", "linux && (a || !b)"},
	} {
		file, err := parser.ParseFile(token.NewFileSet(), test.name, test.text, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if expr := Constraint(test.name, file); expr != nil {
			got = expr.String()
		}
		if got != test.want {
			t.Errorf("%s with %q: got %q, want %q", test.name, test.text, got, test.want)
		}
	}
}

func parseAll(t *testing.T, texts ...string) []constraint.Expr {
	t.Helper()
	var exprs []constraint.Expr
	for _, text := range texts {
		expr, err := constraint.Parse("//go:build " + text)
		if err != nil {
			t.Fatal(err)
		}
		exprs = append(exprs, expr)
	}
	return exprs
}

func TestIgnored(t *testing.T) {
	for text, want := range map[string]bool{
		"ignore":          true,
		"linux && ignore": true,
		"ignore || linux": false,
		"!ignore":         false,
	} {
		if got := Ignored(parseAll(t, text)[0]); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestDistinctStartsAtTheCurrentBuildAndFindsOnlyRealOnes(t *testing.T) {
	t.Setenv("GOOS", "linux")
	t.Setenv("GOARCH", "arm64")
	t.Setenv("CGO_ENABLED", "0")
	t.Setenv("GOFLAGS", "-tags=server,other")
	conditions := parseAll(t, "server && unix", "windows && linux", "js && cgo", "go1.1", "ignore", "linux && cgo")
	found, complete, err := Distinct(t.Context(), ".", conditions)
	if err != nil || !complete {
		t.Fatal(complete, err)
	}
	var got []string
	for _, b := range found {
		got = append(got, b.String())
	}
	want := []string{
		"GOOS=linux GOARCH=arm64 CGO_ENABLED=0 GOFLAGS=-tags=server,other",
		"GOOS=linux GOARCH=arm64 CGO_ENABLED=0 GOFLAGS=-tags=other",
		"GOOS=linux GOARCH=arm64 CGO_ENABLED=1 GOFLAGS=-tags=server,other",
		"GOOS=linux GOARCH=arm64 CGO_ENABLED=1 GOFLAGS=-tags=other",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestDistinctSaysWhenItHasNotTriedEveryTag(t *testing.T) {
	_, complete, err := Distinct(t.Context(), ".", parseAll(t, "a && b && c && d && e && f && g && h && i && j && k"))
	if err != nil || complete {
		t.Error(complete, err)
	}
}

// FuzzConstraint checks that a file's name is read as the go command reads it.
func FuzzConstraint(f *testing.F) {
	for _, stem := range []string{"a", "a_linux", "a_linux_arm", "a_arm_linux", "linux_arm", "a_android",
		"a_windows_386.b"} {
		f.Add(stem)
	}
	f.Fuzz(func(t *testing.T, stem string) {
		name := "x" + stem + ".go"
		file, err := parser.ParseFile(token.NewFileSet(), name, "package p", 0)
		if err != nil || strings.Contains(stem, "_test") || strings.ContainsAny(stem, `/\:`) {
			return
		}
		for _, b := range []Build{
			{GOOS: "linux", GOARCH: "arm"},
			{GOOS: "android", GOARCH: "386"},
			{GOOS: "windows", GOARCH: "386"},
		} {
			want := matches(build.Context{GOOS: b.GOOS, GOARCH: b.GOARCH}, name, "")
			if got := b.Includes(Constraint(name, file)); got != want {
				t.Errorf("%s with %s: got %v", name, b, got)
			}
		}
	})
}
