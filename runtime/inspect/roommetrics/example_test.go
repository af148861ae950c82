//go:build !js

package roommetrics_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/inspect/roommetrics"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/room/serve"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

func Example() {
	duel := session.Game{Protocol: game.Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: game.Join, Step: game.Step}
	}}
	flags := serve.Flags{Admin: "127.0.0.1:0"}
	process, err := flags.Listen(room.Config{Kinds: []room.Kind{{Name: "duel", Game: duel}}})
	if err != nil {
		panic(err)
	}

	registry := prometheus.NewRegistry()
	registry.MustRegister(roommetrics.New(process.Server))
	process.Admin.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- process.Run(ctx) }()
	scrape := httptest.NewRecorder()
	process.Admin.ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, process.AdminURL+"metrics", nil))
	stop()
	fmt.Println(regexp.MustCompile(`(?m)^netgen_rooms_open.kind.*`).FindString(scrape.Body.String()), <-stopped)
	// Output: netgen_rooms_open{kind="duel"} 0 <nil>
}
