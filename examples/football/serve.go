package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/examples/football/game"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

//go:embed page
var page embed.FS

// serve runs the game and its page until ctx is done. It prints its progress, and the address to play at, to out.
func serve(ctx context.Context, opts options, out io.Writer) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(opts.Bind, strconv.Itoa(opts.Port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --bind", err)
	}
	defer func() { _ = listener.Close() }() // The web server closes the listener, except on an early return.

	fmt.Fprintln(out, "Building the browser's client. The first time, this can take a minute.")
	built, err := os.MkdirTemp("", "football")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(built) }()
	err = buildClient(ctx, built)
	if ctx.Err() != nil {
		return nil // The user interrupted the build, which is not a failure.
	}
	if err != nil {
		return err
	}

	match := game.NewMatch(opts.Seed)
	s, err := server.New(game.Protocol, server.Config{Setup: match.Setup, OnJoin: match.Join, Step: match.Step})
	if err != nil {
		return err
	}
	sockets := websocket.NewListener()
	routes, err := newRoutes(built, opts.InputDelay, sockets)
	if err != nil {
		return err
	}
	web := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	webDone := make(chan error, 1)
	go func() { webDone <- web.Serve(listener) }()
	printAddress(out, listener.Addr().(*net.TCPAddr))

	var network lag.Network
	network.Set(lag.Conditions{Lag: opts.RTT, Loss: opts.Loss / 100})
	err = s.Run(ctx, network.Listener(sockets))

	err = errors.Join(err, web.Close())
	if webErr := <-webDone; !errors.Is(webErr, http.ErrServerClosed) {
		err = errors.Join(err, webErr)
	}
	return err
}

// newRoutes returns a handler for the page, the client in the folder built, the client's settings and the WebSocket.
func newRoutes(built string, inputDelay int, sockets http.Handler) (http.Handler, error) {
	files, err := fs.Sub(page, "page")
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.Handle("GET /built/", http.StripPrefix("/built", http.FileServer(http.Dir(built))))
	routes.Handle("GET /play", sockets)
	routes.HandleFunc("GET /settings.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"inputDelay": %d}`, inputDelay)
	})
	return routes, nil
}

func printAddress(out io.Writer, address *net.TCPAddr) {
	if address.IP.IsUnspecified() {
		fmt.Fprintf(out, "Play at http://127.0.0.1:%d\n", address.Port)
		fmt.Fprintln(out, "On a phone, use this machine's address on your network, with the same port.")
		return
	}
	fmt.Fprintf(out, "Play at http://%s\n", address)
	if address.IP.IsLoopback() {
		fmt.Fprintln(out, "To let a phone on your network join, start again with --bind 0.0.0.0")
	}
}
