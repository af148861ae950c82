// Package inspect serves a live web page about a server or a client. The page shows the peers, the channels and their
// values, what uses the bandwidth, and why clients roll back. It also shows hidden state, so do not let players reach
// it.
//
//net:layer adapter
package inspect

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/netgen-go/netgen/runtime/inspect/internal/access"
	"github.com/netgen-go/netgen/runtime/inspect/internal/worldreader"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/world"
)

//go:embed page
var page embed.FS

// Inspector is the [http.Handler] that serves the page. Mount it at any path that ends in a slash. It never changes the
// game, and it checks no credentials. The zero Inspector is ready to use, and costs nothing until its page is open.
type Inspector struct {
	// Hosts lists the host names that requests may use, besides localhost and IP addresses. Other names are refused to
	// prevent DNS rebinding, in which a web site points its own name at a visitor's loopback address.
	Hosts []string
	// NameOf returns the name to show for a player. Set it if the game keeps names in its own state. The default is
	// [world.World.NameOf], which knows names only on a server that has an Admit hook. NameOf runs on the world's
	// goroutine, between two ticks.
	NameOf func(w *world.World, player world.Peer) string

	// watched is nil until the first call of Watch.
	watched atomic.Pointer[watchedWorld]
}

// watchedWorld is the world that an Inspector shows.
type watchedWorld struct {
	// reader is nil if Watch was given a nil world.
	reader *worldreader.Reader
	// bandwidth may be used only on the world's goroutine.
	bandwidth bandwidthHistory
}

// Watch makes the page show w instead of any earlier world. Call it from Setup, so that the page follows a session or a
// zone server to each new world. If w is nil, the page says that no world is being watched. Any goroutine may call
// Watch.
func (in *Inspector) Watch(w *world.World) {
	in.watched.Store(&watchedWorld{reader: worldreader.New(w)})
}

// Serve starts serving the page on loopback, and returns the page's URL. Serving stops when ctx is done.
//
// If port is 0, Serve uses the fixed port 17777, so that an open page keeps working when the game restarts. If 17777 is
// taken, Serve logs the fact and uses another free port. Any other port is used as given, and Serve fails if that port
// is taken.
func (in *Inspector) Serve(ctx context.Context, port int) (pageURL string, err error) {
	if ctx == nil {
		return "", errors.New("serve the inspector: the context is nil")
	}
	var socket net.Listener
	if port == 0 {
		socket, err = listenNear(ctx, defaultPort, slog.Default())
	} else {
		socket, err = listen(ctx, port)
	}
	if err != nil {
		return "", fmt.Errorf("serve the inspector: %w", err)
	}

	web := &http.Server{
		Handler:           in,
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	go func() {
		if err := web.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
			slog.Warn("netgen inspector", "error", err)
		}
	}()
	return "http://" + socket.Addr().String() + "/", nil
}

// ServeHTTP implements [http.Handler].
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !access.Allow(w, r, in.Hosts) {
		return
	}

	_, file := path.Split(r.URL.Path)
	switch {
	case file == "state.json":
		in.serveState(w, r)
	case file == "":
		http.ServeFileFS(w, r, page, "page/inspector.html")
	case path.Ext(file) == "":
		// Add the missing slash. The redirect is relative, because a router may have stripped a prefix from the path.
		w.Header().Set("Location", "./"+url.PathEscape(file)+"/")
		w.WriteHeader(http.StatusFound)
	default:
		http.ServeFileFS(w, r, page, "page/"+file)
	}
}

// serveState answers a request for state.json, which the page makes once a second.
func (in *Inspector) serveState(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	skip, err := strconv.Atoi(cmp.Or(query.Get("skip"), "0"))
	if err != nil || skip < 0 {
		http.Error(w, "skip must be a whole number, 0 or more", http.StatusBadRequest)
		return
	}

	watched := in.watched.Load()
	if watched == nil {
		watched = &watchedWorld{}
	}
	s, err := worldreader.Read(r.Context(), watched.reader, func() pageState {
		core := watched.reader.World
		s := stateOf(core, valuesQuery{channel: query.Get("channel"), skip: skip})
		in.namePeers(core, s.Peers)
		s.Seconds = watched.bandwidth.recent(core)
		return s
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s) // An error means that the browser has gone.
}

// namePeers replaces each peer's name with the result of the game's NameOf, if the game has set one. If NameOf panics,
// the remaining peers keep the names that Admit gave them.
func (in *Inspector) namePeers(w hooks.World, peers []peer) {
	if in.NameOf == nil {
		return
	}
	w.RunCallback(func() {
		for i := range peers {
			peers[i].Name = message.Printable(in.NameOf(w.Public(), peers[i].ID))
		}
	})
}
