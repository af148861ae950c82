package session_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAPlaceIsKeptWithinTheWindowAndCountsAgainstTheCap(t *testing.T) {
	// The short outage ends before the host drops the connection, and the long outage ends afterwards.
	for _, outage := range []time.Duration{5 * time.Second, 25 * time.Second} {
		p := newParty(t, 1)
		host := p.host(session.Options{Slots: 2, Auth: session.Password("x")})
		guest := p.join(host, session.Options{Credential: "x"})
		was := guest.identity()
		guest.setLinkCut(true)
		p.Advance(outage)
		expect(t, "it is trying to get back", guest.IsMigrating(), true)
		expect(t, "away", host.Roster().Members[1].Away, true)
		expectError(t, "a third", p.joinError(host, session.Options{Credential: "x"}), protocol.ServerFull)
		guest.setLinkCut(false)
		p.await("the return", guest.Playing)
		expect(t, "the player", guest.identity(), was)
		expect(t, "present, and left", fmt.Sprint(new(guest.Roster()).Present(), len(p.left)), "2 0")
	}
}

func TestAPlaceIsGivenUpAfterTheWindow(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{RejoinWindow: 5 * time.Second})
	guest := p.join(host, session.Options{})
	impatient := p.join(host, session.Options{RejoinWindow: 3 * time.Second})
	peer := guest.peer()
	guest.setLinkCut(true)
	impatient.setLinkCut(true)
	p.Advance(20 * time.Second)
	expectError(t, "the game was told", p.left[peer], session.RejoinExpired)
	expectError(t, "one who gave up", impatient.Err(), protocol.ConnectionLost)
	guest.setLinkCut(false)
	p.await("the refusal", func() bool { return guest.Err() != nil })
	expectError(t, "the guest", guest.Err(), session.RejoinExpired)
	expect(t, "entities", len(slices.Collect(host.World().Entities())), 2)
}

func TestOnlyTheSecretTakesAPlace(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{})
	first := p.join(host, session.Options{})
	was := first.identity()
	expectError(t, "a guess", p.joinError(host, session.Options{Secret: "AAAAAAAAAAAAAAAAAAAAAAAAAA"}),
		session.RejoinExpired)
	expectError(t, "the host's own secret", p.joinError(host, session.Options{Secret: host.Secret()}), protocol.Denied)
	expect(t, "a restart", p.join(host, session.Options{Secret: first.Secret()}).identity(), was)
	p.Advance(time.Second)
	expectError(t, "the first", first.Err(), protocol.Replaced)
}

func TestEachEndHasItsReason(t *testing.T) {
	for want, end := range map[string]func(host, guest member) error{
		"KICKED: camping":              func(host, guest member) error { return host.Kick(guest.peer(), "camping") },
		"SESSION_ENDED: victory":       func(host, _ member) error { return host.End("victory") },
		"HOST_LEFT: the host has left": func(host, _ member) error { return host.Close() },
		"LEFT":                         func(_, guest member) error { return guest.Close() },
	} {
		p := newParty(t, 1)
		p.link.Loss = 0.2
		host := p.host(session.Options{})
		guest := p.join(host, session.Options{})
		peer := guest.peer()
		expectError(t, "a guest's End", guest.End(""), session.ErrNotHost)
		must(t, end(host, guest))
		p.Advance(3 * time.Second)
		expect(t, "the guest's reason", fmt.Sprint(guest.Err()), want)
		expect(t, "the game's", fmt.Sprint(p.left[peer]), want)
	}
}

func TestOneWhoIsKickedWhileAwayCannotReturn(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{})
	guest := p.join(host, session.Options{})
	peer := guest.peer()
	guest.setLinkCut(true)
	p.Advance(15 * time.Second)
	must(t, host.Kick(peer, "idle"))
	guest.setLinkCut(false)
	p.await("the refusal", func() bool { return guest.Err() != nil })
	expectError(t, "the game was told", p.left[peer], protocol.Kicked)
	expect(t, "and the guest", guest.Err().Error(), "KICKED: idle")
}

func TestASceneWaitsForEveryoneButNotForEver(t *testing.T) {
	p := newParty(t, 1)
	var scenes []string
	host := p.host(session.Options{LoadTimeout: 20 * time.Second})
	quick := p.join(host, session.Options{})
	slow := p.join(host, session.Options{OnScene: func(name string) { scenes = append(scenes, name) }})
	allReady := func() bool {
		p.Advance(time.Second)
		roster := quick.Roster()
		return roster.AllReady()
	}
	for _, m := range []member{host, quick, slow} {
		expect(t, "all ready, with one who is not", allReady(), false)
		must(t, m.SetReady(true))
	}
	expect(t, "all ready", allReady(), true)

	must(t, host.ChangeScene("docks"))
	steps := host.steps()
	expect(t, "all ready in a new scene", allReady(), false)
	must(t, host.ChangeScene("caves"))
	p.Advance(time.Second)
	slow.SceneLoaded("docks")
	p.Advance(time.Second)
	expect(t, "steps while one is loading", host.steps(), steps)
	slow.SceneLoaded("caves")
	p.await("play", func() bool { return host.steps() > steps })
	expect(t, "the scenes", fmt.Sprint(scenes), "[docks caves]")

	steps = host.steps()
	p.join(host, session.Options{OnScene: func(string) {}})
	expect(t, "a late joiner holds nobody up", host.steps() > steps && !host.Roster().Loading, true)

	must(t, host.ChangeScene("peaks"))
	p.await("play without the slow", func() bool { return !host.Roster().Loading })
	p.Advance(time.Second)
	expectError(t, "the slow one", slow.Err(), session.LoadTimedOut)
	must(t, quick.Err())
}

func TestVoiceGoesToThoseWhoMayHearIt(t *testing.T) {
	p := newParty(t, 1)
	heard := map[string][]string{}
	p.link.Loss = 0
	// listenAs returns options that record each voice frame in heard, under the given name.
	listenAs := func(name string) session.Options {
		return session.Options{OnVoice: func(v session.Voice) {
			heard[name] = append(heard[name], fmt.Sprintf("%d:%d:%s", v.From, v.Sequence, v.Frame[:2]))
		}}
	}
	o := listenAs("host")
	o.Hears = func(_ *world.World, speaker, listener world.Peer) bool { return speaker%2 == listener%2 }
	host := p.host(o)
	p.join(host, listenAs("enemy"))
	friend := p.join(host, listenAs("friend"))
	must(t, host.Speak([]byte("go")))
	must(t, friend.Speak(append([]byte("ok"), make([]byte, session.MaxVoiceFrame-2)...)))
	if friend.Speak(make([]byte, session.MaxVoiceFrame+1)) == nil {
		t.Error("a frame over the limit was taken")
	}
	p.Advance(time.Second)
	expect(t, "heard", fmt.Sprint(heard), "map[friend:[1:1:go] host:[3:1:ok]]")
}

func TestSetupMayChooseTheFirstScene(t *testing.T) {
	p := newParty(t, 1)
	scene := ""
	p.game.Server = func(s *session.Session) server.Config {
		return server.Config{Setup: func(*world.World) error { return s.ChangeScene("docks") }}
	}
	p.join(p.host(session.Options{}), session.Options{OnScene: func(name string) { scene = name }})
	expect(t, "the scene", scene, "docks")
}
