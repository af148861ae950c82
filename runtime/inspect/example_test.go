package inspect_test

import (
	"context"
	"fmt"
	"net/http"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/server"
)

func Example() {
	s, err := server.New(game.Protocol, server.Config{Step: game.Step})
	if err != nil {
		panic(err)
	}
	var inspector inspect.Inspector
	inspector.Watch(s.World())
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- s.Run(ctx) }()
	defer func() {
		stop()
		<-stopped
	}()

	url, err := inspector.Serve(ctx, 0) // A person would open this URL in a browser.
	if err != nil {
		panic(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		panic(err)
	}
	page, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	fmt.Println(page.Status, page.Header.Get("Content-Type"), page.Body.Close())
	// Output: 200 OK text/html; charset=utf-8 <nil>
}
