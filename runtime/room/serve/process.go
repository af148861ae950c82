//go:build !js

package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/netgen-go/netgen/runtime/inspect/rooms"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
)

const (
	// headerTimeout is how long an HTTP client may take to send a request's headers.
	headerTimeout = 10 * time.Second
	// idleTimeout is how long an HTTP connection is kept between two requests.
	idleTimeout = time.Minute
)

// Process is a server of rooms whose ports are open.
type Process struct {
	Server *room.Server
	// Address is what players pass to [room.Join].
	Address string
	// Public serves the port that players reach. It has the WebSocket at "/play", and also "/healthz" and "/readyz".
	// The game may add its own page before it calls Run.
	Public *http.ServeMux
	// URL is where Public is served.
	URL string
	// Admin serves the operator's port. It has the Inspector at "/", and also "/healthz" and "/readyz". The game may
	// add other paths, such as "/metrics", before it calls Run.
	Admin *http.ServeMux
	// AdminURL is where Admin is served. It is empty without --admin.
	AdminURL string
	// Inspector is the operator's page about the rooms. The game may set its fields before it calls Run.
	Inspector *rooms.Inspector

	quic         *quic.Listener
	webSockets   *websocket.Listener
	publicSocket net.Listener
	// adminSocket is nil without --admin.
	adminSocket net.Listener
	drain       time.Duration
	logger      *slog.Logger
}

func (p *Process) addRoutes() {
	p.Public.Handle("GET "+playPath, p.webSockets)
	p.Admin.Handle("/", p.Inspector)
	for _, routes := range []*http.ServeMux{p.Public, p.Admin} {
		routes.Handle("GET /healthz", checkHandler(p.Server.CheckHealth))
		routes.Handle("GET /readyz", checkHandler(p.Server.CheckReady))
	}
}

// checkHandler answers 200 while a check passes, and otherwise 503 with the reason.
func checkHandler(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}

// Run serves players until it is told to stop, and then closes the ports.
//
// SIGTERM drains the server first, so that no match ends: see [room.Server.Drain]. An interrupt, a second SIGTERM or
// the end of ctx ends the rooms at once. The players' data is saved in every case.
func (p *Process) Run(ctx context.Context) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)

	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	background.Go(func() {
		p.awaitStop(ctx, signals)
		stop()
	})

	// The pages are served until the rooms have ended, so that a check of readiness sees the drain.
	servers := []*http.Server{p.serveHTTP(&background, p.publicSocket, p.Public)}
	if p.adminSocket != nil {
		servers = append(servers, p.serveHTTP(&background, p.adminSocket, p.Admin))
		p.logger.Info("serving the inspector", "url", p.AdminURL)
	}
	p.logger.Info("serving rooms", "address", p.Address)
	err := p.Server.Run(ctx, p.quic, p.webSockets)
	for _, server := range servers {
		err = errors.Join(err, server.Close())
	}
	return err
}

// awaitStop returns when the rooms that remain should be ended.
func (p *Process) awaitStop(ctx context.Context, signals <-chan os.Signal) {
	select {
	case <-ctx.Done():
		return
	case first := <-signals:
		if first != syscall.SIGTERM {
			return
		}
	}

	p.logger.Info("draining; a second signal stops at once", "limit", p.drain)
	ctx, cancel := context.WithTimeout(ctx, p.drain)
	defer cancel()
	drained := make(chan error, 1)
	go func() { drained <- p.Server.Drain(ctx) }()
	select {
	case <-signals:
	case err := <-drained:
		if err != nil {
			p.logger.Warn("the drain is over, so the remaining rooms end now", "error", err)
		}
	}
}

func (p *Process) serveHTTP(background *sync.WaitGroup, socket net.Listener, routes http.Handler) *http.Server {
	server := &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		// Anyone on the network can cause a failed TLS handshake, so these errors are logged only at debug level.
		ErrorLog: slog.NewLogLogger(p.logger.Handler(), slog.LevelDebug),
	}
	background.Go(func() {
		if err := server.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
			p.logger.Error("a port has stopped taking connections", "address", socket.Addr(), "error", err)
		}
	})
	return server
}
