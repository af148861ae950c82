// Package firefox opens pages in headless Firefox, for tests. It drives the
// browser over WebDriver BiDi, since Firefox does not speak Chromium's protocol.
package firefox

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/netgen-go/netgen/internal/browsertest"
)

//go:embed user.js
var preferences []byte

// pollInterval is the pause between two checks of the browser. The pause is in real time, because a browser cannot run
// in virtual time.
const pollInterval = 50 * time.Millisecond

// Require returns the path of Firefox. If Firefox is not installed, the test skips or fails as described for
// [browsertest.Require].
func Require(t *testing.T) string {
	t.Helper()
	return browsertest.Require(t, "firefox-esr")
}

// Page is a browser tab. Each Page has its own browser process.
type Page struct {
	t *testing.T
	// control is the WebDriver BiDi connection to the browser.
	control *websocket.Conn
	// tab is the ID of the tab's browsing context.
	tab string
	// lastCommand is the ID of the last command that was sent.
	lastCommand int
}

// params holds the JSON parameters of a WebDriver BiDi command.
type params = map[string]any

// Open shows a page until the test ends. DNS is turned off in the browser, so the URL must have an IP address.
func Open(t *testing.T, url string) *Page {
	t.Helper()
	p := &Page{t: t, control: launch(t)}
	p.must(p.call("session.new", params{"capabilities": params{}}, nil))
	var tree struct{ Contexts []struct{ Context string } }
	p.must(p.call("browsingContext.getTree", params{}, &tree))
	p.tab = tree.Contexts[0].Context
	t.Cleanup(func() { _ = p.call("browser.close", params{}, nil) }) // The browser may exit before it replies.
	p.Visit(url)
	return p
}

// VisitInNewTab shows another page in a new tab, and leaves the present page running.
func (p *Page) VisitInNewTab(url string) {
	p.t.Helper()
	var created struct{ Context string }
	p.must(p.call("browsingContext.create", params{"type": "tab"}, &created))
	p.tab = created.Context
	p.Visit(url)
}

// Hide puts an empty tab in front of the page, and returns a function that brings the page back.
func (p *Page) Hide() (show func()) {
	p.t.Helper()
	var front struct{ Context string }
	p.must(p.call("browsingContext.create", params{"type": "tab"}, &front))
	return func() {
		p.must(p.call("browsingContext.close", params{"context": front.Context}, nil))
		p.must(p.call("browsingContext.activate", params{"context": p.tab}, nil))
	}
}

// Visit shows another page in the same tab.
func (p *Page) Visit(url string) {
	p.t.Helper()
	p.must(p.call("browsingContext.navigate", params{"context": p.tab, "url": url, "wait": "interactive"}, nil))
}

// launch starts a browser with a new profile, and connects to its control port.
func launch(t *testing.T) *websocket.Conn {
	t.Helper()
	program := Require(t)
	profile := t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), preferences, 0o600); err != nil {
		t.Fatal(err)
	}
	process := exec.Command(program,
		"--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "about:blank")
	// MOZ_DISABLE_NONLOCAL_CONNECTIONS makes Firefox exit rather than connect to the Internet.
	process.Env = append(os.Environ(),
		"HOME="+profile,
		"MOZ_CRASHREPORTER_DISABLE=1",
		"MOZ_DISABLE_NONLOCAL_CONNECTIONS=1",
	)
	// Waiting for the output to end also waits for the browser's child processes, which write to the profile.
	process.Stderr = t.Output()
	process.WaitDelay = browsertest.Timeout
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = process.Process.Kill() // Kill fails if the browser has already exited.
		_ = process.Wait()
	})
	ctx, cancel := context.WithTimeout(t.Context(), browsertest.Timeout)
	defer cancel()
	control, _, err := websocket.Dial(ctx, controlURL(ctx, t, profile), nil)
	if err != nil {
		t.Fatal(err)
	}
	control.SetReadLimit(-1)
	t.Cleanup(func() { _ = control.CloseNow() })
	return control
}

// controlURL waits until the browser has written its control port to a file in the profile, and returns the URL of that
// port.
func controlURL(ctx context.Context, t *testing.T, profile string) string {
	t.Helper()
	for ; ctx.Err() == nil; time.Sleep(pollInterval) {
		var server struct {
			Port int `json:"ws_port"`
		}
		text, _ := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		if json.Unmarshal(text, &server) == nil {
			return fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port)
		}
	}
	t.Fatal("Firefox did not start")
	return ""
}

// call sends a WebDriver BiDi command and waits for the reply. If result is not nil, the reply's result is decoded into
// it.
func (p *Page) call(method string, parameters params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), browsertest.Timeout)
	defer cancel()
	p.lastCommand++
	command := params{"id": p.lastCommand, "method": method, "params": parameters}
	if err := wsjson.Write(ctx, p.control, command); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	// Nothing subscribes to events, so the next message is the reply.
	reply := struct {
		Error   string
		Message string
		Result  any
	}{Result: result}
	if err := wsjson.Read(ctx, p.control, &reply); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	if reply.Error != "" {
		return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
	}
	return nil
}

func (p *Page) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Await waits for a JavaScript expression to be true.
func (p *Page) Await(expression string) {
	p.t.Helper()
	deadline := time.Now().Add(browsertest.Timeout)
	for p.Text("Boolean("+expression+")") != "true" {
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting for %s\nThe page says:\n%s", expression, p.Text("document.body.innerText"))
		}
		time.Sleep(pollInterval)
	}
}

// Text returns the value of a JavaScript expression, as a string.
func (p *Page) Text(expression string) string {
	p.t.Helper()
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	script := params{
		"expression":   "String(" + expression + ")",
		"target":       params{"context": p.tab},
		"awaitPromise": false,
	}
	p.must(p.call("script.evaluate", script, &outcome))
	if outcome.ExceptionDetails != nil {
		p.t.Fatalf("%s: %s", expression, outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value
}
