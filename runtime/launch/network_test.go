package launch

import (
	"crypto/tls"
	"errors"
	"flag"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/internal/testcert"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// join updates both ends until the guest has joined, and then closes the guest.
func join(t *testing.T, host, guest *Session) {
	t.Helper()
	frames := time.Tick(time.Millisecond)
	for guest.Client.State() != client.Connected {
		now := <-frames
		must(t, errors.Join(host.Update(now), guest.Update(now)))
	}
	must(t, guest.Close())
}

func TestAdmitSeesThePlayerBehindATrustedProxy(t *testing.T) {
	for trusted, want := range map[string]string{"127.0.0.1": "192.0.2.1:0", "10.0.0.0/8": "127.0.0.1:"} {
		var seen string
		admit := func(a server.Applicant) (string, error) {
			seen = a.Address
			return "", nil
		}
		host, err := startWith(server.Config{Admit: admit},
			"--server", "--port=0", "--net-websocket=ws://:0",
			"--net-trusted-proxies", trusted, "--net-trusted-proxies=::1")
		must(t, err)
		backend, err := url.Parse(strings.Replace(host.WebSocketURL, "ws", "http", 1))
		must(t, err)
		proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(backend)
			r.Out.Header.Set("X-Forwarded-For", "192.0.2.1")
		}})
		guest, err := start("--connect", "ws://"+proxy.Listener.Addr().String())
		must(t, err)
		join(t, host, guest)
		must(t, host.Close())
		proxy.Close()
		if !strings.HasPrefix(seen, want) {
			t.Errorf("trusting %s, Admit saw %s", trusted, seen)
		}
	}
}

func TestBothPortsServeTheRenewedCertificateToTheListedOrigins(t *testing.T) {
	first := testcert.NewAuthority(t)
	second := testcert.NewAuthority(t)
	dir := t.TempDir()
	chain, key := first.Save(first.Issue(-testcert.Day, testcert.Day), dir)
	host, err := start("--server", "--port=0", "--net-cert", chain, "--net-key", key,
		"--net-websocket=wss://:0", "--net-origins", "https://a.example, https://*.b.example")
	must(t, err)
	t.Cleanup(func() { must(t, host.Close()) })
	second.Save(second.Issue(-testcert.Day, testcert.Day), dir)

	guest, err := client.New(game.Protocol, client.Config{})
	must(t, err)
	guest.Connect(quic.Dialer{Address: host.JoinAddress, RootCAs: second.Pool})
	join(t, host, &Session{Client: guest, stopInspector: func() {}, stopRecording: func() error { return nil }})

	web := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: second.Pool}}}
	for origin, allowed := range map[string]bool{
		"https://a.example":   true,
		"https://x.b.example": true,
		"https://c.example":   false,
	} {
		options := &websocket.DialOptions{HTTPClient: web, HTTPHeader: http.Header{"Origin": {origin}}}
		conn, _, err := websocket.Dial(t.Context(), host.WebSocketURL, options)
		if (err == nil) != allowed {
			t.Errorf("%s: %v", origin, err)
		}
		if err == nil {
			must(t, conn.CloseNow())
		}
	}
}

func TestBadListeningFlagsAreNamed(t *testing.T) {
	authority := testcert.NewAuthority(t)
	chain, key := authority.Save(authority.Issue(-2*testcert.Day, -testcert.Day), t.TempDir())
	for want, args := range map[string][]string{
		"need each other":       {"--net-cert", chain},
		"renew it":              {"--net-cert", chain, "--net-key", key},
		"can never match":       {"--net-origins=example.com"},
		"with no port":          {"--net-public-host=example.com:7777"},
		"must be ws://":         {"--net-websocket=8080"},
		"needs --net-cert":      {"--net-websocket=wss://:0"},
		"needs --net-websocket": {"--net-trusted-proxies=127.0.0.1"},
		"write an IP address":   {"--net-websocket=ws://:0", "--net-trusted-proxies=nginx"},
		"need --host":           {"--server=false", "--net-origins=*"},
	} {
		_, err := start(append([]string{"--server", "--port=0"}, args...)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", args, err)
		}
	}
}

// A game registers its own flags on the same flag set, and a duplicate name makes the set panic. So every new flag must
// start with "net-".
func TestOnlyTheReleasedFlagsLackThePrefix(t *testing.T) {
	released := strings.Fields("host server connect bind port lag jitter loss netstats inspect record")
	set := flag.NewFlagSet("game", flag.ContinueOnError)
	new(Flags).Register(set)
	set.VisitAll(func(f *flag.Flag) {
		if !slices.Contains(released, f.Name) && !strings.HasPrefix(f.Name, "net-") {
			t.Errorf("a game may have its own --%s", f.Name)
		}
	})
}

func TestNilArgumentsAreNamed(t *testing.T) {
	var flags Flags
	if _, err := flags.Start(Game{}); err == nil || !strings.Contains(err.Error(), "Game.Protocol") {
		t.Errorf("no protocol: got %v", err)
	}
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "flag.CommandLine") {
			t.Errorf("no set: got %q", message)
		}
	}()
	flags.Register(nil)
}
