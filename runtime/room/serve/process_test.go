//go:build !js

package serve_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestOnlyTheOperatorsPortHasTheInspector(t *testing.T) {
	var log logBuffer
	p := start(t, duelConfig(&log), "--admin", ":0")
	same(t, "a bare port is on loopback", strings.HasPrefix(p.AdminURL, "http://127.0.0.1:"), true)
	same(t, "the URL is logged", strings.Contains(log.String(), "url="+p.AdminURL), true)

	id := play(t, p.Address, nil).Room().ID
	for path, want := range map[string]string{
		"":                            "<title>netgen rooms</title>",
		"rooms.json":                  id,
		"rooms/" + id + "/state.json": `"name":"hero"`,
	} {
		if got := fetch(t, http.DefaultClient, p.AdminURL+path); !strings.Contains(got, want) {
			t.Errorf("/%s gives %s, without %s", path, got, want)
		}
		same(t, "the players' /"+path, fetch(t, http.DefaultClient, p.URL+path), "404 Not Found: 404 page not found")
	}
}

func TestADrainingServerIsHealthyButNotReady(t *testing.T) {
	p := start(t, duelConfig(io.Discard), "--admin", "127.0.0.1:0")
	expectChecks := func(readiness string) {
		t.Helper()
		for _, url := range []string{p.URL, p.AdminURL} {
			same(t, url+"healthz", fetch(t, http.DefaultClient, url+"healthz"), "200 OK: ok")
			same(t, url+"readyz", fetch(t, http.DefaultClient, url+"readyz"), readiness)
		}
	}
	player := play(t, p.Address, nil)
	expectChecks("200 OK: ok")

	drained := make(chan error, 1)
	go func() { drained <- p.Server.Drain(t.Context()) }()
	until(t, "the drain begins", func() bool { return p.Server.Stats().Draining }, player)
	expectChecks("503 Service Unavailable: the server is draining")

	must(t, player.Close())
	must(t, <-drained)
}

func TestRunClosesEveryPort(t *testing.T) {
	port, admin := freePort(t), freePort(t)
	p, err := listen(duelConfig(io.Discard), "--port", port, "--admin", ":"+admin)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, p.Run(ctx))
	expectFree(t, "tcp", port)
	expectFree(t, "udp", port)
	expectFree(t, "tcp", admin)
}
