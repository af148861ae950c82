package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

// markup would run a script if a page treated it as HTML.
const markup = `<img src=x onerror="document.title='run'">`

const frame = time.Second / 60

func must(t testing.TB, err error) {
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

func get(handler http.Handler, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
	return response
}

func fetchList(t *testing.T, in *Inspector, query string) (state listState) {
	t.Helper()
	must(t, json.NewDecoder(get(in, "/rooms.json?"+query).Body).Decode(&state))
	return state
}

// stagedServer is a made-up server, whose figures a test sets.
type stagedServer struct {
	stats room.Stats
	rooms []room.Status
}

func (s *stagedServer) Stats() room.Stats    { return s.stats }
func (s *stagedServer) Rooms() []room.Status { return s.rooms }

// liveServer is a real server, and the network on which its players reach it.
type liveServer struct {
	*room.Server
	t        *testing.T
	game     session.Game
	listener memory.Listener
}

// startServer runs a server with the kind "duel" until the test ends.
func startServer(t *testing.T) *liveServer {
	s := &liveServer{t: t}
	s.game = session.Game{Protocol: game.Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: game.Join, Step: game.Step}
	}}
	var err error
	s.Server, err = room.NewServer(room.Config{
		Kinds:  []room.Kind{{Name: "duel", Game: s.game, Seats: 2}},
		Logger: slog.New(slog.DiscardHandler),
	})
	must(t, err)
	stopped := make(chan error)
	go func() { stopped <- s.Run(t.Context(), &s.listener) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return s
}

func (*liveServer) Listen() (transport.Listener, string, error) {
	return nil, "", errors.ErrUnsupported
}

func (s *liveServer) Dial(string) transport.Dialer { return &s.listener }

// createRoom has a player named Ada create a room, and play in it until leave is called or the test ends.
func (s *liveServer) createRoom(settings room.Settings) (info room.Info, leave func()) {
	options := session.Options{Network: s, PlayerName: "Ada"}
	player, err := room.Join(s.game, "server:1", room.Create("duel", settings), options)
	must(s.t, err)
	frames := time.Tick(frame)
	for !player.Playing() {
		player.Update(<-frames)
		must(s.t, player.Err())
	}
	info = player.Room()

	ctx, stop := context.WithCancel(s.t.Context())
	left := make(chan struct{})
	go func() {
		defer close(left)
		for ctx.Err() == nil {
			player.Update(<-frames)
		}
		_ = player.Close() // The server may have stopped first.
	}()
	s.t.Cleanup(func() { <-left })
	return info, stop
}
