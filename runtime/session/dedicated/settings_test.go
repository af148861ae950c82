package dedicated

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	coder "github.com/coder/websocket"

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
	"github.com/netgen-go/netgen/runtime/world"
)

// run starts a server, and runs it on another goroutine until the test ends.
func (f *fixture) run(c Config) *Server {
	s, err := f.start(c)
	must(f.t, err)
	stopped := make(chan error)
	go func() { stopped <- s.Run(f.t.Context()) }()
	f.t.Cleanup(func() { must(f.t, <-stopped) })
	return s
}

// dialOnly is a guest's network that always uses one dialer, whatever address is in the token.
type dialOnly struct {
	direct.Network
	dialer transport.Dialer
}

func (d dialOnly) Dial(string) transport.Dialer { return d.dialer }

func TestATicketKeyAdmitsOnlyTicketsToThisServer(t *testing.T) {
	f := newFixture(t)
	_, public := f.issuer.PEM()
	s := f.run(Config{Name: "eu1", NetTicketKey: write(t, f.dir, "door.pub", string(public))})
	ticket := func(server string) string {
		header := sign.Header("Grace", time.Now(), time.Hour)
		signed, err := f.issuer.Sign(trust.Ticket{Header: header, Server: server})
		must(t, err)
		return signed
	}
	for _, credential := range []string{"", ticket("eu2")} {
		if err := join(t, s, credential).Err(); !errors.Is(err, protocol.Denied) {
			t.Errorf("%q: %v", credential, err)
		}
	}
	members := join(t, s, ticket("eu1")).Roster().Members
	if len(members) != 1 || members[0].Name != "Grace" || !s.Status().Tickets {
		t.Errorf("%+v, %+v", members, s.Status())
	}
}

func TestTheLogLevelOverridesTheLoggers(t *testing.T) {
	// Each result says whether the debug line, the info line and the server's warning were logged.
	for level, want := range map[string]string{
		"":      "false true true",
		"DEBUG": "true true true",
		"warn":  "false false true",
	} {
		f := newFixture(t)
		log := new(strings.Builder)
		f.edit = func(g *Game) { g.Logger = slog.New(slog.NewTextHandler(log, nil)) }
		s, err := f.start(Config{NetLogLevel: level, Licence: "gone"})
		must(t, err)
		s.Logger().With("a", 1).Debug("detail")
		s.Logger().Info("news")
		has := func(text string) bool { return strings.Contains(log.String(), text) }
		if got := fmt.Sprint(has("detail"), has("news"), has("running with no licence")); got != want {
			t.Errorf("level %q logged:\n%s", level, log)
		}
	}
}

func TestBehindAProxyEachPlayerHasALimitOfTheirOwn(t *testing.T) {
	f := newFixture(t)
	f.edit = func(g *Game) { g.Options.Profile.JoinLimit = session.JoinLimit{Failures: 1, Every: time.Hour} }
	s := f.run(Config{Password: "sesame", NetWebSocket: "ws://:0", NetTrustedProxies: []string{"127.0.0.0/8"}})
	target, err := url.Parse(strings.Replace(s.webSocketURL, "ws", "http", 1))
	must(t, err)
	// The proxy reports the request's path as the player's address, so the test can pose as several players.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Set("X-Forwarded-For", r.In.URL.Path[1:])
	}})
	t.Cleanup(proxy.Close)
	from := func(address, password string) error {
		dialer := websocket.Dialer{URL: strings.Replace(proxy.URL, "http", "ws", 1) + "/" + address}
		return joinOver(t, s, dialOnly{dialer: dialer}, password).Err()
	}
	guess := from("192.0.2.1", "barley")
	retry := from("192.0.2.1", "sesame")
	other := from("192.0.2.2", "sesame")
	if !errors.Is(guess, protocol.Denied) || !errors.Is(retry, protocol.RateLimited) || other != nil {
		t.Errorf("a guess got %v, then %v, and another player %v", guess, retry, other)
	}
}

// certificateFile writes a certificate for loopback and its key to one file. It returns the file's path, and a pool of
// roots that trusts the certificate.
func certificateFile(t *testing.T, expires time.Time) (string, *x509.CertPool) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		NotBefore:   expires.AddDate(0, -3, 0),
		NotAfter:    expires,
		IPAddresses: []net.IP{{127, 0, 0, 1}},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return write(t, t.TempDir(), "server.pem", string(text)), roots
}

func TestACertificateAndOriginsServeBothTransports(t *testing.T) {
	f := newFixture(t)
	expired, _ := certificateFile(t, time.Now().Add(-time.Hour))
	_, err := f.start(Config{NetTLSCert: expired, NetTLSKey: expired})
	if !strings.Contains(fmt.Sprint(err), "expired") {
		t.Errorf("an expired certificate: %v", err)
	}
	file, roots := certificateFile(t, time.Now().AddDate(0, 2, 0))
	s := f.run(Config{
		NetTLSCert:   file,
		NetTLSKey:    file,
		NetWebSocket: "wss://:0",
		NetOrigins:   []string{"https://*.example.com"},
	})
	token, err := session.ParseToken(s.Status().Token)
	must(t, err)
	must(t, joinOver(t, s, dialOnly{dialer: quic.Dialer{Address: token.Address, RootCAs: roots}}, "").Err())

	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	for origin, allowed := range map[string]bool{"https://play.example.com": true, "https://example.org": false} {
		options := &coder.DialOptions{HTTPClient: client, HTTPHeader: http.Header{"Origin": {origin}}}
		conn, _, err := coder.Dial(t.Context(), s.Status().WebSocket, options)
		if (err == nil) != allowed {
			t.Errorf("%s: %v", origin, err)
		}
		if err == nil {
			must(t, conn.CloseNow())
		}
	}
}

func TestASavedMatchResumesOnADedicatedServer(t *testing.T) {
	f := newFixture(t)
	first, err := f.start(Config{})
	must(t, err)
	must(t, testgame.ScoreChannel.Set(first.Session().World().Root(), testgame.Score{Points: 3}))
	saved, err := first.Session().Server().Save()
	must(t, err)
	f.edit = func(g *Game) {
		g.Server = func(*Server) server.Config { return server.Config{Restore: saved} }
	}
	guest := join(t, f.run(Config{Name: "again"}), "")
	play(guest, func() bool { return testgame.ScoreChannel.Get(guest.World().Root()) != nil })
	points := testgame.ScoreChannel.Get(guest.World().Root()).Points
	if points != 3 || guest.Roster().Name != "again" {
		t.Errorf("%d points, with %+v", points, guest.Roster())
	}
}

func TestWhatIsSentAsADrainEndsArrivesOnBothTransports(t *testing.T) {
	s, err := newFixture(t).start(Config{NetWebSocket: "ws://:0"})
	must(t, err)
	must(t, s.BeginMatch(t.Context(), "last"))
	ctx, terminate := context.WithCancel(t.Context())
	w := s.Session().World()
	stopped := make(chan error)
	heard := 0
	go func() { stopped <- s.Run(ctx) }()
	guests := []*session.Session{
		join(t, s, ""),
		joinOver(t, s, dialOnly{dialer: websocket.Dialer{URL: s.Status().WebSocket}}, ""),
	}
	terminate()
	w.Post(func() {
		err := testgame.TellRPC.Broadcast(w, testgame.Tell{Text: strings.Repeat("x", 50_000)})
		_, ended := s.EndMatch(t.Context(), "last", true, "won")
		if err != nil || ended != nil {
			t.Error(err, ended)
		}
	})
	for _, guest := range guests {
		testgame.TellRPC.Handle(guest.World(), func(world.Call, testgame.Tell) { heard++ })
		play(guest, func() bool { return false })
	}
	must(t, <-stopped)
	if heard != 2 {
		t.Errorf("%d heard it; they have %v and %v", heard, guests[0].Err(), guests[1].Err())
	}
}

func TestAGameKeepsItsOwnFlagsAndFieldsBesideTheConfig(t *testing.T) {
	type Own struct {
		TicketKey      string
		LogLevel       string
		TLSCert        string
		TLSKey         string
		Origins        string
		TrustedProxies string
		WebSocket      string `name:"websocket"`
	}
	var command struct {
		Config
		Own
	}
	parser, err := kong.New(&command)
	must(t, err)
	args := []string{"--log-level=loud", "--net-log-level=warn", "--tls-cert=mine", "--net-tls-cert=theirs"}
	_, err = parser.Parse(args)
	must(t, err)
	got := fmt.Sprintln(command.LogLevel, command.NetLogLevel, command.TLSCert, command.NetTLSCert)
	if got != "loud warn mine theirs\n" {
		t.Errorf("got %s", got)
	}
}

func TestAnEmptyIssuerIsNone(t *testing.T) {
	f := newFixture(t)
	f.edit = func(g *Game) { g.Issuer = []byte{} }
	if got := f.run(Config{}).Profile().ID; got != session.CommunityDedicated().ID {
		t.Errorf("got %s", got)
	}
}

func TestAGameThatCannotRunFailsAtTheStart(t *testing.T) {
	for want, edit := range map[string]func(*Game){
		"needs a Protocol": func(g *Game) { g.Protocol = nil },
		"and a Server":     func(g *Game) { g.Server = nil },
		"Issuer is not":    func(g *Game) { g.Issuer = []byte("short") },
		"Server panicked":  func(g *Game) { g.Server = func(*Server) server.Config { panic("oops") } },
		"players itself":   func(g *Game) { g.Options.Auth = session.Password("x") },
		"of its own":       func(g *Game) { g.Options.Network = direct.Network{} },
	} {
		f := newFixture(t)
		f.edit = edit
		_, err := f.start(Config{Password: "sesame", NetOrigins: []string{"*"}})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
