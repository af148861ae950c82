package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/internal/chromium"
	"github.com/netgen-go/netgen/runtime/room"
)

// These JavaScript expressions find the player's own runner, another player's runner, and the rows of the list.
const (
	mine  = "rooms.scene.Players.find(p => p.Mine)"
	other = "rooms.scene.Players.find(p => !p.Mine)"
	rows  = "document.querySelectorAll('#list li')"
)

// startServer runs the command until the test ends, and returns the URL of its page.
func startServer(t *testing.T) string {
	url, _ := startProcess(t, "--data", t.TempDir())
	return url
}

// startProcess is like startServer, but takes flags and also returns the process.
func startProcess(t *testing.T, flags ...string) (url string, c *exec.Cmd) {
	chromium.Require(t)
	c = command(t, append(flags, "--port", "0", "--round", "10m")...)
	c.Stderr = t.Output()
	out, err := c.StdoutPipe()
	must(t, err)
	must(t, c.Start())
	t.Cleanup(func() { _ = c.Wait() }) // The end of the test kills the process.
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if url, found := strings.CutPrefix(lines.Text(), "Play at "); found {
			return url, c
		}
	}
	t.Fatal("the server has ended without an address")
	return "", nil
}

// keepPlaying updates a client until the test ends, so that its room stays open.
func keepPlaying(t *testing.T, c *room.Client) {
	var updates sync.WaitGroup
	t.Cleanup(updates.Wait)
	updates.Go(func() {
		for t.Context().Err() == nil {
			c.Update(time.Now())
			time.Sleep(50 * time.Millisecond)
		}
	})
}

// tab is the game's page in a browser.
type tab struct {
	chromium.Page
	t *testing.T
}

func openLobby(t *testing.T, url string) tab {
	p := tab{Page: chromium.Open(t, url), t: t}
	p.awaitLobby()
	return p
}

func (p tab) click(id string) { p.Text(fmt.Sprintf("document.getElementById(%q).click()", id)) }

func (p tab) fill(id, text string) {
	p.Text(fmt.Sprintf("document.getElementById(%q).focus(), document.activeElement.select()", id))
	must(p.t, p.InsertText(text))
}

func (p tab) awaitText(id, text string) {
	p.t.Helper()
	p.Await(fmt.Sprintf("document.getElementById(%q).textContent.includes(%q)", id, text))
}

func (p tab) awaitLobby() {
	p.t.Helper()
	p.Await("window.rooms?.scene?.State === 'lobby'")
}

func (p tab) awaitPlayers(count int) {
	p.t.Helper()
	p.Await(fmt.Sprintf("window.rooms?.scene?.State === 'playing' && rooms.scene.Players?.length === %d", count))
}

// collectCoinAndBank takes over the controls, runs to a coin, and waits until the coin has been saved.
func (p tab) collectCoinAndBank() {
	p.t.Helper()
	p.Text(`rooms.stick = () => {
		const me = rooms.scene.Players?.find(p => p.Mine), coin = rooms.scene.Coins?.[0];
		if (!me || !coin || me.Carried + me.Saved > 0) return {x: 0, y: 0};
		return {x: Math.sign(coin.Column + 0.5 - me.X), y: Math.sign(coin.Row + 0.5 - me.Y)};
	}`)
	p.Await(mine + ".Carried > 0")
	p.click("bank")
	p.Await(mine + ".Saved > 0")
}

func TestPlayersMeetByQuickPlayTheListAndTheQueue(t *testing.T) {
	url := startServer(t)
	first, second := openLobby(t, url), openLobby(t, url)
	second.awaitText("list-news", "No rooms")
	first.click("quick")
	first.awaitPlayers(1)
	second.awaitText("list", "1/4")
	second.click("quick")
	second.awaitPlayers(2)

	start := first.Text(mine + ".Y")
	must(t, first.Keyboard.Press(input.KeyS))
	first.Await(fmt.Sprintf("%s.Y > %s + 2", mine, start))
	second.Await(fmt.Sprintf("%s.Y > %s + 2", other, start))
	must(t, first.Keyboard.Release(input.KeyS))

	second.click("leave")
	first.awaitPlayers(1)
	second.Await("document.querySelector('#list button')?.disabled === false")
	second.Text("document.querySelector('#list button').click()")
	first.awaitPlayers(2)

	for _, p := range []tab{first, second} {
		p.click("leave")
		p.awaitLobby()
		p.Text("document.getElementById('kind').value = 'duel'")
		p.click("queue")
	}
	first.awaitPlayers(2)
	if kind := first.Text("rooms.scene.Room.kind"); kind != game.Duel {
		t.Errorf("the queue has made a %s", kind)
	}
}

func TestACodeJoinsAPrivateRoomAndAReloadKeepsTheSeatAndTheTotal(t *testing.T) {
	url := startServer(t)
	host, guest := openLobby(t, url), openLobby(t, url)
	host.click("private")
	host.click("create")
	host.awaitPlayers(1)

	guest.fill("code", "nowhere")
	guest.click("join-code")
	guest.awaitText("notice", "code")
	guest.awaitText("list-news", "No rooms")
	guest.fill("code", strings.ToLower(host.Text("document.getElementById('room-code').textContent")))
	guest.click("join-code")
	guest.awaitPlayers(2)
	guest.click("leave")
	host.awaitPlayers(1)
	must(t, guest.Navigate(host.Text("document.getElementById('link').href")))
	guest.awaitPlayers(2)

	guest.collectCoinAndBank()
	peer := guest.Text(mine + ".Peer")
	must(t, guest.Reload())
	guest.awaitPlayers(2)
	if got := guest.Text(mine + ".Peer"); got != peer {
		t.Errorf("the player was peer %s, and after a reload is peer %s", peer, got)
	}

	guest.click("leave")
	guest.awaitLobby()
	guest.click("quick")
	guest.awaitPlayers(1)
	guest.Await(mine + ".Saved > 0 && document.getElementById('saved').textContent === String(" + mine + ".Saved)")
}

func TestTheListHasPagesAndPlayersTextStaysText(t *testing.T) {
	const hostile = `<img src=x onerror="window.injected=1">`
	url := startServer(t)
	response, err := http.Get(url + "join.json")
	must(t, err)
	var address string
	must(t, json.NewDecoder(response.Body).Decode(&address))
	must(t, response.Body.Close())
	page := openLobby(t, url)
	expectNoMarkup := func() {
		t.Helper()
		if got := page.Text("window.injected || document.querySelectorAll('img, i').length"); got != "0" {
			t.Errorf("a player's text became markup: %s", got)
		}
	}

	settings := room.Settings{Name: hostile, Metadata: map[string]string{"<i>key</i>": hostile}}
	for range 7 {
		keepPlaying(t, join(t, address, room.Create(game.Scramble, settings), (*room.Client).Playing))
	}
	page.Await(rows + ".length === 6 && !document.getElementById('next').disabled")
	page.Await(fmt.Sprintf("document.querySelector('#list .name').textContent === %q", hostile))
	page.awaitText("list", "<i>key</i>: "+hostile)
	expectNoMarkup()
	page.click("next")
	page.Await(rows + ".length === 1")

	page.fill("name", "<i>Zoë</i>")
	page.Text("document.querySelector('#list button').click()")
	page.awaitText("title", hostile)
	page.awaitText("scores", "<i>Zoë</i>")
	expectNoMarkup()
}

func TestAPageFollowsItsRoomThroughADeploy(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a deploy needs SIGTERM")
	}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, probe.Close())
	flags := []string{"--data", t.TempDir(), "--share-nats", probe.Addr().String()}
	url, old := startProcess(t, flags...)
	page := openLobby(t, url)
	page.click("quick")
	page.awaitPlayers(1)
	const place = "[rooms.scene.Room.id, " + mine + ".Peer]"
	before := page.Text(place)

	startProcess(t, flags...)
	must(t, old.Process.Signal(syscall.SIGTERM))
	must(t, old.Wait())
	page.awaitPlayers(1)
	if after := page.Text(place); after != before {
		t.Errorf("the room and the peer were %s, and are now %s", before, after)
	}
	page.collectCoinAndBank()
}
