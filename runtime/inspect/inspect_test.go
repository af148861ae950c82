package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/core"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

// markupName is a player name that would run a script if the page treated names as HTML.
const markupName = `<img src=x onerror="document.title='run'">`

// game is a running test game with a host and one guest. The guest is named markupName, and keeps sending an RPC that
// the server refuses.
type game struct {
	network *nettest.Net
	server  *server.Server
	guest   *client.Client
	// reported holds the text of every error that the server has passed to OnError.
	reported *strings.Builder
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func newGame(t *testing.T) *game {
	reported := &strings.Builder{}
	s, err := server.New(Protocol, server.Config{
		Budget: 5000, Targets: server.Targets{GameBytes: 100}, OnError: func(err error) { fmt.Fprintln(reported, err) },
		Admit: func(a server.Applicant) (string, error) { return a.Token, nil },
		OnJoin: func(w *world.World, player world.Peer) error {
			_, err := w.Spawn(
				player,
				BodyChannel.With(Body{}),
				BagChannel.With(Bag{Notes: w.NameOf(player)}),
				PadCommand.Attach(),
			)
			return err
		},
		Step: func(w *world.World) {
			for _, body := range BodyChannel.All(w) {
				body.Pos.X = float32(w.Tick() * w.Tick() % 900)
			}
			if w.Tick()%30 == 0 {
				_ = TellRPC.Broadcast(w, Tell{Text: "news"}) // A failure shows as a missing RPC in the traffic.
			}
		},
	})
	must(t, err)
	s.Listen(&memory.Listener{})
	_, err = s.Local("Ann")
	must(t, err)
	guest, err := client.New(Protocol, client.Config{Token: markupName, OnError: func(error) {}})
	must(t, err)
	// The server has no handler for Move, so it refuses each one.
	TellRPC.Handle(guest.World(), func(world.Call, Tell) { _ = MoveRPC.Send(guest.World(), Move{}) })
	g := &game{network: nettest.New(s, 1), server: s, guest: guest, reported: reported}
	g.network.Join(guest, nettest.Link{Delay: 50 * time.Millisecond, Loss: 0.1})
	g.network.Advance(5 * time.Second)
	return g
}

func get(handler http.Handler, method, url string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(method, url, nil))
	return response
}

// fetchState requests state.json, and advances the game by one tick so that the request is answered. It must be called
// in a synctest bubble.
func (g *game) fetchState(t *testing.T, in *Inspector, opened string) pageState {
	t.Helper()
	return fetchState(t, g.network, in, opened)
}

// fetchState is like [game.fetchState], for any game on a simulated network.
func fetchState(t *testing.T, network *nettest.Net, in *Inspector, opened string) (s pageState) {
	t.Helper()
	answered := make(chan *httptest.ResponseRecorder)
	go func() { answered <- get(in, "GET", "http://localhost/state.json?channel="+opened) }()
	synctest.Wait()
	network.Advance(time.Second / 60)
	must(t, json.Unmarshal((<-answered).Body.Bytes(), &s))
	return s
}

func (s pageState) channel(name string) channel {
	return s.Channels[slices.IndexFunc(s.Channels, func(c channel) bool { return c.Name == name })]
}

func TestAServersState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t)
		in := &Inspector{}
		in.Watch(g.server.World())
		same(t, "values that were not asked for", g.fetchState(t, in, "").channel("bag").Values, nil)
		g.network.Advance(3 * time.Second)
		s := g.fetchState(t, in, "bag")
		same(t, "the role", s.Role, "host")
		same(t, "the budgets", s.Budgets, &budgets{Bytes: 100, ClientBytes: 5000})
		same(t, "the host", s.Peers[0], peer{ID: 1, Name: "Ann", Where: "this machine"})
		guest := s.Peers[1]
		roundTripFits := guest.Link.RoundTrip >= 100 && guest.Link.RoundTrip <= 150
		if guest.Name != markupName || !roundTripFits || guest.Link.Loss == 0 || guest.Link.Cushion <= 0 {
			t.Errorf("the guest: %+v, %+v", guest, guest.Link)
		}
		same(t, "a policy", s.channel("hand").Policy, []string{
			"ownership=server",
			"prediction=none",
			"priority=normal",
			"reliable",
			"filtered",
		})
		same(t, "owners", s.channel("body").Owners, map[world.Peer]int{1: 1, 2: 1})
		same(t, "a hidden value", s.channel("bag").Values[0], value{
			Entity: 2,
			Owner:  1,
			Text:   `{"Items":null,"Coins":0,"Notes":"Ann"}`,
		})
		same(t, "refusals", s.Refusals[protocol.NoHandler] > 10, true)
		last := s.Seconds[len(s.Seconds)-1]
		hasBreakdown := last.Channels["body"] > 0 && last.RPCs["Tell"] > 0 && last.Fields["Body.Pos.X"] > 0
		hasServerCounts := last.ClientBytes == last.Bytes && last.Received["Move"] > 0 && last.Snapshots == 20
		if len(s.Seconds) < 2 || !hasBreakdown || !hasServerCounts {
			t.Errorf("the last of %d seconds: %+v", len(s.Seconds), last)
		}
	})
}

func TestAClientsStateAndMeteringOnlyWhileItIsViewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t)
		in := &Inspector{}
		in.Watch(g.guest.World())
		taps := &core.WorldOf((*core.WorldHandle)(g.guest.World())).Taps
		same(t, "meters before any view", taps.Len(), 0)
		var s pageState
		for range 20 {
			g.network.Advance(5 * time.Second)
			s = g.fetchState(t, in, "bag")
		}
		same(t, "the role", s.Role, "client, connected")
		same(t, "another's hidden value", s.channel("bag").Values[0].Text, `{"Items":null,"Coins":0,"Notes":""}`)
		same(t, "whose link is known", []bool{s.Peers[0].Link != nil, s.Peers[1].Link != nil}, []bool{false, true})
		same(t, "the seconds that are kept", len(s.Seconds), graphedSeconds)
		same(t, "a field is counted", s.Seconds[graphedSeconds-1].Fields["Body.Pos.X"] > 0, true)
		g.network.Advance((maxIdleSeconds + 1) * time.Second)
		same(t, "meters once nobody looks", taps.Len(), 0)
	})
}

func TestManyLargeValuesAreCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t)
		in := &Inspector{}
		in.Watch(g.server.World())
		for range 2 * maxValuesPerPage {
			_, err := g.server.World().Spawn(
				world.Server,
				ScoreChannel.With(Score{}),
				BagChannel.With(Bag{Items: make([]int32, 2000)}),
			)
			must(t, err)
		}
		g.network.Advance(time.Second / 10)
		first := g.fetchState(t, in, "score").channel("score").Values
		same(t, "small values", len(first), maxValuesPerPage)
		same(t, "the start of a later page", g.fetchState(t, in, "score&skip=99").channel("score").Values[0], first[99])
		same(t, "the last page",
			len(g.fetchState(t, in, "score&skip=170").channel("score").Values), 2*maxValuesPerPage-170)
		same(t, "past the end", g.fetchState(t, in, "score&skip=1000").channel("score").Values, nil)
		large := g.fetchState(t, in, "bag").channel("bag").Values
		same(t, "large values",
			[]bool{len(large) < maxValuesPerPage, len(large[2].Text) == maxValueBytes+len("…")}, []bool{true, true})
	})
}

func TestShortenedRewindsAreAmongTheFaults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t)
		in := &Inspector{}
		w := g.server.World()
		in.Watch(w)
		for e := range PadCommand.Each(g.guest.World()) {
			must(t, PadCommand.Set(e, Pad{})) // The server learns the guest's lag from its commands.
		}
		g.network.SetLink(g.guest, nettest.Link{Delay: 300 * time.Millisecond})
		g.network.Advance(10 * time.Second)
		for e := range BodyChannel.All(w) {
			w.Rewind(e, func() {})
		}
		same(t, "the guest's, and not the host's", g.fetchState(t, in, "").Faults["shortened rewinds"], 1)
	})
}

func TestAGameCanNameItsPeers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t)
		in := &Inspector{NameOf: func(w *world.World, player world.Peer) string {
			return fmt.Sprintf("%d\nof %d", player, len(slices.Collect(w.Peers())))
		}}
		in.Watch(g.guest.World())
		peers := g.fetchState(t, in, "").Peers
		same(t, "the names on a client", []string{peers[0].Name, peers[1].Name}, []string{"1 of 2", "2 of 2"})
	})
}

func TestAPanicInNameOfIsReportedAndThePageGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t)
		in := &Inspector{NameOf: func(*world.World, world.Peer) string { panic("no roster") }}
		in.Watch(g.server.World())
		same(t, "the name", g.fetchState(t, in, "").Peers[0].Name, "Ann")
		same(t, "it is reported", strings.Contains(g.reported.String(), "no roster"), true)
	})
}

func TestANilIsTakenOrRefusedAtTheCall(t *testing.T) {
	var in Inspector
	var noContext context.Context
	_, err := in.Serve(noContext, 0)
	same(t, "Serve", fmt.Sprint(err), "serve the inspector: the context is nil")
	in.Watch(newGame(t).server.World())
	in.Watch(nil)
	same(t, "Watch", get(&in, "GET", "http://localhost/state.json").Body.String(), "no world is being watched\n")
}

func TestAGameThatDoesNotAnswerIsSaidToHaveStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t)
		in := &Inspector{}
		same(t, "before Watch",
			get(in, "GET", "http://localhost/state.json").Body.String(), "no world is being watched\n")
		in.Watch(g.server.World())
		for range 40 {
			response := get(in, "GET", "http://localhost/state.json")
			if response.Code != http.StatusServiceUnavailable || !strings.Contains(response.Body.String(), "stopped") {
				t.Fatal(response)
			}
		}
		g.network.Advance(time.Second)
		same(t, "once it goes on", g.fetchState(t, in, "").Role, "host")
	})
}

func TestRequestsAreRoutedUnderAnyPathAndOnlyForKnownHosts(t *testing.T) {
	in := &Inspector{Hosts: []string{"ops.example"}}
	for request, want := range map[string]int{
		"GET http://127.0.0.1:1/":                         200,
		"GET http://[::1]:1/debug/net/":                   200,
		"GET http://LocalHost/a/graphs.js":                200,
		"HEAD http://OPS.example:8/":                      200,
		"GET http://localhost/debug/net":                  302,
		"GET http://localhost/inspect.go":                 404,
		"GET http://localhost/../inspect.go":              400,
		"POST http://localhost/":                          405,
		"GET http://rebound.example/":                     403,
		"GET http://localhost.rebound.example/state.json": 403,
		"GET http://127.0.0.1.rebound.example/":           403,
		"GET http://localhost/state.json?skip=-1":         400,
		"GET http://localhost/state.json?skip=many":       400,
	} {
		method, url, _ := strings.Cut(request, " ")
		same(t, request, get(in, method, url).Code, want)
	}
}

func TestThePageNamesNoOutsideURLAndMakesNoMarkup(t *testing.T) {
	files, err := page.ReadDir("page")
	for _, file := range files {
		text, readErr := page.ReadFile("page/" + file.Name())
		forbidden := regexp.MustCompile(`\w+://[^"]*|innerHTML|outerHTML|insertAdjacentHTML|document\.write`)
		found := forbidden.FindAllString(string(text), -1)
		found = slices.DeleteFunc(found, func(s string) bool { return s == "http://www.w3.org/2000/svg" })
		same(t, file.Name(), len(found), 0)
		err = errors.Join(err, readErr)
	}
	must(t, err)
}
