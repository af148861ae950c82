// Package rooms serves a live web page about a server of rooms. The page shows the process and lists its rooms, and
// each room links to the page that package inspect serves for that room's world. The pages show private rooms' codes
// and hidden state, so do not let players reach them.
//
// Package room/serve mounts the page on the operator's port.
//
//net:layer adapter
package rooms

import (
	"embed"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/inspect/internal/access"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/world"
)

//go:embed page
var page embed.FS

// Inspector is the [http.Handler] that serves the pages. Mount it at "/", or at another path that ends in a slash with
// [http.StripPrefix]. It never changes a game, checks no credentials, and costs nothing until a page is open. Set its
// fields before it serves a request.
type Inspector struct {
	// Hosts lists the host names that requests may use, besides localhost and IP addresses, as in [inspect.Inspector].
	Hosts []string
	// NameOf returns the name to show for a player on a room's page, as in [inspect.Inspector]. Rooms run side by side,
	// so it must be safe for concurrent use.
	NameOf func(w *world.World, player world.Peer) string

	server source
	// worlds holds an inspector for each room whose page is open, by the room's ID.
	worlds idleCache[*inspect.Inspector]
	// meters holds one busyMeter while the list is open.
	meters idleCache[*busyMeter]
}

// source is the part of a [room.Server] that the pages read.
type source interface {
	Stats() room.Stats
	Rooms() []room.Status
}

// New returns an Inspector for a server.
func New(server *room.Server) *Inspector { return &Inspector{server: server} }

// ServeHTTP implements [http.Handler].
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !access.Allow(w, r, in.Hosts) {
		return
	}

	file := strings.TrimPrefix(r.URL.Path, "/")
	roomPath, isInRoom := strings.CutPrefix(file, "rooms/")
	id, roomFile, _ := strings.Cut(roomPath, "/")
	switch {
	case file == "":
		http.ServeFileFS(w, r, page, "page/rooms.html")
	case file == "rooms.js" || file == "rows.js" || file == "rooms.css":
		http.ServeFileFS(w, r, page, "page/"+file)
	case file == "rooms.json":
		in.serveList(w, r)
	case isInRoom && roomFile == "state.json":
		in.serveWorld(w, r, id)
	case isInRoom || path.Ext(file) == ".js" || path.Ext(file) == ".css":
		// The files of a world's page are the same for every world, and the list shares some of them.
		(&inspect.Inspector{Hosts: in.Hosts}).ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}

// serveList answers a request for rooms.json, which the list makes once a second.
func (in *Inspector) serveList(w http.ResponseWriter, r *http.Request) {
	query, err := parseListQuery(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	meter := in.meters.get("", func() *busyMeter { return &busyMeter{} })
	stats, rooms, busy := meter.read(in.server)

	state := listState{Process: processOf(stats, busy), roomsPage: query.page(rooms, busy)}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(state) // An error means that the browser has gone.
}

// serveWorld answers a request for one room's state.json, which that room's page makes once a second.
func (in *Inspector) serveWorld(w http.ResponseWriter, r *http.Request, id string) {
	rooms := in.server.Rooms()
	i := slices.IndexFunc(rooms, func(status room.Status) bool { return status.Info.ID == id })
	switch {
	case i < 0:
		in.worlds.remove(id)
		http.Error(w, "This room has ended, or has moved to another server.", http.StatusGone)
	case rooms[i].World == nil:
		http.Error(w, "This room is starting.", http.StatusServiceUnavailable)
	default:
		// The inspector is kept between requests, because it holds the history that the page's graphs show.
		inspector := in.worlds.get(id, func() *inspect.Inspector {
			created := &inspect.Inspector{Hosts: in.Hosts, NameOf: in.NameOf}
			created.Watch(rooms[i].World)
			return created
		})
		inspector.ServeHTTP(w, r)
	}
}
