package session_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

func expectAbout(t *testing.T, what string, got, want time.Duration) {
	t.Helper()
	if (got - want).Abs() > 400*time.Millisecond {
		t.Errorf("%s took %v, want %v", what, got, want)
	}
}

// clockFunc takes the time of a frame. It returns the time to pass to the session's Update, or false to skip the
// update.
type clockFunc func(now time.Time) (time.Time, bool)

// runWithClock is like run on a new machine, but lets clock change or skip each update.
func (p *party) runWithClock(clock clockFunc, start startFunc) member {
	m := p.newMachine()
	s, err := start(session.Options{Network: m, OnError: func(err error) { p.t.Errorf("reported: %v", err) }})
	must(p.t, err)
	m.Run(func(now time.Time) {
		if now, runs := clock(now); runs {
			s.Update(now)
		}
	})
	return member{Session: s, Machine: m}
}

func TestASilentGuestIsAwayAfterSilenceAndGoneAfterTheWindow(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{RejoinWindow: 20 * time.Second})
	p.join(host, session.Options{}).Crash()
	away := p.await("away", func() bool { return host.Roster().Members[1].Away })
	gone := p.await("gone", func() bool { return len(host.Roster().Members) == 1 })
	expectAbout(t, "being marked away", away, 4*time.Second)
	expectAbout(t, "losing the place", away+gone, 20*time.Second)
}

func TestASilentGuestHoldsNoPlaceIfNoneIsKept(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{RejoinWindow: -1})
	p.join(host, session.Options{}).Crash()
	expectAbout(t, "leaving", p.await("gone", func() bool { return len(p.left) == 1 }), 4*time.Second)
	expectError(t, "the game was told", p.left[2], protocol.TimedOut)
}

func TestAGuestWhoOnlyPausedLosesNoMessage(t *testing.T) {
	p := newParty(t, 1)
	paused := false
	heard := 0
	host := p.host(session.Options{})
	clock := func(now time.Time) (time.Time, bool) { return now, !paused }
	guest := p.runWithClock(clock, func(o session.Options) (*session.Session, error) {
		return session.Join(p.game, host.Token(), o)
	})
	TellRPC.Handle(guest.World(), func(world.Call, Tell) { heard++ })
	p.await("the join", guest.Playing)
	paused = true
	p.Advance(6 * time.Second)
	expect(t, "away", host.Roster().Members[1].Away, true)
	must(t, TellRPC.Send(host.World(), Tell{}, guest.peer()))
	paused = false
	p.Advance(time.Second)
	expect(t, "away, and heard", fmt.Sprint(host.Roster().Members[1].Away, heard), "false 1")
}

func TestAJumpInTheHostsClockMarksNobodyAway(t *testing.T) {
	for _, jump := range []time.Duration{time.Hour, -time.Hour} {
		p := newParty(t, 1)
		offset := time.Duration(0)
		clock := func(now time.Time) (time.Time, bool) { return now.Add(offset), true }
		host := p.runWithClock(clock, func(o session.Options) (*session.Session, error) {
			return session.Host(p.game, o)
		})
		guest := p.join(host, session.Options{})
		steps := host.steps()
		offset = jump
		err := p.Until(5*time.Second, func() bool { return new(host.Roster()).Present() != 2 })
		wasMarkedAway := err == nil
		if wasMarkedAway || host.steps() < steps+290 {
			t.Errorf("after a jump of %v: %d steps, and %+v", jump, host.steps()-steps, host.Roster())
		}
		guest.Crash()
		expectAbout(t, "losing the place", p.await("gone", func() bool { return len(p.left) == 1 }), time.Minute)
	}
}

func TestAnOldSceneDoesNotCountAsTheNewWhileAGuestIsAway(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{})
	slow := p.join(host, session.Options{OnScene: func(string) {}})
	for _, scene := range []string{"docks", "caves"} {
		must(t, host.ChangeScene(scene))
		p.Advance(time.Second)
	}
	steps := host.steps()
	slow.setLinkCut(true)
	p.await("the loss", slow.IsMigrating)
	slow.SceneLoaded("docks")
	slow.setLinkCut(false)
	p.Advance(10 * time.Second)
	expect(t, "steps", host.steps(), steps)

	slow.setLinkCut(true)
	p.await("the loss", slow.IsMigrating)
	slow.SceneLoaded("caves")
	slow.setLinkCut(false)
	p.Advance(2 * time.Second)
	expect(t, "loaded while away", host.Roster().Members[1].Loaded, true)
}
