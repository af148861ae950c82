//go:build !js

package websocket

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
)

func request(from string, forwardedFor ...string) *http.Request {
	return &http.Request{
		RemoteAddr: from,
		Header: http.Header{
			"X-Forwarded-For": forwardedFor,
			"X-Real-Ip":       {"192.0.2.66"},
			"Forwarded":       {"for=192.0.2.66"},
		},
	}
}

func TestOnlyATrustedProxyCanNameThePlayer(t *testing.T) {
	trusted, err := parseProxies([]string{"127.0.0.1", " 10.1.2.3/8", "::1", "::ffff:172.16.0.0/112"})
	must(t, err)
	for _, c := range []struct {
		name    string
		request *http.Request
		want    string
	}{
		{"a stranger", request("192.0.2.1:5", "192.0.2.66"), "192.0.2.1:5"},
		{"a stranger who names a proxy", request("192.0.2.1:5", "192.0.2.66, 127.0.0.1"), "192.0.2.1:5"},
		{"a proxy", request("127.0.0.1:5", "192.0.2.1"), "192.0.2.1:0"},
		{"a forged entry", request("127.0.0.1:5", "192.0.2.66, 192.0.2.1"), "192.0.2.1:0"},
		{"a forged line", request("127.0.0.1:5", "192.0.2.66", "192.0.2.1"), "192.0.2.1:0"},
		{"forged nonsense", request("127.0.0.1:5", "<b>,192.0.2.1"), "192.0.2.1:0"},
		{"two proxies", request("[::1]:5", "192.0.2.66, 192.0.2.1:9, 10.9.9.9"), "192.0.2.1:9"},
		{"IPv6", request("172.16.3.4:5", "2001:db8::1"), "[2001:db8::1]:0"},
		{"IPv4 in IPv6", request("[::ffff:127.0.0.1]:5", "[::ffff:192.0.2.1]"), "192.0.2.1:0"},
		{"a player among the proxies", request("127.0.0.1:5", "10.0.0.7"), "10.0.0.7:0"},
		{"no header", request("127.0.0.1:5"), "127.0.0.1:5"},
		{"a proxy that does not know", request("127.0.0.1:5", "192.0.2.66, unknown"), "127.0.0.1:5"},
	} {
		if got := trusted.playerAddress(c.request); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if got := trustedProxies(nil).playerAddress(request("127.0.0.1:5", "192.0.2.66")); got != "127.0.0.1:5" {
		t.Errorf("with no proxies: got %s", got)
	}
}

func TestAProxyMustBeAnAddress(t *testing.T) {
	for _, entry := range []string{"", "localhost", "127.0.0.1:80", "10.0.0.0/33", "*"} {
		_, err := New(Options{TrustedProxies: []string{entry}})
		if err == nil || !strings.Contains(err.Error(), "write an IP address") {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}

// FuzzForwardedFor checks that nothing a player puts in X-Forwarded-For can override the address that the proxy
// appends.
func FuzzForwardedFor(f *testing.F) {
	f.Add("192.0.2.66, [::1]:80,")
	f.Fuzz(func(t *testing.T, claim string) {
		trusted := trustedProxies{netip.MustParsePrefix("127.0.0.0/8")}
		if got := trusted.playerAddress(request("127.0.0.1:5", claim+", 192.0.2.1")); got != "192.0.2.1:0" {
			t.Errorf("got %s", got)
		}
		if _, err := netip.ParseAddrPort(trusted.playerAddress(request("127.0.0.1:5", claim))); err != nil {
			t.Error(err)
		}
	})
}
