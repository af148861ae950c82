package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/netgen-go/netgen/internal/chromium"
	"github.com/netgen-go/netgen/internal/nodetest"
)

// maxBundle is the most bytes that the TypeScript page's script may take once it is gzipped. It keeps the script from
// growing unnoticed. The aim is 30 KB, and docs/performance.md says why that is missed.
const maxBundle = 45_000

// These JavaScript expressions find the TypeScript page's client, and its player's runner as the page draws it.
const (
	tsClient = "window.game?.client()"
	tsRunner = "game.RunnerChannel.view(game.RunnerChannel.ownedBy(game.client().world))"
)

// buildTypeScriptPage builds a copy of the folder ts as its package.json says. It returns the copy, and the folder that
// has the built page.
func buildTypeScriptPage(t *testing.T) (sources, built string) {
	esbuild := nodetest.RequireTool(t, "esbuild")
	sources = filepath.Join(t.TempDir(), "ts")
	must(t, os.Mkdir(sources, 0o700))
	entries, err := os.ReadDir("ts")
	must(t, err)
	for _, entry := range entries {
		if !entry.IsDir() {
			content := readFile(t, "ts", entry.Name())
			must(t, os.WriteFile(filepath.Join(sources, entry.Name()), content, 0o600))
		}
	}
	nodetest.GenerateClient(t, filepath.Join(sources, "net"), "./game")

	var manifest struct{ Scripts struct{ Bundle string } }
	must(t, json.Unmarshal(readFile(t, sources, "package.json"), &manifest))
	nodetest.Run(t, sources, esbuild, strings.Fields(manifest.Scripts.Bundle)[1:]...)
	return sources, filepath.Join(sources, "..", "page", "ts")
}

func readFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return content
}

// serveTypeScriptPage returns the URL of a built page, which gets every other file from the example's server.
func serveTypeScriptPage(t *testing.T, built, serverURL string) string {
	target, err := url.Parse(serverURL)
	must(t, err)
	site := http.NewServeMux()
	site.Handle("/", httputil.NewSingleHostReverseProxy(target))
	site.Handle("/ts/", http.StripPrefix("/ts/", http.FileServer(http.Dir(built))))
	web := httptest.NewServer(site)
	t.Cleanup(web.Close)
	return web.URL + "/ts/"
}

func TestTheTypeScriptPageIsWellTypedAndSmall(t *testing.T) {
	sources, built := buildTypeScriptPage(t)
	nodetest.Run(t, sources, nodetest.RequireTool(t, "tsc"))

	script := readFile(t, built, "main.js")
	var gzipped bytes.Buffer
	writer := gzip.NewWriter(&gzipped)
	_, err := writer.Write(script)
	must(t, err)
	must(t, writer.Close())
	t.Logf("the script has %d bytes, and %d gzipped", len(script), gzipped.Len())
	if gzipped.Len() > maxBundle {
		t.Errorf("the gzipped script has %d bytes; the limit is %d", gzipped.Len(), maxBundle)
	}
}

func TestTheTypeScriptPagePlaysWithTheGoPage(t *testing.T) {
	const hostile = "<i>Zoë</i>"
	chromium.Require(t)
	_, built := buildTypeScriptPage(t)
	serverURL := startServer(t)
	goPage := openLobby(t, serverURL)
	goPage.fill("name", hostile)
	goPage.fill("room-name", hostile)
	goPage.click("create")
	goPage.awaitPlayers(1)

	page := tab{Page: chromium.Open(t, serveTypeScriptPage(t, built, serverURL)), t: t}
	expectNoMarkup := func() {
		t.Helper()
		if page.Text("document.querySelectorAll('i').length") != "0" {
			t.Error("a player's text became markup")
		}
	}
	page.Await("window.game")
	page.awaitText("list", hostile)
	expectNoMarkup()
	page.fill("code", "nowhere")
	page.click("join-code")
	page.awaitText("notice", "code")
	page.click("quick")
	page.Await(tsClient + "?.playing && " + tsRunner)
	page.awaitText("scores", hostile)
	page.awaitText("title", hostile)
	expectNoMarkup()
	goPage.awaitText("scores", "Tess")

	// The drawn runner can be ahead of the server's last word only if the page predicts it.
	const latest = "game.RunnerChannel.latest(game.RunnerChannel.ownedBy(game.client().world))"
	page.Text(fmt.Sprintf("setInterval(() => window.wasAhead ||= %s?.y > %s?.y + 0.02, 5)", tsRunner, latest))
	start := page.Text(tsRunner + ".y")
	must(t, page.Keyboard.Press(input.KeyS))
	page.Await(fmt.Sprintf("window.wasAhead && %s.y > %s + 2", tsRunner, start))
	goPage.Await(fmt.Sprintf("%s.Y > %s + 2", other, start))
	must(t, page.Keyboard.Release(input.KeyS))
	page.click("bank")
	page.awaitText("notice", "Saved coins")

	peer := page.Text(tsClient + ".world.local")
	must(t, page.Reload())
	page.Await(fmt.Sprintf("!window.wasAhead && %s?.playing && game.client().world.local === %s", tsClient, peer))
	page.click("leave")
	goPage.awaitPlayers(1)
}
