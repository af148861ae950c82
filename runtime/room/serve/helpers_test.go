//go:build !js

package serve_test

import (
	"errors"
	"flag"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/serve"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
)

// patience is how long a test waits for something to happen on real sockets, before it gives up.
const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func duel() session.Game {
	return session.Game{Protocol: game.Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: game.Join, Step: game.Step}
	}}
}

// duelConfig returns a config whose one kind cannot move, so that a drain waits for the players to leave.
func duelConfig(log io.Writer) room.Config {
	return room.Config{
		Kinds:  []room.Kind{{Name: "duel", Game: duel(), Seats: 2}},
		Logger: slog.New(slog.NewTextHandler(log, nil)),
	}
}

// listen parses a command line, and opens its ports. The ports are any that are free, unless the arguments name some.
func listen(config room.Config, args ...string) (*serve.Process, error) {
	var flags serve.Flags
	set := flag.NewFlagSet("game", flag.ContinueOnError)
	flags.Register(set)
	if err := set.Parse(append([]string{"--port", "0"}, args...)); err != nil {
		return nil, err
	}
	return flags.Listen(config)
}

// start runs a process until the test ends.
func start(t *testing.T, config room.Config, args ...string) *serve.Process {
	t.Helper()
	p, err := listen(config, args...)
	must(t, err)
	stopped := make(chan error)
	go func() { stopped <- p.Run(t.Context()) }()
	t.Cleanup(func() { must(t, <-stopped) })
	until(t, "the server is ready", func() bool { return p.Server.CheckReady() == nil })
	return p
}

// until updates the players in each frame, until a condition holds.
func until(t *testing.T, what string, holds func() bool, players ...*room.Client) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for frames := time.Tick(10 * time.Millisecond); !holds(); {
		now := <-frames
		if now.After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
		for _, player := range players {
			player.Update(now)
		}
	}
}

// ask returns a player whose request has been granted or refused. The network may be nil.
func ask(t *testing.T, address string, request room.Request, network session.Network) *room.Client {
	t.Helper()
	player, err := room.Join(duel(), address, request, session.Options{Network: network})
	must(t, err)
	t.Cleanup(func() { _ = player.Close() }) // The server may have stopped first.
	until(t, "the player is answered", func() bool { return player.Playing() || player.Err() != nil }, player)
	return player
}

// play returns a player who is in a room. The network may be nil.
func play(t *testing.T, address string, network session.Network) *room.Client {
	t.Helper()
	player := ask(t, address, room.QuickPlay("duel", nil), network)
	must(t, player.Err())
	return player
}

// fixedNetwork uses one dialer, whatever the address.
type fixedNetwork struct{ dialer transport.Dialer }

func (fixedNetwork) Listen() (transport.Listener, string, error) {
	return nil, "", errors.ErrUnsupported
}

func (n fixedNetwork) Dial(string) transport.Dialer { return n.dialer }

// fetch returns a response's status and body, such as "200 OK: ok".
func fetch(t *testing.T, client *http.Client, url string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	response, err := client.Do(request)
	must(t, err)
	defer func() { must(t, response.Body.Close()) }()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.Status + ": " + strings.TrimSpace(string(body))
}

// upgrade opens a WebSocket as a page from an origin would, and returns the status of the response.
func upgrade(t *testing.T, client *http.Client, p *serve.Process, origin string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, p.URL+"play", nil)
	must(t, err)
	request.Header.Set("Origin", origin)
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", "websocket")
	request.Header.Set("Sec-WebSocket-Version", "13")
	request.Header.Set("Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ==")
	response, err := client.Do(request)
	must(t, err)
	defer func() { must(t, response.Body.Close()) }()
	return response.StatusCode
}

// logBuffer holds a log that any goroutine may write.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
