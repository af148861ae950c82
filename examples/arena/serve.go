//go:build !js

package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/examples/internal/wasmbuild"
	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

const clientPackage = "github.com/netgen-go/netgen/examples/arena/web"

//go:embed page
var page embed.FS

// serve runs the game and its page until ctx is done. It prints its progress, and the address to play at, to out.
func serve(ctx context.Context, opts options, out io.Writer) error {
	// The page and the WebSocket use the TCP port, and WebTransport uses the UDP port.
	// The servers close the listeners that they are given, so the deferred calls matter only on an early return.
	bind := net.JoinHostPort(opts.Bind, strconv.Itoa(opts.Port))
	tcp, err := net.Listen("tcp", bind)
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --bind", err)
	}
	defer func() { _ = tcp.Close() }()
	address := tcp.Addr().(*net.TCPAddr)
	origins := originsOf(address)
	webTransport, err := quic.Listen(bind, quic.Options{Origins: origins, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	defer func() { _ = webTransport.Close() }()
	webSockets := websocket.NewListener()

	fmt.Fprintln(out, "Building the browser's client. The first time, this can take a minute.")
	routes, err := newRoutes(ctx, webTransport.JoinAddress(), webSockets)
	if ctx.Err() != nil {
		return nil // The user interrupted the build, which is not a failure.
	}
	if err != nil {
		return err
	}

	s, err := newServer(opts)
	if err != nil {
		return err
	}
	// The inspector shows everything, so it has a port of its own that players cannot reach.
	inspector := inspect.Inspector{NameOf: game.PilotName}
	inspector.Watch(s.World())
	inspectorURL, err := inspector.Serve(ctx, 0)
	if err != nil {
		return err
	}

	web := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	webDone := make(chan error, 1)
	go func() { webDone <- web.Serve(tcp) }()
	ownAddresses, _ := net.InterfaceAddrs() // A failure only shortens the advice for phones.
	fmt.Fprintf(out, "Play at %s\nInspect at %s\n%s", origins[0], inspectorURL, phoneAdvice(address, ownAddresses))

	var network lag.Network
	network.Set(lag.Conditions{Lag: opts.RTT, Jitter: opts.Jitter, Loss: opts.Loss / 100})
	err = s.Run(ctx, network.Listener(webTransport), network.Listener(webSockets))

	err = errors.Join(err, web.Close())
	if webErr := <-webDone; !errors.Is(webErr, http.ErrServerClosed) {
		err = errors.Join(err, webErr)
	}
	return err
}

// newRoutes builds the browser's client, and returns a handler for the page, the client and the game's WebSocket.
func newRoutes(ctx context.Context, joinAddress string, webSockets http.Handler) (http.Handler, error) {
	mux := http.NewServeMux()
	if err := wasmbuild.Mount(ctx, mux, "/arena.wasm", clientPackage); err != nil {
		return nil, err
	}
	files, err := fs.Sub(page, "page")
	if err != nil {
		return nil, err
	}
	join, err := json.Marshal(joinAddress)
	if err != nil {
		return nil, err
	}
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /join.json", wasmbuild.Content("application/json", join))
	mux.Handle("GET /play", webSockets)
	return mux, nil
}
