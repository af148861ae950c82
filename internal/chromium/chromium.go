// Package chromium opens pages in a headless browser, for tests.
package chromium

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
)

// patience is how long a page may take over anything, on a busy machine.
const patience = time.Minute

// Require skips the test unless Chromium is installed, and returns its path.
func Require(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("install chromium to run the browser tests")
	}
	return path
}

// Page is a tab in a browser of its own, so that it is never hidden behind another.
type Page struct {
	*rod.Page
	t *testing.T
}

// Open shows a page until the test ends, in a browser that can resolve nothing but loopback.
func Open(t *testing.T, url string) Page {
	t.Helper()
	process := launcher.New().Bin(Require(t)).Leakless(false).
		NoSandbox(os.Geteuid() == 0). // Chromium does not start as root otherwise.
		Set("disable-gpu").Set("no-proxy-server").Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	control, err := process.Launch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		process.Kill()
		process.Cleanup()
	})
	browser := rod.New().ControlURL(control)
	if err := browser.Connect(); err != nil {
		t.Fatal(err)
	}
	page, err := browser.Page(proto.TargetCreateTarget{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	return Page{page, t}
}

// Await waits for a JavaScript expression to be true. It polls in real time, which a browser cannot leave.
func (p Page) Await(expression string) {
	p.t.Helper()
	if err := p.Timeout(patience).Wait(rod.Eval("() => Boolean(" + expression + ")")); err != nil {
		p.t.Fatalf("waiting for %s: %v\nThe page says:\n%s", expression, err, p.Text("document.body.innerText"))
	}
}

// Text returns the value of a JavaScript expression, as a string.
func (p Page) Text(expression string) string {
	p.t.Helper()
	result, err := p.Timeout(patience).Eval("() => String(" + expression + ")")
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return result.Value.Str()
}
