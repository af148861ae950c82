//go:build !js

package websocket

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
)

func TestOnlyKnownOriginsMayJoin(t *testing.T) {
	l := NewListener("https://friend.example/", "https://*.itch.zone")
	for origin, allowed := range map[string]bool{
		"": true, "http://game.example:81": true, "https://FRIEND.example": true, "https://html.itch.zone": true,
		"http://game.example": false, "https://friend.example.evil.example": false, "null": false,
	} {
		request := httptest.NewRequest(http.MethodGet, "http://game.example:81/", nil)
		response := httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		// The request is not a WebSocket request, so an allowed origin gets the status "upgrade required".
		l.ServeHTTP(response, request)
		passedOriginCheck := response.Code == http.StatusUpgradeRequired
		if passedOriginCheck != allowed {
			t.Errorf("%q: status %d", origin, response.Code)
		}
	}
}

func TestAnOriginThatCanNeverMatchFailsAtTheCall(t *testing.T) {
	if _, err := Listen("", ServerOptions{Options: Options{Origins: []string{"example.com"}}}); err == nil {
		t.Error("Listen accepted it")
	}
}

func TestNewListenerGoesOnWithoutAnOriginThatCanNeverMatch(t *testing.T) {
	log := new(conformance.Log)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(log.Logger())
	l := NewListener("", "example.com", "https://a.example")
	log.Expect(t, "can never match", 1)
	for origin, want := range map[string]int{
		"https://a.example":   http.StatusUpgradeRequired,
		"https://example.com": http.StatusForbidden,
	} {
		request := httptest.NewRequest(http.MethodGet, "http://game.example/", nil)
		response := httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		l.ServeHTTP(response, request)
		if response.Code != want {
			t.Errorf("%q: status %d", origin, response.Code)
		}
	}
}

func TestAFullOrClosedListenerIsUnavailable(t *testing.T) {
	full := NewListener()
	closed := NewListener()
	must(t, closed.Close())
	t.Cleanup(func() { must(t, full.Close()) })
	for range limits.MaxPendingHandshakes {
		_, err := full.acceptor.Reserve()
		must(t, err)
	}
	for _, l := range []*Listener{full, closed} {
		response := httptest.NewRecorder()
		l.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
		if response.Code != http.StatusServiceUnavailable {
			t.Errorf("status %d", response.Code)
		}
	}
}
