package roommetrics_test

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/inspect/metrics"
	"github.com/netgen-go/netgen/runtime/inspect/roommetrics"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/memory"
	"github.com/netgen-go/netgen/runtime/world"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a server, its registry and its players. It must be used in a synctest bubble.
type site struct {
	t        *testing.T
	server   *room.Server
	game     session.Game
	registry *prometheus.Registry
	listener memory.Listener
	players  []*room.Client
}

// newSite runs a server until the test ends. Its Auth refuses a player who has a name, with that name as the code.
func newSite(t *testing.T, step func(*world.World)) *site {
	s := &site{t: t, registry: prometheus.NewPedanticRegistry()}
	s.game = session.Game{Protocol: game.Protocol, Server: func(*session.Session) server.Config {
		return server.Config{OnJoin: game.Join, Step: step}
	}}
	var err error
	s.server, err = room.NewServer(room.Config{
		Kinds: []room.Kind{{Name: "duel", Game: s.game, Seats: 2}, {Name: "race", Game: s.game}},
		Auth: func(applicant session.Applicant) (string, error) {
			if applicant.Name != "" {
				return "", &protocol.Refusal{Code: protocol.Code(applicant.Name + "\xff"), Reason: "no"}
			}
			return applicant.Credential, nil
		},
		Data:    &room.Data[int]{},
		Store:   &ledger.Memory{},
		Workers: 3,
		Logger:  slog.New(slog.DiscardHandler),
	})
	must(t, err)
	must(t, s.registry.Register(roommetrics.New(s.server)))
	stopped := make(chan error)
	go func() { stopped <- s.server.Run(t.Context(), &s.listener) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return s
}

func (*site) Listen() (transport.Listener, string, error) { return nil, "", errors.ErrUnsupported }

func (s *site) Dial(string) transport.Dialer { return &s.listener }

// join adds a player, and then lets every player play for two seconds.
func (s *site) join(request room.Request, options session.Options) *room.Client {
	options.Network = s
	player, err := room.Join(s.game, "server:1", request, options)
	must(s.t, err)
	s.players = append(s.players, player)
	for range 100 {
		time.Sleep(20 * time.Millisecond)
		for _, p := range s.players {
			p.Update(time.Now())
		}
	}
	return player
}

// expect scrapes the registry, lints the text, and checks that each pattern matches a whole line after the prefix.
func (s *site) expect(patterns ...string) (text string) {
	s.t.Helper()
	response := httptest.NewRecorder()
	handler := promhttp.HandlerFor(s.registry, promhttp.HandlerOpts{})
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	text = response.Body.String()
	problems, err := promlint.New(strings.NewReader(text)).Lint()
	if err != nil || problems != nil {
		s.t.Errorf("%v, %v in\n%s", problems, err, text)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(`(?m)^netgen_rooms_` + pattern + `$`).MatchString(text) {
			s.t.Errorf("%s is not in\n%s", pattern, text)
		}
	}
	return text
}

func TestAServerIsCollectedWithBoundedLabels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, game.Step)
		must(t, s.registry.Register(&metrics.Collector{}))
		settings := room.Settings{Name: "secret name", Metadata: map[string]string{"secret": "secret"}}
		info := s.join(room.Create("duel", settings), session.Options{Credential: "ada"}).Room()
		s.join(room.ByCode(info.Code), session.Options{Credential: "bob"})
		s.join(room.ByCode(info.Code), session.Options{})
		s.join(room.QuickPlay("secret kind", nil), session.Options{})
		s.join(room.QuickPlay("duel", nil), session.Options{PlayerName: "BANNED"})
		s.join(room.Queue("race", room.Entry{}), session.Options{})

		text := s.expect(
			`healthy 1`, `ready 1`, `draining 0`, `isolated 0`, `processes 1`, `workers 3`, `waiting_requests 1`,
			`open_claims 2`, `failed_saves_total 0`,
			`open{kind="duel"} 1`, `open{kind="race"} 0`, `created_total{kind="duel"} 1`,
			`players{kind="duel"} 2`, `queued_players{kind="race"} 1`,
			`ticks_total{kind="duel"} \d{3}`, `sent_bytes_total{kind="duel"} \d{3,}`,
			`refusals_total{code="ROOM_FULL"} 1`, `refusals_total{code="UNKNOWN_KIND"} 1`,
			`refusals_total{code="BANNED\?"} 1`,
		)
		for _, private := range []string{"secret", info.ID, info.Code} {
			if strings.Contains(text, private) {
				t.Errorf("%q is in\n%s", private, text)
			}
		}

		go func() { _ = s.server.Drain(t.Context()) }() // The test ends before the drain does.
		synctest.Wait()
		s.expect(`healthy 1`, `ready 0`, `draining 1`)
	})
}

func TestAScrapeDoesNotWaitForARoomThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, func(*world.World) { <-t.Context().Done() })
		s.join(room.QuickPlay("duel", nil), session.Options{})

		before := time.Now()
		s.expect(`open{kind="duel"} 1`, `overruns_total{kind="duel"} 1`)
		if waited := time.Since(before); waited != 0 {
			t.Errorf("the scrape waited for %v of virtual time", waited)
		}
	})
}
