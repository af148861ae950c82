package session_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// maxStepsBack is how many steps a migration may lose. It covers a second of play, plus the time that the migration
// state can take to cross a lossy link.
const maxStepsBack = 90

func TestTheFreshestStateWins(t *testing.T) {
	outages := []time.Duration{
		2 * time.Second,
		3500 * time.Millisecond,
		5 * time.Second,
		12 * time.Second,
		21 * time.Second,
	}
	// In each case, the first few guests are cut off during the outage, so their migration state becomes stale.
	for _, test := range []struct{ guests, stale int }{{2, 1}, {4, 1}, {3, 2}, {5, 2}, {5, 3}} {
		for _, outage := range outages {
			for _, graceful := range []bool{false, true} {
				t.Run(fmt.Sprint(test, outage, graceful), func(t *testing.T) {
					p := newParty(t, uint64(outage))
					host, guests, _ := p.hostWithGuests(test.guests, session.Options{OnError: func(error) {}})
					for _, stale := range guests[:test.stale] {
						stale.setLinkCut(true)
					}
					late := p.join(host, session.Options{})
					p.Advance(outage)
					stepsBefore := host.steps()
					if graceful {
						host.Leave()
						p.await("the host's end", func() bool { return host.Err() != nil })
					}
					host.Crash()
					for _, stale := range guests[:test.stale] {
						stale.setLinkCut(false)
					}
					if test.stale == 3 && outage < 5*time.Second && !graceful {
						// The host had not yet replaced its three cut-off successors, so nobody has a fresh state.
						p.awaitNewHost(guests...)
						return
					}
					_, resumed := p.awaitNewHost(append(guests, late)...)
					if stepsBefore-resumed > maxStepsBack {
						t.Errorf("the game went back by %d steps", stepsBefore-resumed)
					}
					p.Advance(20 * time.Second)
					expect(t, "hosts", countHosts(guests...), 1)
				})
			}
		}
	}
}

func TestASuccessorThatTheStaleOneNeverHeardOfWins(t *testing.T) {
	p := newParty(t, 1)
	host, guests, _ := p.hostWithGuests(1, session.Options{})
	plain := p.join(host, session.Options{})
	p.Advance(2 * time.Second)
	guests[0].setLinkCut(true)
	late := p.join(host, session.Options{Migration: true})
	p.Advance(2 * time.Second)
	host.Crash()
	guests[0].setLinkCut(false)
	successor, _ := p.awaitNewHost(guests[0], plain, late)
	expect(t, "the new host", successor.peer(), late.peer())
}

func TestASuccessorOnASlowLinkGivesWay(t *testing.T) {
	p := newParty(t, 1)
	host, guests, _ := p.hostWithGuests(3, session.Options{})
	guests[0].Link.Bandwidth = 4000
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		cards := make([]uint8, 1000)
		for i := range cards {
			cards[i] = uint8(random.Uint32())
		}
		_, err := host.World().Spawn(world.Server, HandChannel.With(Hand{Cards: cards}))
		must(t, err)
	}
	p.Advance(20 * time.Second)
	stepsBefore := host.steps()
	host.Crash()
	successor, resumed := p.awaitNewHost(guests...)
	if successor.peer() == guests[0].peer() || stepsBefore-resumed > 2*maxStepsBack {
		t.Errorf("peer %d took over, %d steps back", successor.peer(), stepsBefore-resumed)
	}
}

func TestAGuestWhoMissedTheMigrationIsSentOnToTheNewHost(t *testing.T) {
	p := newParty(t, 1)
	host, guests, _ := p.hostWithGuests(3, session.Options{})
	absent := p.join(host, session.Options{})
	p.Advance(2 * time.Second)
	guests[0].setLinkCut(true)
	absent.setLinkCut(true)
	p.Advance(3 * time.Second)
	host.Crash()
	guests[0].setLinkCut(false)
	successor, _ := p.awaitNewHost(guests...)
	absent.setLinkCut(false)
	p.await("the return", playingUnderFirst(successor, absent))
}

func TestCrashedGuestsDoNotCountTowardsTheQuorum(t *testing.T) {
	p := newParty(t, 1)
	host, guests, _ := p.hostWithGuests(5, session.Options{})
	for _, dead := range guests[:3] {
		dead.Crash()
	}
	p.Advance(5 * time.Second)
	expect(t, "present", new(guests[4].Roster()).Present(), 3)
	host.Crash()
	p.awaitNewHost(guests[3:]...)
}

func TestASuccessorRevealsNothingHiddenWhileItTakesOver(t *testing.T) {
	p := newParty(t, 1)
	gameConfig := newParty(t, 1).game.Server
	// The cloaked entity is recorded outside the world, so a successor learns of it only in OnBecameHost.
	cloaked := map[*session.Session]world.ID{}
	p.game.Server = func(s *session.Session) server.Config {
		config := gameConfig(s)
		config.Relevance = func(_ world.Peer, e world.Entity) bool { return e.ID() != cloaked[s] }
		config.Setup = func(w *world.World) error {
			showHand := func(_ world.Peer, e world.Entity) bool { return cloaked[s] == 0 || e.Owner() != world.Server }
			return errors.Join(ScoreChannel.Set(w.Root(), Score{}), HandChannel.ShowIf(w, showHand))
		}
		return config
	}
	host := p.host(session.Options{Migration: true})
	spy, err := host.World().Spawn(world.Server, BodyChannel.With(Body{}))
	must(t, err)
	cloaked[host.Session] = spy.ID()
	must(t, HandChannel.Set(host.World().Root(), Hand{Cards: []uint8{7}}))
	var successor member
	successor = p.join(host, session.Options{
		Migration:    true,
		OnBecameHost: func(*world.World) { cloaked[successor.Session] = spy.ID() },
	})
	other := p.join(host, session.Options{})
	p.Advance(3 * time.Second)
	host.Crash()
	err = p.Until(20*time.Second, func() bool {
		_, seen := other.World().Find(spy.ID())
		return seen || HandChannel.Get(other.World().Root()) != nil
	})
	if err == nil {
		t.Error("the cloaked entity or the hidden hand was sent")
	}
	entities := slices.Collect(other.World().Entities())
	expect(t, "playing, and entities", fmt.Sprint(playingUnderFirst(successor, other)(), len(entities)), "true 3")
}

func TestAMigrationBackToAnEarlierSceneWaitsForItToLoadAgain(t *testing.T) {
	p := newParty(t, 1)
	scene := ""
	host, guests, _ := p.hostWithGuests(1, session.Options{})
	slow := p.join(host, session.Options{OnScene: func(name string) { scene = name }})
	must(t, host.ChangeScene("docks"))
	p.Advance(time.Second)
	slow.SceneLoaded("docks")
	p.Advance(2 * time.Second)
	guests[0].setLinkCut(true)
	must(t, host.ChangeScene("caves"))
	p.Advance(time.Second)
	host.Crash()
	guests[0].setLinkCut(false)
	p.awaitNewHost(guests[0], slow)
	loaded := func() bool {
		p.Advance(time.Second)
		return new(guests[0].Roster()).Member(slow.peer()).Loaded
	}
	expect(t, "loaded, midway through another scene", loaded(), false)
	slow.SceneLoaded(scene)
	expect(t, "the scene, and loaded", fmt.Sprint(scene, " ", loaded()), "docks true")
}
