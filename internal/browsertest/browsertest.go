// Package browsertest holds the code that the Chromium and Firefox test drivers share.
package browsertest

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

// Timeout limits each wait for a browser. It is long, so that tests also pass on a busy machine.
const Timeout = time.Minute

// Require returns the path of a browser's executable. If the browser is not installed, Require skips the test, or fails
// the test if the CI environment variable is set.
func Require(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI must run the browser tests: %v", err)
	}
	if err != nil {
		t.Skipf("install %s to run the browser tests", program)
	}
	return path
}

// Page lets a test read a web page, whichever browser shows the page.
type Page interface {
	// Await waits for a JavaScript expression to be true.
	Await(expression string)
	// Text returns the value of a JavaScript expression, as a string.
	Text(expression string) string
	// Hide puts an empty tab in front of the page, and returns a function that brings the page back.
	Hide() (show func())
}
