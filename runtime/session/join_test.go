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

	v0 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v0"
	v1 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v1"
	v2 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v2"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

func TestAProfileIsResolvedFromModeAndLicence(t *testing.T) {
	for _, test := range []struct {
		topology session.Topology
		licensed bool
		id       string
		// want is part of the profile's ID, or part of the error.
		want string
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
		got, err := session.Resolve(test.topology, test.licensed, test.id)
		if !strings.Contains(cmp.Or(got.ID, fmt.Sprint(err)), test.want) {
			t.Errorf("%+v: got %q, %v", test, got.ID, err)
		}
	}
}

func TestTheContentHashSeesNamesAndBytes(t *testing.T) {
	hashes := map[string]bool{}
	for _, files := range []fstest.MapFS{
		{},
		{"a": {Data: []byte("x")}},
		{"b": {Data: []byte("x")}},
		{"a": {Data: []byte("y")}},
		{"a": {Data: []byte("x"), ModTime: time.Now()}}, // A file's time must not change the hash.
	} {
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
	cutShort := text[:len(text)-5]
	caseChanged := text[:40] + strings.ToLower(text[40:])
	for _, bad := range []string{"", "127.0.0.1:7777", cutShort, caseChanged, noAddress.String()} {
		_, err := session.ParseToken(bad)
		expectError(t, bad, err, session.InvalidToken)
	}
}

func FuzzToken(f *testing.F) {
	f.Add(`{"Address":"a:1","Profile":"free-host","Packages":[{"Name":"game","Major":1,"Hashes":[1,2]}],` +
		`"Oldest":{"game":{"Minor":-1}}}`)
	f.Add(`{"Address":"a:1","Profile":"x","Packages":[{"Name":"game"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = session.ParseToken(text)
		var token session.Token
		if json.Unmarshal([]byte(text), &token) != nil {
			return
		}
		parsed, err := session.ParseToken(token.String())
		if err != nil {
			return
		}
		state, reason := session.Preflight(session.Game{Protocol: v1.Protocol}, parsed, "")
		if state != session.Compatible && reason == "" {
			t.Errorf("%s has no reason", state)
		}
	})
}

func TestThePreflightEndsInEachOfNineStatesAndTheHostRepeatsIt(t *testing.T) {
	same := session.Manifest{Product: "test", Build: "v1", Content: "maps"}
	// guestSetup points to the things that a test case can change about the guest.
	type guestSetup struct {
		game    *session.Game
		options *session.Options
		token   *session.Token
	}
	for want, change := range map[protocol.Code]func(guestSetup){
		session.Compatible:           func(guestSetup) {},
		session.InvalidToken:         func(g guestSetup) { g.game.Manifest.Product = "other" },
		protocol.ClientTooOld:        func(g guestSetup) { g.game.Protocol = v0.Protocol },
		protocol.ServerTooOld:        func(g guestSetup) { g.game.Protocol = v2.Protocol },
		protocol.IncompatibleMajor:   func(g guestSetup) { g.token.Packages[0].Major++ },
		session.BuildVersionMismatch: func(g guestSetup) { g.game.Manifest.Build = "v2" },
		session.ProfileMismatch:      func(g guestSetup) { g.options.WantProfile = "free-host" },
		session.ModStateMismatch:     func(g guestSetup) { g.game.Manifest.Modded = true },
		session.ContentHashMismatch:  func(g guestSetup) { g.game.Manifest.Content = "other maps" },
	} {
		p := newParty(t, 1)
		p.game = session.Game{Protocol: v1.Protocol, Manifest: same, Server: func(*session.Session) server.Config {
			return server.Config{Oldest: map[string]protocol.Version{"game": {Major: 1, Minor: 1}}}
		}}
		host := p.host(session.Options{Profile: session.CompetitiveDedicated()})
		token, err := session.ParseToken(host.Token().String())
		must(t, err)
		var o session.Options
		change(guestSetup{game: &p.game, options: &o, token: &token})
		state, reason := session.Preflight(p.game, token, o.WantProfile)
		if state != want || (reason == "") != (want == session.Compatible) {
			t.Errorf("got %s, %q; want %s", state, reason, want)
		}
		if want == protocol.IncompatibleMajor {
			// At the host, the protocol's handshake makes this check, and the handshake has its own test.
			continue
		}

		// Forge a token that matches the guest and has the real host's address. The guest's own preflight then passes,
		// and only the host can refuse the guest.
		p.game.Server = func(*session.Session) server.Config { return server.Config{} }
		lenient := session.Profile{ID: cmp.Or(o.WantProfile, token.Profile), AllowsMods: true}
		forged := p.host(session.Options{Profile: lenient}).Token()
		forged.Address = token.Address
		guest := p.tryJoin(p.newMachine(), forged, o)
		if want != session.Compatible {
			expectError(t, "at the host", guest.Err(), want)
		} else {
			must(t, guest.Err())
		}
	}
}

func TestAHostServesAnotherBuildUnlessItsProfileForbids(t *testing.T) {
	p := newParty(t, 1)
	p.game = session.Game{
		Protocol: v2.Protocol,
		Manifest: session.Manifest{Build: "v2"},
		Server:   func(*session.Session) server.Config { return server.Config{} },
	}
	host := p.host(session.Options{Profile: session.CommunityDedicated(), MOTD: "welcome"})
	p.game.Protocol = v0.Protocol
	p.game.Manifest.Build = "v0"
	roster := p.join(host, session.Options{PlayerName: " Ada\x1b[2J "}).Roster()
	expect(t, "the roster", fmt.Sprint(roster.MOTD, roster.Host, roster.Members),
		"welcome0 [{1 Ada [2J false true false}]")
}

func TestWrongPasswordsAreLimitedByAddress(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{Auth: session.Password("sesame")})
	guesser := p.newMachine()
	attempt := func(password string) error {
		return p.tryJoin(guesser, host.Token(), session.Options{Credential: password}).Err()
	}
	for range 5 {
		expectError(t, "a wrong password", attempt("barley"), protocol.Denied)
	}
	expectError(t, "the right password, straight afterwards", attempt("sesame"), protocol.RateLimited)
	p.join(host, session.Options{Credential: "sesame"})
	p.Advance(15 * time.Second)
	must(t, attempt("sesame"))
}

func TestMalformedHandshakesAreLimitedToo(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{OnError: func(error) {}})
	noisy := p.newMachine()
	for range 5 {
		noisy.Dial(host.Token().Address).Dial().Write([]byte("\x10oops"))
	}
	p.Advance(2 * time.Second)
	expectError(t, "a good handshake", p.tryJoin(noisy, host.Token(), session.Options{}).Err(), protocol.RateLimited)
}

func TestAuthMayAskForARetryAndItsErrorsStayOnTheHost(t *testing.T) {
	p := newParty(t, 1)
	asked := 0
	var reported error
	failure := errors.New("the database is down")
	auth := func(a session.Applicant) (string, error) {
		asked++
		if a.Credential == "unlucky" {
			return "", failure
		}
		if asked < 8 {
			return "", session.Retry("checking")
		}
		return "Verified " + a.Name, nil
	}
	host := p.host(session.Options{OnError: func(err error) { reported = err }, Auth: auth})
	guest := p.join(host, session.Options{PlayerName: "Ada"})
	expect(t, "the name", guest.Roster().Members[1].Name, "Verified Ada")
	expect(t, "the refusal", p.joinError(host, session.Options{Credential: "unlucky"}).Error(), "DENIED")
	expectError(t, "the report", reported, failure)
}

func TestBadOptionsAreNamed(t *testing.T) {
	p := newParty(t, 1)
	for want, o := range map[string]session.Options{
		"Slots":       {Slots: 2000},
		"name":        {Name: strings.Repeat("x", 65)},
		"MOTD":        {MOTD: strings.Repeat("x", 1025)},
		"Secret":      {Secret: "1234"},
		"listen host": {Migration: true, Profile: session.CommunityDedicated()},
	} {
		o.Network = p.newMachine()
		if _, err := session.Host(p.game, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	p.game.Manifest.Modded = true
	_, err := session.Host(p.game, session.Options{Network: p.newMachine(), Profile: session.CompetitiveDedicated()})
	expectError(t, "mods on a competitive server", err, session.ModStateMismatch)
}

func TestAJoinClearsItsAddressesFailuresAndAProfileSetsTheLimit(t *testing.T) {
	p := newParty(t, 1)
	profile := session.FreeHost()
	profile.JoinLimit = session.JoinLimit{Failures: 2, Every: 10 * time.Minute}
	auth := session.Password("sesame")
	host := p.host(session.Options{Auth: auth, Profile: profile, Migration: true})
	cafe := p.newMachine()
	attempt := func(password string) error {
		return p.tryJoin(cafe, host.Token(), session.Options{Credential: password}).Err()
	}
	for range 3 {
		expectError(t, "a typo", attempt("sesam"), protocol.Denied)
		must(t, attempt("sesame"))
	}
	successor := p.join(host, session.Options{Auth: auth, Credential: "sesame", Migration: true})
	for range 2 {
		expectError(t, "a guess", attempt("barley"), protocol.Denied)
		expectError(t, "a guess", attempt("wheat"), protocol.Denied)
		p.Advance(time.Minute)
		expectError(t, "after two guesses", attempt("sesame"), protocol.RateLimited)
		if !successor.IsHost() {
			host.Leave()
			p.await("a new host, with the same limit", successor.IsHost)
			host = successor
		}
	}

	profile.JoinLimit.Failures = -1
	host = p.host(session.Options{Auth: auth, Profile: profile})
	for range 10 {
		expectError(t, "with no limit", attempt("barley"), protocol.Denied)
	}
}

func TestModsAndTheGamesOwnCheckAreComparedAtBothEnds(t *testing.T) {
	withMods := func(files fstest.MapFS, season string) session.Manifest {
		m, err := session.Manifest{Content: "maps", Extra: season}.WithMods(files)
		must(t, err)
		return m
	}
	hats := fstest.MapFS{"hats": {Data: []byte("1")}}
	for want, theirs := range map[string]session.Manifest{
		"<nil>":                                withMods(hats, "winter"),
		"MOD_STATE_MISMATCH: your mods differ": withMods(fstest.MapFS{"hats": {Data: []byte("2")}}, "winter"),
		"MOD_STATE_MISMATCH: this session has mods": withMods(fstest.MapFS{}, "winter"),
		"BUILD_VERSION_MISMATCH: it is winter here": withMods(hats, "spring"),
		"NO_PASS: buy a pass":                       withMods(hats, ""),
	} {
		p := newParty(t, 1)
		p.game.Manifest = withMods(hats, "winter")
		p.game.Compatible = func(host, guest session.Manifest) error {
			switch guest.Extra {
			case host.Extra:
				return nil
			case "":
				return &protocol.Refusal{Code: "NO_PASS", Reason: "buy a pass"}
			default:
				return fmt.Errorf("it is %s here", host.Extra)
			}
		}
		token, err := session.ParseToken(p.host(session.Options{}).Token().String())
		must(t, err)
		p.game.Manifest = theirs
		_, atGuest := session.Join(p.game, token, session.Options{Network: p.newMachine()})
		token.Manifest = theirs
		p.game.Compatible = nil
		atHost := p.tryJoin(p.newMachine(), token, session.Options{}).Err()
		if !strings.HasPrefix(fmt.Sprint(atGuest), want) || !strings.HasPrefix(fmt.Sprint(atHost), want) {
			t.Errorf("got %v and %v, want %s", atGuest, atHost, want)
		}
	}
}
