package soak

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// plantedBug is one boolean or numeric expression in package replicate, and a wrong expression to put in its place.
type plantedBug struct {
	name string
	// file is the name of a source file of package replicate. Each bug must be in a different file.
	file string
	// right is the expression's exact source text. Its first occurrence in the file is replaced.
	right string
	// wrong is the expression that the bug uses instead.
	wrong string
	// caught is a regular expression that the output of the failing soak must match.
	caught string
}

func plantedBugs() []plantedBug {
	return []plantedBug{
		{
			name:   "a late acknowledgement is no baseline",
			file:   "track.go",
			right:  "r.seq > t.older.seq",
			wrong:  "false",
			caught: "never held|MALFORMED",
		},
		{
			name:   "a shared record ignores a baseline",
			file:   "shared_records.go",
			right:  "ageOf(from.Older, now)",
			wrong:  "0",
			caught: "never held|MALFORMED",
		},
		{
			name:   "a filtered channel goes to everyone",
			file:   "visibility.go",
			right:  "visibility.ShownCells(c.player, e) & c.knownCells(e)",
			wrong:  "c.knownCells(e)",
			caught: "hidden from it",
		},
		{
			name:   "a new viewer gets a state that lags",
			file:   "stand_in.go",
			right:  "c.Differs(live, v.fields)",
			wrong:  "false",
			caught: "hidden from it",
		},
		{
			name:   "a message goes without its entity's changes",
			file:   "ordered_changes.go",
			right:  "v.lacksDatagramChange(t)",
			wrong:  "false",
			caught: "was told that",
		},
	}
}

// chooserSource is a file that is added to package replicate. With it, one build holds every planted bug,
// and the environment variable PLANTED names the bug that is turned on.
const chooserSource = `package replicate

import "os"

var planted = os.Getenv("PLANTED")

func choose[T any](bug string, right, wrong T) T {
	if bug == planted {
		return wrong
	}
	return right
}
`

// The soak is only worth running if its checks can fail. This test runs it against a server that has a known bug.
func TestPlantedBugsAreCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the runtime again")
	}
	program := buildWithPlantedBugs(t)
	for _, bug := range plantedBugs() {
		soak := exec.CommandContext(t.Context(), program, "-test.run=TestSoak", "-test.failfast")
		soak.Env = append(os.Environ(), "PLANTED="+bug.name)
		out, _ := soak.CombinedOutput() // The soak is meant to fail.
		if !regexp.MustCompile(bug.caught).Match(out) {
			t.Errorf("%s, and it was not caught:\n%s", bug.name, out)
		}
	}
}

// buildWithPlantedBugs compiles this package's tests against a server with every planted bug, and returns the
// program's path. The changed files reach the compiler through an overlay, so the checkout is not modified.
func buildWithPlantedBugs(t *testing.T) (program string) {
	packageDir, err := filepath.Abs("../../replicate")
	must(t, err)
	tempDir := t.TempDir()

	replacements := map[string]string{}
	replace := func(file, source string) {
		replacements[filepath.Join(packageDir, file)] = filepath.Join(tempDir, file)
		must(t, os.WriteFile(filepath.Join(tempDir, file), []byte(source), 0o600))
	}
	replace("chooser.go", chooserSource)
	for _, bug := range plantedBugs() {
		source, err := os.ReadFile(filepath.Join(packageDir, bug.file))
		must(t, err)
		if !strings.Contains(string(source), bug.right) {
			t.Fatalf("cannot plant %q: %s does not contain %s", bug.name, bug.file, bug.right)
		}
		choice := fmt.Sprintf("choose(%q, %s, %s)", bug.name, bug.right, bug.wrong)
		replace(bug.file, strings.Replace(string(source), bug.right, choice, 1))
	}

	overlay, err := json.Marshal(struct{ Replace map[string]string }{replacements})
	must(t, err)
	overlayPath := filepath.Join(tempDir, "overlay.json")
	must(t, os.WriteFile(overlayPath, overlay, 0o600))

	program = filepath.Join(tempDir, "soak.exe")
	build := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlayPath, "-vet=off", "-c", "-o", program)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
