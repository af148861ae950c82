package browser_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/chromium"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

const page = `<script src="wasm_exec.js"></script><script>
const go = new Go();
WebAssembly.instantiateStreaming(fetch("echo.wasm"), go.importObject).then(r => go.run(r.instance));
</script>`

func TestChromiumEchoesOverEachTransport(t *testing.T) {
	chromium.Require(t)
	files := buildPage(t)
	for name, originAllowed := range map[string]bool{"webtransport": true, "websocket after a refused origin": false} {
		t.Run(name, func(t *testing.T) {
			sockets := websocket.NewListener()
			mux := http.NewServeMux()
			mux.Handle("/play", sockets)
			mux.Handle("/", files)
			web := httptest.NewServer(mux)
			t.Cleanup(func() { _ = sockets.Close(); web.Close() })

			origin := "https://elsewhere.example"
			if originAllowed {
				origin = web.URL
			}
			sessions, err := quic.Listen("", quic.Options{Origins: []string{origin}})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = sessions.Close() })

			chromium.Open(t, web.URL+"/page?join="+url.QueryEscape(sessions.JoinAddress()))
			if originAllowed {
				expectEcho(t, sessions)
			} else {
				expectEcho(t, sockets)
			}
		})
	}
}

// buildPage compiles the echo client, and returns what serves it at /page.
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
	mux.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm"))))
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	return mux
}

func expectEcho(t *testing.T, l transport.Listener) {
	var conn transport.Conn
	await(t, "a connection", func() bool { conn = l.Accept(); return conn != nil })
	conn.Write([]byte("page"))
	var stream []byte
	await(t, "the stream's echo", func() bool {
		data, err := conn.Receive()
		stream = append(stream, data...)
		return err != nil || len(stream) >= len("hello page")
	})
	if string(stream) != "hello page" {
		t.Fatalf("the stream has %q", stream)
	}
	largest := bytes.Repeat([]byte{7}, protocol.MaxDatagram)
	await(t, "a datagram's echo", func() bool {
		conn.SendDatagram(largest)
		return bytes.Equal(conn.ReceiveDatagram(), largest)
	})
}

// await polls in real time, which a browser cannot leave.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for frames, limit := time.Tick(10*time.Millisecond), time.After(30*time.Second); !done(); {
		select {
		case <-frames:
		case <-limit:
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
