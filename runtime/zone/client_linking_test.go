package zone_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// goTool runs the go command, and returns its output.
func goTool(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// The client, the lobby and the server share one package, so only the linker keeps signing code out of a client.
// A package-level variable that refers to the server's half would be enough to bring that code in.
//
// The linker cannot drop the initialisers of imported packages. A client therefore still holds the standard library's
// FIPS self-tests and the JWT library's table of method names, but nothing that reads a key or signs a document.
func TestAClientLinksNoSigningCode(t *testing.T) {
	if testing.Short() {
		t.Skip("this test builds a program")
	}
	program := filepath.Join(t.TempDir(), "client")
	goTool(t, "build", "-buildvcs=false", "-o", program, "./testdata/client")
	symbols := goTool(t, "tool", "nm", program)
	if !strings.Contains(symbols, "runtime/zone.(*router).update") {
		t.Fatal("the program does not link the zone router, so it proves nothing")
	}
	forbidden := []string{
		`/runtime/session/(sign|trust)\.`,
		`/runtime/zone\.\(?\*?(Lobby|Server|NewLobby|NewServer|region|ticket|serverToken)\b`,
		`/golang-jwt/.*\.(Sign|SignedString)\b`,
		`crypto/(ed25519|hmac)\.`,
	}
	// In the output of nm, a function has the type T. Every function but a package's initialiser counts.
	function := regexp.MustCompile(`(?m) T (.*(?:` + strings.Join(forbidden, "|") + `).*)$`)
	for _, match := range function.FindAllStringSubmatch(symbols, -1) {
		if name := match[1]; !strings.HasSuffix(name, ".init") {
			t.Errorf("a client links %s", name)
		}
	}
}
