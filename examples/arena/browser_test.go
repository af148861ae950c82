package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/netgen-go/netgen/internal/chromium"
)

// These JavaScript expressions find the player's own ship, and another player's ship, in a page's scene.
const (
	mine  = "arena.scene.Ships.find(s => s.Mine)"
	other = "arena.scene.Ships.find(s => !s.Mine)"
)

func TestPlayersOnEachTransportSeeEachOtherMoveAndChat(t *testing.T) {
	chromium.Require(t)
	url := startServer(t, options{}).url
	players := map[string]chromium.Page{
		"WebTransport": chromium.Open(t, url),
		"WebSocket":    chromium.Open(t, url+"?transport=websocket"),
	}
	for transport, page := range players {
		page.Await("window.arena?.scene?.Ships.length === 2")
		if got := page.Text("arena.scene.Transport"); got != transport {
			t.Fatalf("joined over %s, want %s: %s", got, transport, page.Text("document.body.innerText"))
		}
	}

	otherTransport := map[string]string{"WebTransport": "WebSocket", "WebSocket": "WebTransport"}
	for transport, actor := range players {
		watcher := players[otherTransport[transport]]
		start := actor.Text(mine + ".Pos.Y")
		must(t, actor.Keyboard.Press(input.KeyS))
		actor.Await(fmt.Sprintf("%s.Pos.Y > %s + 3", mine, start))
		watcher.Await(fmt.Sprintf("%s.Pos.Y > %s + 3", other, start))
		must(t, actor.Keyboard.Release(input.KeyS))

		// A name and a line of chat must reach the other page as text, however much they look like markup.
		const name = "<i>wasd</i>"
		line := `<img src=x onerror="window.injected=1"> & é ` + transport
		actor.Text("document.getElementById('name').focus()")
		must(t, actor.InsertText(name))
		must(t, actor.Keyboard.Type(input.Enter))
		watcher.Await(fmt.Sprintf("document.querySelector('#board tr:not(.mine) td').textContent === %q", name))
		must(t, actor.Keyboard.Type(input.Enter))
		must(t, actor.InsertText(line))
		must(t, actor.Keyboard.Type(input.Enter))
		watcher.Await(fmt.Sprintf("document.querySelector('#log li:last-child')?.textContent === %q", name+": "+line))
		if got := watcher.Text("window.injected || document.querySelectorAll('img, i').length"); got != "0" {
			t.Errorf("a player's text became markup: %s", got)
		}
	}
}

func TestTheKeyboardWorksTheControlThatHasTheFocus(t *testing.T) {
	chromium.Require(t)
	page := chromium.Open(t, startServer(t, options{}).url)
	page.Await("window.arena?.scene && " + mine)
	start := page.Text(mine + ".Pos.X")
	for id, want := range map[string]string{"lag": "20 ms", "loss": "2%"} {
		page.Text(fmt.Sprintf("document.getElementById(%q).focus()", id))
		must(t, page.Keyboard.Type(input.ArrowRight, input.ArrowRight))
		page.Await(fmt.Sprintf("document.getElementById('%s-shown').textContent === %q", id, want))
	}

	// While a slider has the focus, the letter keys still fly the ship, but the arrow keys must not.
	must(t, page.Keyboard.Press(input.KeyS))
	page.Await(mine + ".Pos.Y > 3")
	must(t, page.Keyboard.Release(input.KeyS))
	if now := page.Text(mine + ".Pos.X"); now != start {
		t.Errorf("the arrows moved the ship from %s to %s", start, now)
	}

	page.Text("document.getElementById('server-positions').focus()")
	must(t, page.Keyboard.Type(input.Space))
	page.Await("document.getElementById('server-positions').checked")
}

func TestTheLogFollowsNewLinesUnlessThePlayerHasScrolledBack(t *testing.T) {
	chromium.Require(t)
	page := chromium.Open(t, startServer(t, options{}).url)
	page.Await("window.arena?.scene && " + mine)
	const log = "document.getElementById('log')"
	const bottom = ".getBoundingClientRect().bottom"
	const endShows = log + bottom + " <= " + log + ".parentNode" + bottom + " + 1"
	lines := 0
	sayLongLine := func() {
		page.Text("arena.say('word '.repeat(90))")
		lines++
		page.Await(fmt.Sprintf("%s.children.length === %d", log, lines))
	}

	for range 3 {
		sayLongLine()
	}
	page.Await(endShows)
	page.Text(log + ".firstChild.scrollIntoView()")
	sayLongLine()
	if page.Text(endShows) != "false" {
		t.Error("a new line scrolled the log away from what the player was reading")
	}
}

func TestAPlayerIsToldOfTroubleInWordsAndKeepsTheirName(t *testing.T) {
	chromium.Require(t)
	first := startServer(t, options{})
	page := chromium.Open(t, first.url)
	page.Await("window.arena?.scene && " + mine)
	enter := func(id, text string) {
		page.Text(fmt.Sprintf("document.getElementById(%q).focus()", id))
		page.Text("document.activeElement.select()")
		must(t, page.InsertText(text))
		must(t, page.Keyboard.Type(input.Enter))
	}
	awaitText := func(id, text string) {
		t.Helper()
		page.Await(fmt.Sprintf("document.getElementById(%q).textContent.includes(%q)", id, text))
	}
	awaitName := func(name string) {
		t.Helper()
		page.Await(fmt.Sprintf("window.arena?.scene?.State === 'connected' && %s?.Name === %q", mine, name))
		if got := page.Text("document.getElementById('name').value"); got != name {
			t.Errorf("the box has %q, and the ship %q", got, name)
		}
	}

	enter("name", " Zoë <b> ")
	awaitName("Zoë <b>")
	enter("name", " ")
	awaitName("Zoë <b>")
	if state := fetch(t, first.inspectorURL+"state.json"); !strings.Contains(state, `"name":"Zoë \u003cb\u003e"`) {
		t.Errorf("the inspector does not name the player: %s", state)
	}
	page.Text("Array.from({length: 40}, () => arena.say('again'))")
	awaitText("log", "you are sending too fast")

	first.stop()
	awaitText("news", "The server has closed.")
	enter("chat", "anyone?")
	awaitText("log", "you are not in the game")
	page.Text("document.getElementById('rejoin').click()")
	awaitText("news", "The server is not answering.")
	if code := page.Text("document.body.innerText.match(/[A-Z]+_[A-Z]+/)"); code != "null" {
		t.Errorf("the player is shown %s", code)
	}

	startServer(t, options{Port: first.port})
	page.Text("document.getElementById('rejoin').click()")
	awaitName("Zoë <b>")
	must(t, page.Reload())
	awaitName("Zoë <b>")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
