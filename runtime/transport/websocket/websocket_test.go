package websocket

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyKnownOriginsMayJoin(t *testing.T) {
	l := NewListener("https://friend.example/")
	for origin, allowed := range map[string]bool{
		"": true, "http://game.example:81": true, "https://FRIEND.example": true,
		"http://game.example": false, "https://friend.example.evil.example": false, "null": false,
	} {
		request, response := httptest.NewRequest(http.MethodGet, "http://game.example:81/", nil), httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		// One that is allowed gets as far as being told that it is no WebSocket request.
		if l.ServeHTTP(response, request); response.Code == http.StatusUpgradeRequired != allowed {
			t.Errorf("%q: status %d", origin, response.Code)
		}
	}
}
