package main

import (
	"fmt"
	"testing"

	"github.com/netgen-go/netgen/internal/firefox"
)

func TestTheGameAndItsInspectorInFirefox(t *testing.T) {
	firefox.Require(t)
	running := startServer(t, options{Bots: 1})
	page := firefox.Open(t, running.url)
	for i, transport := range []string{"WebTransport", "WebSocket"} {
		if i > 0 {
			page.Visit(running.url + "?transport=websocket")
		}
		page.Await("window.arena?.scene?.Ships.some(s => s.Mine)")
		if got := page.Text("arena.scene.Transport"); got != transport {
			t.Fatalf("joined over %s, want %s: %s", got, transport, page.Text("document.body.innerText"))
		}
		line := "hello over " + transport
		page.Text(fmt.Sprintf("arena.say(%q)", line))
		page.Await(fmt.Sprintf("document.getElementById('log').textContent.includes(%q)", line))
	}
	// The inspector lists a field only while it is being sent, so the player must stay and watch the bot move.
	page.VisitInNewTab(running.inspectorURL)
	page.Await(`document.querySelector("#parts")?.innerText.includes("Pos")`)
}
