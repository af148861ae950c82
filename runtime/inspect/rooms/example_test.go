package rooms_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/inspect/rooms"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

func Example() {
	duel := session.Game{Protocol: game.Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: game.Join, Step: game.Step}
	}}
	s, err := room.NewServer(room.Config{Kinds: []room.Kind{{Name: "duel", Game: duel}}})
	if err != nil {
		panic(err)
	}
	routes := http.NewServeMux()
	routes.Handle("/inspect/", http.StripPrefix("/inspect", rooms.New(s)))

	page := httptest.NewRecorder()
	routes.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "http://localhost/inspect/", nil))
	fmt.Println(page.Code, page.Header().Get("Content-Type"))
	// Output: 200 text/html; charset=utf-8
}
