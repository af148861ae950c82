package session_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// reports collects the text of each error that is passed to OnError.
type reports []string

func (r *reports) add(err error) { *r = append(*r, err.Error()) }

// expectPanic checks that a callback's panic has been reported with its stack.
func (r *reports) expectPanic(t *testing.T, callback string) {
	t.Helper()
	for _, text := range *r {
		if strings.HasPrefix(text, callback+": panic: oops") && strings.Contains(text, "callbacks_test.go") {
			return
		}
	}
	t.Errorf("no panic in %s among %q", callback, *r)
}

// editServerConfig makes edit change the server's config for each session that is hosted or joined from now on.
func (p *party) editServerConfig(edit func(*server.Config)) {
	gameConfig := p.game.Server
	p.game.Server = func(s *session.Session) server.Config {
		config := gameConfig(s)
		edit(&config)
		return config
	}
}

func TestAPanicInACheckTurnsOnePlayerAway(t *testing.T) {
	p := newParty(t, 1)
	reported := new(reports)
	p.game.Compatible = func(_, guest session.Manifest) error {
		if guest.Extra == "bad" {
			panic("oops")
		}
		return nil
	}
	auth := func(a session.Applicant) (string, error) {
		if a.Name == "Eve" {
			panic("oops")
		}
		return a.Name, nil
	}
	host := p.host(session.Options{OnError: reported.add, Auth: auth})
	expectError(t, "Auth", p.joinError(host, session.Options{PlayerName: "Eve"}), protocol.Internal)
	reported.expectPanic(t, "Auth")
	p.join(host, session.Options{})

	p.game.Manifest.Extra = "bad"
	own := new(reports)
	_, err := session.Join(p.game, host.Token(), session.Options{Network: p.newMachine(), OnError: own.add})
	expectError(t, "the guest's own check", err, protocol.Internal)
	own.expectPanic(t, "Game.Compatible")
	p.game.Compatible = nil
	expectError(t, "the host's check", p.joinError(host, session.Options{}), protocol.Internal)
	reported.expectPanic(t, "Game.Compatible")
}

func TestAPanicInHearsSilencesOnlyThatListener(t *testing.T) {
	p := newParty(t, 1)
	reported := new(reports)
	heard := [2]int{}
	p.link.Loss = 0
	hears := func(_ *world.World, _, listener world.Peer) bool {
		if listener == 2 {
			panic("oops")
		}
		return true
	}
	host := p.host(session.Options{OnError: reported.add, Hears: hears})
	for i := range heard {
		p.join(host, session.Options{OnVoice: func(session.Voice) { heard[i]++ }})
	}
	must(t, host.Speak([]byte("go")))
	p.Advance(time.Second)
	expect(t, "heard", heard, [2]int{0, 1})
	reported.expectPanic(t, "Hears")
}

func TestPanicsInSceneAndMigrationCallbacksLeaveNobodyStuck(t *testing.T) {
	p := newParty(t, 1)
	reported := new(reports)
	o := session.Options{
		Migration:     true,
		OnError:       reported.add,
		OnScene:       func(string) { panic("oops") },
		OnBecameHost:  func(*world.World) { panic("oops") },
		OnHostChanged: func(string) { panic("oops") },
	}
	host := p.host(o)
	guests := []member{p.join(host, o), p.join(host, o)}
	must(t, host.ChangeScene("docks"))
	p.Advance(3 * time.Second)
	expect(t, "loading", host.Roster().Loading, false)
	host.Crash()
	successor, steps := p.awaitNewHost(guests...)
	p.await("play", func() bool { return successor.steps() > steps })
	for _, callback := range []string{"OnScene", "OnBecameHost", "OnHostChanged"} {
		reported.expectPanic(t, callback)
	}
}

func TestTheNextSuccessorTakesOverIfTheFirstOnesServerPanics(t *testing.T) {
	p := newParty(t, 1)
	reported := new(reports)
	host := p.host(session.Options{Migration: true})
	gameConfig := p.game.Server
	p.game.Server = func(*session.Session) server.Config { panic("oops") }
	_, err := session.Host(p.game, session.Options{Network: p.newMachine(), OnError: reported.add})
	expectError(t, "hosting", err, protocol.Internal)
	broken := p.join(host, session.Options{Migration: true, OnError: reported.add})
	p.game.Server = gameConfig
	next := p.join(host, session.Options{Migration: true})
	p.Advance(3 * time.Second)
	host.Crash()
	p.await("the second successor", playingUnderFirst(next, broken))
	reported.expectPanic(t, "Game.Server")
}

func TestAPanicInOnJoinOrOnLeaveHoldsNoSlot(t *testing.T) {
	p := newParty(t, 1)
	reported := new(reports)
	panics := false
	p.editServerConfig(func(c *server.Config) {
		c.OnLeave = func(*world.World, world.Peer, error) { panic("oops") }
		c.OnJoin = func(*world.World, world.Peer) error {
			if panics {
				panic("oops")
			}
			return nil
		}
	})
	host := p.host(session.Options{Slots: 2, OnError: reported.add})
	panics = true
	unlucky := p.tryJoin(p.newMachine(), host.Token(), session.Options{})
	p.Advance(time.Second)
	expectError(t, "the guest", unlucky.Err(), protocol.Internal)
	panics = false
	expect(t, "members", len(p.join(host, session.Options{}).Roster().Members), 2)
	reported.expectPanic(t, "OnLeave")
}

func TestAPanicInOnErrorIsLogged(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	p := newParty(t, 1)
	host := p.host(session.Options{
		OnError: func(error) { panic("oops") },
		Auth:    func(session.Applicant) (string, error) { return "", errors.New("the database is down") },
	})
	expectError(t, "the guest", p.joinError(host, session.Options{}), protocol.Denied)
	if !strings.Contains(log.String(), "the database is down") || !strings.Contains(log.String(), "oops") {
		t.Errorf("the log has %q", &log)
	}
}

func TestMisuseFailsAtTheCall(t *testing.T) {
	for want, edit := range map[string]func(*party, *session.Options){
		"no Protocol": func(p *party, _ *session.Options) { p.game.Protocol = nil },
		"no Server":   func(p *party, _ *session.Options) { p.game.Server = nil },
		"no Network":  func(_ *party, o *session.Options) { o.Network = nil },
		"restore": func(p *party, _ *session.Options) {
			p.editServerConfig(func(c *server.Config) { c.Restore = []byte("junk") })
		},
		"ended during Setup": func(p *party, _ *session.Options) {
			p.game.Server = func(s *session.Session) server.Config {
				return server.Config{Setup: func(*world.World) error { return s.End("early") }}
			}
		},
	} {
		p := newParty(t, 1)
		o := session.Options{Network: p.newMachine()}
		edit(p, &o)
		if _, err := session.Host(p.game, o); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	state, reason := session.Preflight(session.Game{}, newParty(t, 1).host(session.Options{}).Token(), "")
	expect(t, "a preflight", fmt.Sprint(state, " ", reason), "INTERNAL the game has no Protocol")
}

func TestAProfileNeedsNoID(t *testing.T) {
	p := newParty(t, 1)
	options := session.Options{Profile: session.Profile{AllowsMods: true}}
	host := p.host(options)
	p.join(host, options)
	expect(t, "the profile", host.Token().Profile, "custom")
}

func TestSettingsThatASessionOverridesDoNotStopIt(t *testing.T) {
	p := newParty(t, 1)
	reported := new(reports)
	p.editServerConfig(func(c *server.Config) {
		c.Door = struct{ server.Door }{}
		c.MaxPeers = -1
	})
	p.game.Client.Timeout = -1
	guest := p.join(p.host(session.Options{OnError: reported.add}), session.Options{})
	expect(t, "slots", guest.Roster().Slots, 8)
	expect(t, "the report", fmt.Sprint(*reported),
		"[the server's Door is ignored, since a session is its own; use Options.Auth or Admit]")
}

func TestTheGamesConfigsAreHonoured(t *testing.T) {
	p := newParty(t, 1)
	p.editServerConfig(func(c *server.Config) { c.MaxPeers = 2 })
	p.game.Client.Token = "sesame"
	p.game.Client.Timeout = 7 * time.Second
	host := p.host(session.Options{Auth: session.Password("sesame")})
	guest := p.join(host, session.Options{})
	expectError(t, "a third", p.joinError(host, session.Options{}), protocol.ServerFull)
	host.Crash()
	expectAbout(t, "losing the host", p.await("the loss", guest.IsMigrating), 7*time.Second)

	reported := new(reports)
	expect(t, "slots", p.host(session.Options{Slots: 3, OnError: reported.add}).Roster().Slots, 3)
	expect(t, "the report", fmt.Sprint(*reported),
		"[the session has 3 Slots, which override the server's MaxPeers of 2]")
}
