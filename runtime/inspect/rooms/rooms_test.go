package rooms

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/world"
)

// stageRooms returns a server with n rooms, whose IDs are their numbers in five digits.
func stageRooms(n int) *stagedServer {
	s := &stagedServer{stats: room.Stats{Workers: 2, Kinds: []room.KindStats{{Kind: "duel", Rooms: n}}}}
	for i := range n {
		s.rooms = append(s.rooms, room.Status{
			Info: room.Info{ID: fmt.Sprintf("%05d", i), Kind: "duel", Seats: 4},
			Busy: time.Duration(i*7919%1000) * time.Microsecond,
		})
	}
	return s
}

func TestTheListIsSearchedSortedAndPaged(t *testing.T) {
	s := stageRooms(10_000)
	s.rooms[11].Info.Code = "K7QX2M"
	s.rooms[12].Info.Name = "Ölaf's Den"
	s.rooms[13].Info.Kind = "Race"
	s.rooms[21].Info.Taken = 3
	s.rooms[22].Busy = time.Hour
	s.rooms[23].Overruns = 1
	s.rooms[24].Moves = 1

	for query, want := range map[string]string{
		"":                          "50 of 10000 from 0, starting with 00000",
		"skip=9990":                 "10 of 10000 from 9990, starting with 09990",
		"skip=9223372036854775807":  "50 of 10000 from 9950, starting with 09950",
		"search=0999":               "11 of 11 from 0, starting with 00999",
		"search=+k7qx+":             "1 of 1 from 0, starting with 00011",
		"search=%C3%B6LAF":          "1 of 1 from 0, starting with 00012",
		"search=race&skip=50":       "1 of 1 from 0, starting with 00013",
		"search=nothing&skip=50":    "0 of 0 from 0",
		"sort=seats":                "50 of 10000 from 0, starting with 00021",
		"sort=seats&skip=1":         "50 of 10000 from 1, starting with 00000",
		"sort=time":                 "50 of 10000 from 0, starting with 00022",
		"sort=busy":                 "50 of 10000 from 0, starting with 00022",
		"sort=overruns":             "50 of 10000 from 0, starting with 00023",
		"sort=moves&search=duel":    "50 of 9999 from 0, starting with 00024",
		"sort=oldest&search=000024": "0 of 0 from 0",
	} {
		state := fetchList(t, &Inspector{server: s}, query)
		got := fmt.Sprintf("%d of %d from %d", len(state.Rooms), state.Matches, state.Skip)
		if len(state.Rooms) > 0 {
			got += ", starting with " + state.Rooms[0].ID
		}
		same(t, query, got, want)
		same(t, query+": the total", state.Total, 10_000)
	}
}

func TestTheBusiestRoomIsTheOneThatIsBusyNow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := stageRooms(2)
		s.rooms[0].Busy = time.Hour
		in := &Inspector{server: s}
		same(t, "the share before it is measured", fetchList(t, in, "").Process.BusyShare, nil)

		time.Sleep(2 * time.Second)
		s.rooms[1].Busy += time.Second
		s.stats.Busy += time.Second
		for range 2 { // The second request comes too soon to measure anything, so it must repeat the shares.
			state := fetchList(t, in, "sort=busy")
			same(t, "the busiest room", state.Rooms[0].ID, "00001")
			same(t, "its share", *state.Rooms[0].BusyShare, 0.5)
			same(t, "the share of two workers", *state.Process.BusyShare, 0.25)
		}

		time.Sleep(maxIdle + time.Second)
		same(t, "the share after the page was closed", fetchList(t, in, "").Process.BusyShare, nil)
	})
}

func TestARoomHasThePageOfItsWorldUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startServer(t)
		info, leave := s.createRoom(room.Settings{Name: markup, Private: true})
		in := New(s.Server)
		in.NameOf = func(w *world.World, player world.Peer) string { return w.NameOf(player) + " the Bold" }

		listed := fetchList(t, in, "search="+info.Code)
		same(t, "the room's name", listed.Rooms[0].Name, markup)
		same(t, "the kind's players", listed.Process.Kinds[0].Players, 1)

		statePath := "/rooms/" + info.ID + "/state.json"
		get(in, statePath)
		time.Sleep(3 * time.Second)
		state := get(in, statePath).Body.String()
		for _, want := range []string{`"name":"Ada the Bold"`, `"name":"hero"`, `"seconds":[{`} {
			if !strings.Contains(state, want) {
				t.Errorf("%s is not in %s", want, state)
			}
		}

		leave()
		time.Sleep(time.Second)
		gone := get(in, statePath)
		same(t, "the status of an ended room", gone.Code, http.StatusGone)
		same(t, "its text", gone.Body.String(), "This room has ended, or has moved to another server.\n")
	})
}

func TestAnEndedRoomIsNotKeptAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startServer(t)
		info, leave := s.createRoom(room.Settings{})
		in := New(s.Server)
		watched := weak.Make(s.Rooms()[0].World)
		same(t, "the status", get(in, "/rooms/"+info.ID+"/state.json").Code, http.StatusOK)

		leave()
		time.Sleep(maxIdle + time.Second)
		runtime.GC()
		same(t, "the world has been collected", watched.Value() == nil, true)
		runtime.KeepAlive(in)
	})
}

func TestEachRequestGetsItsStatusAndThePolicy(t *testing.T) {
	in := &Inspector{server: stageRooms(1), Hosts: []string{"ops.example"}}
	for request, want := range map[string]int{
		"GET http://localhost/":                             http.StatusOK,
		"GET http://127.0.0.1:9100/rooms.js":                http.StatusOK,
		"GET http://ops.example/inspector.css":              http.StatusOK,
		"GET http://ops.example/rooms/00000/":               http.StatusOK,
		"GET http://localhost/rooms/00000/dom.js":           http.StatusOK,
		"GET http://localhost/rooms/00000":                  http.StatusFound,
		"GET http://localhost/rooms/00000/state.json":       http.StatusServiceUnavailable,
		"GET http://localhost/rooms/unknown/state.json":     http.StatusGone,
		"GET http://localhost/metrics":                      http.StatusNotFound,
		"GET http://localhost/missing.js":                   http.StatusNotFound,
		"GET http://localhost/rooms.json?skip=-1":           http.StatusBadRequest,
		"GET http://localhost/rooms.json?sort=colour":       http.StatusBadRequest,
		"POST http://localhost/rooms.json":                  http.StatusMethodNotAllowed,
		"GET http://rebound.example/rooms.json":             http.StatusForbidden,
		"GET http://rebound.example/rooms/00000/state.json": http.StatusForbidden,
	} {
		method, url, _ := strings.Cut(request, " ")
		response := httptest.NewRecorder()
		in.ServeHTTP(response, httptest.NewRequest(method, url, nil))
		same(t, request, response.Code, want)
		policy := response.Header().Get("Content-Security-Policy")
		same(t, request+" has the policy", strings.HasPrefix(policy, "default-src 'none'"), true)
	}
}

func TestThePageNamesNoOutsideURLAndMakesNoMarkup(t *testing.T) {
	forbidden := regexp.MustCompile(`\w+://[^"]*|innerHTML|outerHTML|insertAdjacentHTML|document\.write`)
	files, err := page.ReadDir("page")
	must(t, err)
	for _, file := range files {
		text, err := page.ReadFile("page/" + file.Name())
		must(t, err)
		same(t, file.Name(), forbidden.FindString(string(text)), "")
	}
}

func BenchmarkTheBusiestOf10000Rooms(b *testing.B) {
	in := &Inspector{server: stageRooms(10_000)}
	for b.Loop() {
		get(in, "/rooms.json?sort=busy&search=duel")
	}
}
