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
	for _, outage := range []time.Duration{5 * time.Second, 25 * time.Second} { // before and after the host notices
		p := newParty(t, 1)
		host := p.host(session.Options{Slots: 2, Auth: session.Password("x")})
		guest := p.join(host, session.Options{Credential: "x"})
		was := guest.self()
		guest.cut(true)
		p.Advance(outage)
		expect(t, "it is trying to get back", guest.IsMigrating(), true)
		expect(t, "away", host.Roster().Members[1].Away, outage > 10*time.Second)
		expectError(t, "a third", p.try(p.machine(), host.Token(), session.Options{Credential: "x"}).Err(), protocol.ServerFull)
		guest.cut(false)
		p.await("the return", guest.Playing)
		expect(t, "the player", guest.self(), was)
		expect(t, "present, and left", fmt.Sprint(new(guest.Roster()).Present(), len(p.left)), "2 0")
	}
}

func TestAPlaceIsGivenUpAfterTheWindow(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{RejoinWindow: 5 * time.Second})
	guest, impatient := p.join(host, session.Options{}), p.join(host, session.Options{RejoinWindow: 3 * time.Second})
	peer := guest.peer()
	guest.cut(true)
	impatient.cut(true)
	p.Advance(20 * time.Second)
	expectError(t, "the game was told", p.left[peer], session.RejoinExpired)
	expectError(t, "one who gave up", impatient.Err(), protocol.ConnectionLost)
	guest.cut(false)
	p.await("the refusal", func() bool { return guest.Err() != nil })
	expectError(t, "the guest", guest.Err(), session.RejoinExpired)
	expect(t, "entities", len(slices.Collect(host.World().Entities())), 2)
}

func TestOnlyTheSecretTakesAPlace(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{})
	first := p.join(host, session.Options{})
	was := first.self()
	expectError(t, "a guess", p.try(p.machine(), host.Token(), session.Options{Secret: "AAAAAAAAAAAAAAAAAAAAAAAAAA"}).Err(), session.RejoinExpired)
	expectError(t, "the host's own", p.try(p.machine(), host.Token(), session.Options{Secret: host.Secret()}).Err(), protocol.Denied)
	expect(t, "a restart", p.join(host, session.Options{Secret: first.Secret()}).self(), was)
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
	guest.cut(true)
	p.Advance(15 * time.Second)
	must(t, host.Kick(peer, "idle"))
	guest.cut(false)
	p.await("the refusal", func() bool { return guest.Err() != nil })
	expectError(t, "the game was told", p.left[peer], protocol.Kicked)
	expect(t, "and the guest", guest.Err().Error(), "KICKED: idle")
}

func TestASceneWaitsForEveryoneButNotForEver(t *testing.T) {
	p, told := newParty(t, 1), []string{}
	host := p.host(session.Options{LoadTimeout: 20 * time.Second})
	quick, slow := p.join(host, session.Options{}), p.join(host, session.Options{OnScene: func(name string) { told = append(told, name) }})
	allReady := func() bool { p.Advance(time.Second); return new(quick.Roster()).AllReady() }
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
	expect(t, "the scenes", fmt.Sprint(told), "[docks caves]")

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
	p, heard := newParty(t, 1), map[string][]string{}
	p.link.Loss = 0
	ear := func(name string) session.Options {
		return session.Options{OnVoice: func(v session.Voice) {
			heard[name] = append(heard[name], fmt.Sprintf("%d:%d:%s", v.From, v.Sequence, v.Frame[:2]))
		}}
	}
	o := ear("host")
	o.Hears = func(_ *world.World, speaker, listener world.Peer) bool { return speaker%2 == listener%2 }
	host := p.host(o)
	p.join(host, ear("enemy"))
	friend := p.join(host, ear("friend"))
	must(t, host.Speak([]byte("go")))
	must(t, friend.Speak(append([]byte("ok"), make([]byte, session.MaxVoiceFrame-2)...)))
	if friend.Speak(make([]byte, session.MaxVoiceFrame+1)) == nil {
		t.Error("a frame over the limit was taken")
	}
	p.Advance(time.Second)
	expect(t, "heard", fmt.Sprint(heard), "map[friend:[1:1:go] host:[3:1:ok]]")
}

func TestSetupMayChooseTheFirstScene(t *testing.T) {
	p, told := newParty(t, 1), ""
	p.game.Server = func(s *session.Session) server.Config {
		return server.Config{Setup: func(*world.World) error { return s.ChangeScene("docks") }}
	}
	p.join(p.host(session.Options{}), session.Options{OnScene: func(name string) { told = name }})
	expect(t, "the scene", told, "docks")
}
