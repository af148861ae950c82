// Package chromium opens pages in a headless browser, for tests.
package chromium

import (
	"os"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/netgen-go/netgen/internal/browsertest"
)

// Require returns the path of Chromium. If Chromium is not installed, the test skips or fails as described for
// [browsertest.Require].
func Require(t *testing.T) string {
	t.Helper()
	return browsertest.Require(t, "chromium")
}

// Page is a browser tab. Each Page has its own browser process, so that no Page is ever hidden behind another.
type Page struct {
	*rod.Page
	t *testing.T
}

// Open shows a page until the test ends. The browser resolves no host except 127.0.0.1.
func Open(t *testing.T, url string) Page {
	t.Helper()
	process := launcher.New().Bin(Require(t)).Leakless(false).
		NoSandbox(os.Geteuid() == 0). // Chromium does not start as root otherwise.
		Set("disable-background-networking").
		Set("disable-component-update").
		Set("disable-gpu").
		Set("no-proxy-server").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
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
	return Page{Page: page, t: t}
}

// Hide puts an empty tab in front of the page, and returns a function that brings the page back.
func (p Page) Hide() (show func()) {
	p.t.Helper()
	front, err := proto.TargetCreateTarget{URL: "about:blank"}.Call(p.Browser())
	p.must(err)
	return func() {
		_, err := proto.TargetCloseTarget{TargetID: front.TargetID}.Call(p.Browser())
		p.must(err)
		p.must(proto.PageBringToFront{}.Call(p))
	}
}

func (p Page) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Await waits for a JavaScript expression to be true. It polls in real time, because a browser cannot run in virtual
// time.
func (p Page) Await(expression string) {
	p.t.Helper()
	if err := p.Timeout(browsertest.Timeout).Wait(rod.Eval("() => Boolean(" + expression + ")")); err != nil {
		p.t.Fatalf("waiting for %s: %v\nThe page says:\n%s", expression, err, p.Text("document.body.innerText"))
	}
}

// Text returns the value of a JavaScript expression, as a string.
func (p Page) Text(expression string) string {
	p.t.Helper()
	result, err := p.Timeout(browsertest.Timeout).Eval("() => String(" + expression + ")")
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return result.Value.Str()
}
