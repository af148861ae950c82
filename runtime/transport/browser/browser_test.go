package browser_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/internal/browsertest"
	"github.com/netgen-go/netgen/internal/chromium"
	"github.com/netgen-go/netgen/internal/firefox"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

const page = `<script src="wasm_exec.js"></script><script>
const go = new Go();
WebAssembly.instantiateStreaming(fetch("echo.wasm"), go.importObject).then(r => go.run(r.instance));
</script>`

func TestEachBrowserOverEachTransport(t *testing.T) {
	files := buildPage(t)
	for name, open := range map[string]func(*testing.T, string) browsertest.Page{
		"Chromium": func(t *testing.T, url string) browsertest.Page { return chromium.Open(t, url) },
		"Firefox":  func(t *testing.T, url string) browsertest.Page { return firefox.Open(t, url) },
	} {
		t.Run(name, func(t *testing.T) {
			sockets := websocket.NewListener()
			mux := http.NewServeMux()
			mux.Handle("/play", sockets)
			mux.Handle("/", files)
			web := httptest.NewServer(mux)
			t.Cleanup(func() {
				_ = sockets.Close()
				web.Close()
			})
			tab := open(t, web.URL+"/page")
			tab.Await("window.echo")

			sessions := listen(t, "http://127.0.0.1:*")
			tab.Text(fmt.Sprintf("echo(%q, '')", sessions.JoinAddress()))
			expectEchoAndDelivery(t, sessions)

			// This QUIC listener refuses the page's origin, so the page falls back to the WebSocket.
			refusing := listen(t, "https://elsewhere.example")
			tab.Text(fmt.Sprintf("echo(%q, 'ws://' + location.host + '/play')", refusing.JoinAddress()))
			expectEchoAndDelivery(t, sockets)

			for url, want := range map[string]string{
				"ftp://127.0.0.1/":   "connect to ftp",
				web.URL + "/missing": "did not open",
			} {
				tab.Text(fmt.Sprintf("dial(%q)", url))
				tab.Await(fmt.Sprintf("window.failure?.includes(%q)", want))
			}
		})
	}
}

func listen(t *testing.T, origin string) *quic.Listener {
	l, err := quic.Listen("", quic.Options{Origins: []string{origin}, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// buildPage compiles the echo client, and returns a handler that serves the client at /page.
func buildPage(t *testing.T) http.Handler {
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", filepath.Join(dir, "echo.wasm"), "./testdata/echo")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/echo.wasm", http.FileServer(http.Dir(dir)))
	wasmSupport := filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm")
	mux.Handle("/wasm_exec.js", http.FileServer(http.Dir(wasmSupport)))
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	return mux
}

// greet accepts the page's next connection, reads its "hello" and answers with one byte.
func greet(t *testing.T, l transport.Listener) transport.Conn {
	t.Helper()
	var conn transport.Conn
	conformance.Await(t, "a connection", func() bool {
		conn = l.Accept()
		return conn != nil
	})
	expectStream(t, conn, "hello")
	conn.Write([]byte("!"))
	return conn
}

func expectStream(t *testing.T, conn transport.Conn, want string) {
	t.Helper()
	var stream []byte
	conformance.Await(t, want, func() bool {
		data, err := conn.Receive()
		stream = append(stream, data...)
		return err != nil || len(stream) >= len(want)
	})
	if string(stream) != want {
		t.Fatalf("the stream has %q, not %q", stream, want)
	}
}

// expectEchoAndDelivery is the server's side of the page's echo function.
func expectEchoAndDelivery(t *testing.T, l transport.Listener) {
	t.Helper()
	conn := greet(t, l)
	largest := bytes.Repeat([]byte{7}, protocol.MaxDatagram)
	conformance.Await(t, "a datagram's echo", func() bool {
		conn.SendDatagram(largest)
		return bytes.Equal(conn.ReceiveDatagram(), largest)
	})
	last := conformance.Noise(4 * transport.StreamBuffer)
	conn.Write(last)
	if err := conn.Close(); err != nil {
		t.Error(err)
	}
	conformance.ExpectAll(t, greet(t, l), append(last, io.EOF.Error()...), 0)
}
