// Package docs has the tests that keep the manual true.
package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	goBlock   = regexp.MustCompile("(?s)```go\n(.*?)```")
	codeBlock = regexp.MustCompile("(?s)```.*?```")
	// localLink captures the path and the anchor of a link that is not a URL. Either may be empty.
	localLink = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// punctuation matches the characters of a heading that its anchor leaves out.
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	// exampleFunc matches a whole Example or Test function.
	exampleFunc = regexp.MustCompile(`(?ms)^func (?:Example|Test)\w*\(.*?^}$`)
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// pages returns the text of the README and of each page of the manual, by path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md") {
		texts[path] = readFile(t, path)
	}
	return texts
}

// words removes indentation and alignment, which differ between a file and an excerpt.
func words(code string) string {
	return strings.Join(strings.Fields(code), " ")
}

// Each piece of Go in the manual is an excerpt of a file that other tests compile.
// A line of "// ..." marks a cut.
func TestGoBlocksComeFromRealCode(t *testing.T) {
	var sources strings.Builder
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, ".txtar") {
			return err
		}
		sources.WriteString(words(readFile(t, path)) + "\n")
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range pages(t) {
		if strings.HasSuffix(path, "tutorial.md") {
			continue // tests in cmd/netgen build and run the tutorials
		}
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			for piece := range strings.SplitSeq(block[1], "// ...\n") {
				if !strings.Contains(sources.String(), words(piece)) {
					t.Errorf("%s has code that is in no Go file:\n%s", path, piece)
				}
			}
		}
	}
}

// The examples in examples/NAME_test.go are shown on the page NAME.md, whole and with their output.
func TestPagesShowTheirExamplesWhole(t *testing.T) {
	paths, _ := filepath.Glob("examples/*_test.go")
	if len(paths) == 0 {
		t.Fatal("found no examples")
	}
	for _, path := range paths {
		page := strings.TrimSuffix(filepath.Base(path), "_test.go") + ".md"
		text := readFile(t, page)
		for _, example := range exampleFunc.FindAllString(readFile(t, path), -1) {
			if !strings.Contains(text, example) {
				t.Errorf("%s does not show this example from %s:\n%s", page, path, example)
			}
		}
	}
}

// anchors returns the names by which links can refer to the headings of a page.
func anchors(page string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		name := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, text := range pages(t) {
		for _, link := range localLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			anchor := link[2]
			if anchor == "" || filepath.Ext(target) != ".md" {
				continue
			}
			if !slices.Contains(anchors(readFile(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
			}
		}
	}
}

func TestTheArchitectureNamesFilesThatExist(t *testing.T) {
	page, err := os.ReadFile("architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	paths := regexp.MustCompile("`([a-z/]+/[a-z_]+\\.go)`").FindAllSubmatch(page, -1)
	if len(paths) == 0 {
		t.Fatal("the page names no file")
	}
	for _, match := range paths {
		path := string(match[1])
		if !strings.HasPrefix(path, "runtime/") {
			path = "runtime/internal/" + path
		}
		if _, err := os.Stat("../" + path); err != nil {
			t.Error(err)
		}
	}
}
