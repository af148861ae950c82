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

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

// fixture holds the keys, the folder and the store with which a test starts dedicated servers.
type fixture struct {
	t *testing.T
	// issuer is the game maker's key, which signs licences.
	issuer sign.Key
	// auditKey is the operator's key, which signs match logs.
	auditKey sign.Key
	// dir is the operator's folder.
	dir   string
	store ledger.Memory
	// edit, if it is set, changes the game before each start.
	edit func(*Game)
}

func newFixture(t *testing.T) *fixture {
	return &fixture{t: t, issuer: sign.NewKey(), auditKey: sign.NewKey(), dir: t.TempDir()}
}

// signToFile signs a document and returns the path of a file that holds it. The file has a byte order mark and a
// Windows line ending, as a text editor might add.
func (f *fixture) signToFile(key sign.Key, d trust.Document) string {
	signed, err := key.Sign(d)
	must(f.t, err)
	return write(f.t, f.t.TempDir(), d.Kind(), "\ufeff"+signed+"\r\n")
}

// licence returns a licence for the competitive profile with 10 slots, which expires after the duration lasts.
func licence(lasts time.Duration) trust.Licence {
	return trust.Licence{
		Header:   trust.Header{ID: "L1", Expires: trust.At(time.Now().Add(lasts))},
		Profiles: []string{"competitive-dedicated"},
		Slots:    10,
	}
}

// competitiveConfig returns settings with a valid licence and an audit key.
func (f *fixture) competitiveConfig() Config {
	private, _ := f.auditKey.PEM()
	return Config{
		Licence:  f.signToFile(f.issuer, licence(time.Hour)),
		AuditKey: write(f.t, f.dir, "audit.key", string(private)),
	}
}

// start starts a server on free ports, and closes the server when the test ends.
func (f *fixture) start(c Config) (*Server, error) {
	c.Port = new(0)
	c.QueryPort = new(0)
	game := Game{
		Protocol: testgame.Protocol,
		Server:   func(*Server) server.Config { return server.Config{} },
		Issuer:   f.issuer.Public(),
		Store:    &f.store,
		Rulesets: map[string]Ruleset{DefaultRuleset: {"lives": "3"}, "hard": {"lives": "1"}},
		Logger:   slog.New(slog.DiscardHandler),
	}
	if f.edit != nil {
		f.edit(&game)
	}
	s, err := Start(game, c)
	if err == nil {
		f.t.Cleanup(func() { must(f.t, s.close()) })
	}
	return s, err
}

func TestTheLicenceDecidesTheProfile(t *testing.T) {
	f := newFixture(t)
	// Each key is a regular expression for the server's summary, or for the error if the server does not start.
	for want, change := range map[string]func(c *Config){
		"profile=competitive-dedicated .* licence=L1": func(*Config) {},
		"profile=community-dedicated .* licence=none": func(c *Config) {
			c.Licence = ""
			c.Slots = new(50)
		},
		"profile=community-dedicated .* licence=refused": func(c *Config) {
			c.Licence = f.signToFile(f.issuer, licence(-time.Hour))
		},
		"needs a licence(?s:.*)has expired": func(c *Config) {
			c.Licence = f.signToFile(f.issuer, licence(-time.Hour))
			c.Profile = "competitive-dedicated"
		},
		"another key": func(c *Config) {
			c.Licence = f.signToFile(sign.NewKey(), licence(time.Hour))
			c.Profile = "competitive-dedicated"
		},
		"has been revoked": func(c *Config) {
			c.Revocations = f.signToFile(f.issuer, trust.Revocations{Licences: []string{"L1"}})
			c.Profile = "competitive-dedicated"
		},
		"profile=competitive-dedicated": func(c *Config) {
			c.Revocations = f.signToFile(f.issuer, trust.Revocations{})
		},
		"revocations: .*gone.list.*netctl licence new-list": func(c *Config) {
			c.Revocations = "gone.list"
		},
		"revocations: .*empty.list: .*cut short": func(c *Config) {
			c.Revocations = write(t, f.dir, "empty.list", "")
		},
		"profile=community-dedicated": func(c *Config) {
			c.Revocations = "gone.list"
			c.Profile = "community-dedicated"
		},
		"cut.licence: .*cut short": func(c *Config) {
			c.Licence = write(t, f.dir, "cut.licence", "eyJ")
			c.Profile = "competitive-dedicated"
		},
		"audit_key: .*cut.key: .*cut short": func(c *Config) {
			c.AuditKey = write(t, f.dir, "cut.key", "-----BEGIN PRIVATE KEY-----\nMC4")
		},
		"slots is 11, and the licence allows 10": func(c *Config) { c.Slots = new(11) },
		"needs an audit_key":                     func(c *Config) { c.AuditKey = "" },
		`allows no change to rule "lives"`:       func(c *Config) { c.Rules = Ruleset{"lives": "9"} },
		`"speed" is not a rule`:                  func(c *Config) { c.Rules = Ruleset{"speed": "9"} },
		"the game has hard, standard":            func(c *Config) { c.Ruleset = "easy" },
		"ruleset=standard#" + Ruleset{"lives": "9"}.Hash(): func(c *Config) {
			c.Licence = ""
			c.Rules = Ruleset{"lives": "9"}
		},
	} {
		c := f.competitiveConfig()
		change(&c)
		s, err := f.start(c)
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
	f := newFixture(t)
	ctx := t.Context()
	c := f.competitiveConfig()
	c.Rotation = []string{"docks", "caves"}
	c.Ruleset = "Hard"
	s, err := f.start(c)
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
		audit, err := trust.Verify[trust.Audit](f.auditKey.Public(), log.Signed, time.Now())
		hardRules := Ruleset{"lives": "1"}.Hash()
		describesMatch := audit.ID == id && audit.Scene == scene && audit.Result == "3-2"
		if err != nil || !describesMatch || audit.RulesetHash != hardRules {
			t.Errorf("%+v, %v", audit, err)
		}
		expect(s.BeginMatch(ctx, id), ErrMatchPlayed)
	}
	s.now = s.now.Add(2 * time.Hour)
	expect(s.BeginMatch(ctx, "too late"), trust.ErrExpired)
}

// join connects a guest over QUIC in real time, and returns when the guest is playing or has been refused.
func join(t *testing.T, s *Server, password string) *session.Session {
	return joinOver(t, s, direct.Network{}, password)
}

// joinOver is like join, but uses the given network.
func joinOver(t *testing.T, s *Server, network session.Network, password string) *session.Session {
	token, err := session.ParseToken(s.Status().Token)
	must(t, err)
	options := session.Options{Network: network, Credential: password, PlayerName: "Ada"}
	guest, err := session.Join(session.Game{Protocol: testgame.Protocol}, token, options)
	must(t, err)
	t.Cleanup(func() { must(t, guest.Close()) })
	play(guest, guest.Playing)
	return guest
}

// play updates a guest until the condition is true or the guest's session has ended.
func play(guest *session.Session, until func() bool) {
	frames := time.Tick(2 * time.Millisecond)
	for guest.Err() == nil && !until() {
		guest.Update(<-frames)
	}
}

// get requests a path from the server's query port, and returns the status code and the body.
func get(t *testing.T, s *Server, path string) string {
	response, err := http.Get("http://" + s.queryListener.Addr().String() + path)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, errors.Join(err, response.Body.Close()))
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(body)))
}

func TestADrainLetsTheMatchFinishAndTakesNobodyNew(t *testing.T) {
	f := newFixture(t)
	s, err := f.start(Config{Password: "sesame", Drain: "10m"})
	must(t, err)
	must(t, s.BeginMatch(t.Context(), "last"))
	ctx, terminate := context.WithCancel(t.Context())
	w := s.Session().World()
	stopped := make(chan error)
	go func() { stopped <- s.Run(ctx) }()

	if err := join(t, s, "wrong").Err(); !errors.Is(err, protocol.Denied) {
		t.Errorf("a wrong password: %v", err)
	}
	guest := join(t, s, "sesame")
	play(guest, func() bool { return s.Status().Players == 1 })
	status := get(t, s, "/status")
	health := get(t, s, "/healthz")
	if health != "200 ok" || !strings.Contains(status, `"players":1`) || strings.Contains(status, "sesame") {
		t.Errorf("%s\n%s", status, health)
	}

	terminate()
	play(guest, func() bool { return s.Status().Draining })
	err = join(t, s, "sesame").Err()
	health = get(t, s, "/healthz")
	if !errors.Is(err, session.Draining) || health != "503 draining" || guest.Err() != nil {
		t.Errorf("a newcomer got %v, health is %s, and the player has %v", err, health, guest.Err())
	}

	w.Post(func() { _, _ = s.EndMatch(t.Context(), "last", true, "won") })
	play(guest, func() bool { return false })
	must(t, <-stopped)
	log, _, err := s.matchLogs.Get(t.Context(), "last")
	isLogged := err == nil && log.Completed && fmt.Sprint(log.Players) == "[Ada]"
	if !isLogged || !errors.Is(guest.Err(), protocol.ServerClosed) {
		t.Errorf("%+v, %v; the player has %v", log, err, guest.Err())
	}
}
