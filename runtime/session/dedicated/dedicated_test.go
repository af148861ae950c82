package dedicated

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// maker is a game's maker, and an operator's folder.
type maker struct {
	t                *testing.T
	issuer, auditKey sign.Key
	dir              string
	store            ledger.Memory
}

func newMaker(t *testing.T) *maker {
	return &maker{t: t, issuer: sign.NewKey(), auditKey: sign.NewKey(), dir: t.TempDir()}
}

func (m *maker) file(key sign.Key, d trust.Document) string {
	signed, err := key.Sign(d)
	must(m.t, err)
	return write(m.t, m.t.TempDir(), d.Kind(), "\ufeff"+signed+"\r\n")
}

func licence(lasts time.Duration) trust.Licence {
	return trust.Licence{Header: trust.Header{ID: "L1", Expires: trust.At(time.Now().Add(lasts))}, Profiles: []string{"competitive-dedicated"}, Slots: 10}
}

func (m *maker) competitive() Config {
	private, _ := m.auditKey.PEM()
	return Config{Licence: m.file(m.issuer, licence(time.Hour)), AuditKey: write(m.t, m.dir, "audit.key", string(private))}
}

func (m *maker) start(c Config) (*Server, error) {
	c.Port, c.QueryPort = new(0), new(0)
	s, err := Start(Game{
		Protocol: testgame.Protocol, Server: func(*Server) server.Config { return server.Config{} }, Issuer: m.issuer.Public(), Store: &m.store,
		Rulesets: map[string]Ruleset{DefaultRuleset: {"lives": "3"}, "hard": {"lives": "1"}}, Logger: slog.New(slog.DiscardHandler),
	}, c)
	if err == nil {
		m.t.Cleanup(func() { must(m.t, s.close()) })
	}
	return s, err
}

func TestTheLicenceDecidesTheProfile(t *testing.T) {
	m := newMaker(t)
	for want, change := range map[string]func(c *Config){
		"profile=competitive-dedicated .* licence=L1":    func(*Config) {},
		"profile=community-dedicated .* licence=none":    func(c *Config) { c.Licence, c.Slots = "", new(50) },
		"profile=community-dedicated .* licence=refused": func(c *Config) { c.Licence = m.file(m.issuer, licence(-time.Hour)) },
		"needs a licence(?s:.*)has expired": func(c *Config) {
			c.Licence, c.Profile = m.file(m.issuer, licence(-time.Hour)), "competitive-dedicated"
		},
		"another key": func(c *Config) {
			c.Licence, c.Profile = m.file(sign.NewKey(), licence(time.Hour)), "competitive-dedicated"
		},
		"has been revoked": func(c *Config) {
			c.Revocations, c.Profile = m.file(m.issuer, trust.Revocations{Licences: []string{"L1"}}), "competitive-dedicated"
		},
		"slots is 11, and the licence allows 10":           func(c *Config) { c.Slots = new(11) },
		"needs an audit_key":                               func(c *Config) { c.AuditKey = "" },
		`allows no change to rule "lives"`:                 func(c *Config) { c.Rules = Ruleset{"lives": "9"} },
		`"speed" is not a rule`:                            func(c *Config) { c.Rules = Ruleset{"speed": "9"} },
		"the game has hard, standard":                      func(c *Config) { c.Ruleset = "easy" },
		"ruleset=standard#" + Ruleset{"lives": "9"}.Hash(): func(c *Config) { c.Licence, c.Rules = "", Ruleset{"lives": "9"} },
	} {
		c := m.competitive()
		change(&c)
		s, err := m.start(c)
		got := fmt.Sprint(err)
		if err == nil {
			got = s.Summary()
		}
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMatchesGoByIDAndLeaveASignedAudit(t *testing.T) {
	m, ctx := newMaker(t), t.Context()
	c := m.competitive()
	c.Rotation, c.Ruleset = []string{"docks", "caves"}, "Hard"
	s, err := m.start(c)
	must(t, err)
	expect := func(got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	for i, scene := range []string{"docks", "caves", "docks"} {
		id := fmt.Sprint("match-", i)
		must(t, s.BeginMatch(ctx, id))
		expect(s.BeginMatch(ctx, "other"), ErrMatchRunning)
		_, err := s.EndMatch(ctx, "other", true, "")
		expect(err, ErrNoSuchMatch)
		log, err := s.EndMatch(ctx, id, true, "3-2")
		must(t, err)
		audit, err := trust.Verify[trust.Audit](m.auditKey.Public(), log.Signed, time.Now())
		if err != nil || audit.ID != id || audit.Scene != scene || audit.Result != "3-2" || audit.RulesetHash != (Ruleset{"lives": "1"}).Hash() {
			t.Errorf("%+v, %v", audit, err)
		}
		expect(s.BeginMatch(ctx, id), ErrMatchPlayed)
	}
	s.now = s.now.Add(2 * time.Hour)
	expect(s.BeginMatch(ctx, "too late"), trust.ErrExpired)
}

// join returns a guest over QUIC, in real time, once it has an answer.
func join(t *testing.T, s *Server, password string) *session.Session {
	token, err := session.ParseToken(s.Status().Token)
	must(t, err)
	guest, err := session.Join(session.Game{Protocol: testgame.Protocol}, token, session.Options{Network: direct.Network{}, Credential: password, PlayerName: "Ada"})
	must(t, err)
	t.Cleanup(func() { must(t, guest.Close()) })
	play(guest, guest.Playing)
	return guest
}

func play(guest *session.Session, until func() bool) {
	for frames := time.Tick(2 * time.Millisecond); guest.Err() == nil && !until(); {
		guest.Update(<-frames)
	}
}

func get(t *testing.T, s *Server, path string) string {
	response, err := http.Get("http://" + s.query.Addr().String() + path)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, errors.Join(err, response.Body.Close()))
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(body)))
}

func TestADrainLetsTheMatchFinishAndTakesNobodyNew(t *testing.T) {
	m := newMaker(t)
	s, err := m.start(Config{Password: "sesame", Drain: "10m"})
	must(t, err)
	must(t, s.BeginMatch(t.Context(), "last"))
	ctx, terminate := context.WithCancel(t.Context())
	w, stopped := s.Session().World(), make(chan error)
	go func() { stopped <- s.Run(ctx) }()

	if err := join(t, s, "wrong").Err(); !errors.Is(err, protocol.Denied) {
		t.Errorf("a wrong password: %v", err)
	}
	guest := join(t, s, "sesame")
	play(guest, func() bool { return s.Status().Players == 1 })
	if status, health := get(t, s, "/status"), get(t, s, "/healthz"); health != "200 ok" || !strings.Contains(status, `"players":1`) || strings.Contains(status, "sesame") {
		t.Errorf("%s\n%s", status, health)
	}
	terminate()
	play(guest, func() bool { return s.Status().Draining })
	if err, health := join(t, s, "sesame").Err(), get(t, s, "/healthz"); !errors.Is(err, session.Draining) || health != "503 draining" || guest.Err() != nil {
		t.Errorf("a newcomer got %v, health is %s, and the player has %v", err, health, guest.Err())
	}
	w.Post(func() { _, _ = s.EndMatch(t.Context(), "last", true, "won") })
	play(guest, func() bool { return false })
	must(t, <-stopped)
	if log, _, err := s.logs.Get(t.Context(), "last"); err != nil || !log.Completed || fmt.Sprint(log.Players) != "[Ada]" || !errors.Is(guest.Err(), protocol.ServerClosed) {
		t.Errorf("%+v, %v; the player has %v", log, err, guest.Err())
	}
}
