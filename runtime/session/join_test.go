package session_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	v0 "github.com/netgen-go/netgen/runtime/internal/evolution/v0"
	v1 "github.com/netgen-go/netgen/runtime/internal/evolution/v1"
	v2 "github.com/netgen-go/netgen/runtime/internal/evolution/v2"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

func TestAProfileIsResolvedFromModeAndLicence(t *testing.T) {
	for _, test := range []struct {
		topology session.Topology
		licensed bool
		id, want string
	}{
		{session.ListenHost, true, "", "free-host"},
		{session.DedicatedServer, false, "", "community-dedicated"},
		{session.DedicatedServer, true, "", "competitive-dedicated"},
		{session.DedicatedServer, true, " Community-Dedicated", "community-dedicated"},
		{session.ListenHost, false, "steam-host-authoritative", "free-host"},
		{session.DedicatedServer, true, "steam-dedicated-server-authoritative", "community-dedicated"},
		{session.DedicatedServer, false, "competitive-dedicated", "needs a licence"},
		{session.DedicatedServer, true, "free-host", "is for a listen-host"},
		{session.DedicatedServer, true, "ranked", "has competitive-dedicated and community-dedicated"},
	} {
		if got, err := session.Resolve(test.topology, test.licensed, test.id); !strings.Contains(cmp.Or(got.ID, fmt.Sprint(err)), test.want) {
			t.Errorf("%+v: got %q, %v", test, got.ID, err)
		}
	}
}

func TestTheContentHashSeesNamesAndBytes(t *testing.T) {
	hashes := map[string]bool{}
	for _, files := range []fstest.MapFS{{}, {"a": {Data: []byte("x")}}, {"b": {Data: []byte("x")}}, {"a": {Data: []byte("y")}}, {"a": {Data: []byte("x"), ModTime: time.Now()}}} {
		m, err := session.ReadManifest(files)
		must(t, err)
		hashes[m.Content] = true
		expect(t, "the product", m.Product, "github.com/netgen-go/netgen")
	}
	expect(t, "different hashes", len(hashes), 4)
}

func TestATokenSurvivesPastingAndNothingElse(t *testing.T) {
	token := newParty(t, 1).host(session.Options{Name: "Friday"}).Token()
	text := token.String()
	for _, pasted := range []string{text, " \"" + text + "\"\r\n", "\ufeff" + text[:70] + "\n  " + text[70:]} {
		got, err := session.ParseToken(pasted)
		if diff := gocmp.Diff(token, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", pasted, err, diff)
		}
	}
	noAddress := token
	noAddress.Address = ""
	for _, bad := range []string{"", "127.0.0.1:7777", text[:len(text)-5], text[:40] + strings.ToLower(text[40:]), noAddress.String()} {
		_, err := session.ParseToken(bad)
		expectError(t, bad, err, session.InvalidToken)
	}
}

func FuzzToken(f *testing.F) {
	f.Add(`{"Address":"a:1","Profile":"free-host","Packages":[{"Name":"game","Major":1,"Hashes":[1,2]}],"Oldest":{"game":{"Minor":-1}}}`)
	f.Add(`{"Address":"a:1","Profile":"x","Packages":[{"Name":"game"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = session.ParseToken(text)
		var token session.Token
		if json.Unmarshal([]byte(text), &token) != nil {
			return
		}
		if parsed, err := session.ParseToken(token.String()); err == nil {
			if state, reason := session.Preflight(session.Game{Protocol: v1.Protocol}, parsed, ""); state != session.Compatible && reason == "" {
				t.Errorf("%s has no reason", state)
			}
		}
	})
}

func TestThePreflightEndsInEachOfNineStatesAndTheHostRepeatsIt(t *testing.T) {
	same := session.Manifest{Product: "test", Build: "v1", Content: "maps"}
	for want, change := range map[protocol.Code]func(g *session.Game, o *session.Options, token *session.Token){
		session.Compatible:           func(*session.Game, *session.Options, *session.Token) {},
		session.InvalidToken:         func(g *session.Game, _ *session.Options, _ *session.Token) { g.Manifest.Product = "other" },
		protocol.ClientTooOld:        func(g *session.Game, _ *session.Options, _ *session.Token) { g.Protocol = v0.Protocol },
		protocol.ServerTooOld:        func(g *session.Game, _ *session.Options, _ *session.Token) { g.Protocol = v2.Protocol },
		protocol.IncompatibleMajor:   func(_ *session.Game, _ *session.Options, token *session.Token) { token.Packages[0].Major++ },
		session.BuildVersionMismatch: func(g *session.Game, _ *session.Options, _ *session.Token) { g.Manifest.Build = "v2" },
		session.ProfileMismatch:      func(_ *session.Game, o *session.Options, _ *session.Token) { o.WantProfile = "free-host" },
		session.ModStateMismatch:     func(g *session.Game, _ *session.Options, _ *session.Token) { g.Manifest.Modded = true },
		session.ContentHashMismatch:  func(g *session.Game, _ *session.Options, _ *session.Token) { g.Manifest.Content = "other maps" },
	} {
		p := newParty(t, 1)
		p.game = session.Game{Protocol: v1.Protocol, Manifest: same, Server: func(*session.Session) server.Config {
			return server.Config{Oldest: map[string]protocol.Version{"game": {Major: 1, Minor: 1}}}
		}}
		host := p.host(session.Options{Profile: session.CompetitiveDedicated()})
		token, err := session.ParseToken(host.Token().String())
		must(t, err)
		var o session.Options
		change(&p.game, &o, &token)
		if state, reason := session.Preflight(p.game, token, o.WantProfile); state != want || (reason == "") != (want == session.Compatible) {
			t.Errorf("got %s, %q; want %s", state, reason, want)
		}
		if want == protocol.IncompatibleMajor {
			continue // it is the handshake's own check, which has its test
		}
		// A token that has been made to suit the guest gets it past its own preflight.
		p.game.Server = func(*session.Session) server.Config { return server.Config{} }
		forged := p.host(session.Options{Profile: session.Profile{ID: cmp.Or(o.WantProfile, token.Profile), AllowsMods: true}}).Token()
		forged.Address = token.Address
		if guest := p.try(p.machine(), forged, o); want != session.Compatible {
			expectError(t, "at the host", guest.Err(), want)
		} else {
			must(t, guest.Err())
		}
	}
}

func TestAHostServesAnotherBuildUnlessItsProfileForbids(t *testing.T) {
	p := newParty(t, 1)
	p.game = session.Game{Protocol: v2.Protocol, Manifest: session.Manifest{Build: "v2"}, Server: func(*session.Session) server.Config { return server.Config{} }}
	host := p.host(session.Options{Profile: session.CommunityDedicated(), MOTD: "welcome"})
	p.game.Protocol, p.game.Manifest.Build = v0.Protocol, "v0"
	roster := p.join(host, session.Options{PlayerName: " Ada\x1b[2J "}).Roster()
	expect(t, "the roster", fmt.Sprint(roster.MOTD, roster.Host, roster.Members), "welcome0 [{1 Ada [2J false true false}]")
}

func TestWrongPasswordsAreLimitedByAddress(t *testing.T) {
	p := newParty(t, 1)
	host, guesser := p.host(session.Options{Auth: session.Password("sesame")}), p.machine()
	for range 5 {
		expectError(t, "a wrong password", p.try(guesser, host.Token(), session.Options{Credential: "barley"}).Err(), protocol.Denied)
	}
	expectError(t, "the right one, next", p.try(guesser, host.Token(), session.Options{Credential: "sesame"}).Err(), protocol.RateLimited)
	p.join(host, session.Options{Credential: "sesame"})
	p.Advance(15 * time.Second)
	must(t, p.try(guesser, host.Token(), session.Options{Credential: "sesame"}).Err())
}

func TestMalformedHandshakesAreLimitedToo(t *testing.T) {
	p := newParty(t, 1)
	host, noisy := p.host(session.Options{OnError: func(error) {}}), p.machine()
	for range 5 {
		noisy.Dial(host.Token().Address).Dial().Write([]byte("\x10oops"))
	}
	p.Advance(2 * time.Second)
	expectError(t, "a good handshake", p.try(noisy, host.Token(), session.Options{}).Err(), protocol.RateLimited)
}

func TestAuthMayAskForPatienceAndKeepsItsErrorsToItself(t *testing.T) {
	p, asked, reported := newParty(t, 1), 0, error(nil)
	failure := errors.New("the database is down")
	host := p.host(session.Options{OnError: func(err error) { reported = err }, Auth: func(a session.Applicant) (string, error) {
		if asked++; a.Credential == "unlucky" {
			return "", failure
		}
		if asked < 8 {
			return "", session.Retry("checking")
		}
		return "Verified " + a.Name, nil
	}})
	expect(t, "the name", p.join(host, session.Options{PlayerName: "Ada"}).Roster().Members[1].Name, "Verified Ada")
	expect(t, "the refusal", p.try(p.machine(), host.Token(), session.Options{Credential: "unlucky"}).Err().Error(), "DENIED")
	expectError(t, "the report", reported, failure)
}

func TestBadOptionsAreNamed(t *testing.T) {
	p := newParty(t, 1)
	for want, o := range map[string]session.Options{
		"Slots": {Slots: 2000}, "name": {Name: strings.Repeat("x", 65)}, "MOTD": {MOTD: strings.Repeat("x", 1025)},
		"Secret": {Secret: "1234"}, "listen host": {Migration: true, Profile: session.CommunityDedicated()},
	} {
		o.Network = p.machine()
		if _, err := session.Host(p.game, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	p.game.Manifest.Modded = true
	_, err := session.Host(p.game, session.Options{Network: p.machine(), Profile: session.CompetitiveDedicated()})
	expectError(t, "mods on a competitive server", err, session.ModStateMismatch)
}
