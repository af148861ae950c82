package ports

import (
	"crypto/x509"
	"errors"
	"testing"

	"github.com/netgen-go/netgen/internal/testcert"
)

func TestACertificateMustBeForThePublicHost(t *testing.T) {
	authority := testcert.NewAuthority(t)
	chain, key := authority.Save(authority.Issue(-testcert.Day, testcert.Day), t.TempDir())
	for host, refused := range map[string]bool{"": false, "127.0.0.1": false, "play.example.com": true} {
		_, err := Settings{Cert: chain, Key: key, PublicHost: host}.QUIC(nil)
		_, wrongHost := errors.AsType[x509.HostnameError](err)
		if wrongHost != refused || (err != nil) != refused {
			t.Errorf("%q: got %v", host, err)
		}
	}
}

func TestAWebSocketURLGivesAnAddress(t *testing.T) {
	for url, want := range map[string]Address{
		"ws://:0":              {Host: "127.0.0.1"},
		"WSS://0.0.0.0:443/":   {Host: "0.0.0.0", Port: 443, Secure: true},
		"ws://[::1]:8080":      {Host: "::1", Port: 8080},
		"ws://localhost:8080":  {Host: "localhost", Port: 8080},
		"ws://localhost":       {},
		"ws://:70000":          {},
		"ws://192.0.2.256:80":  {},
		"ws://:8080/play":      {},
		"http://localhost:808": {},
	} {
		got, err := Settings{Bind: "127.0.0.1", WebSocket: url}.WebSocketAddress()
		if got != want || (err != nil) != (want == Address{}) {
			t.Errorf("%s: got %+v, %v", url, got, err)
		}
	}
}

func FuzzWebSocketAddress(f *testing.F) {
	f.Add("wss://[::1]:443/")
	f.Fuzz(func(t *testing.T, url string) {
		got, err := Settings{Bind: "127.0.0.1", WebSocket: url}.WebSocketAddress()
		if err == nil && (got.Host == "" || got.Port < 0 || got.Port > 65535) {
			t.Errorf("%q: got %+v", url, got)
		}
	})
}
