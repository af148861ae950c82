package transport_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Linking net/http or crypto/tls adds megabytes to a page's download, and the browser already provides both.
func TestABrowserClientLinksNoNetworkStack(t *testing.T) {
	unwanted := []string{"net/http", "crypto/tls"}
	inABrowser := []string{
		"../client",
		"../session",
		"../zone",
		"../inspect/recording",
		"./browser",
		"./websocket",
		"./lag",
		"./memory",
	}
	args := append([]string{"list", "-f", `{{.ImportPath}} {{join .Deps " "}}`}, inABrowser...)
	list := exec.CommandContext(t.Context(), "go", args...)
	list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil || strings.Count(string(out), "\n") != len(inABrowser) {
		t.Fatalf("%v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, path := range unwanted {
			if slices.Contains(paths, path) {
				t.Errorf("%s links %s", paths[0], path)
			}
		}
	}
}
