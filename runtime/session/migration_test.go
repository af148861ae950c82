package session_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestPlayResumesWhenTheHostDies(t *testing.T) {
	for seed := range uint64(10) {
		p := newParty(t, seed)
		host, guests, events := p.hostWithGuests(4, session.Options{})
		const exact = 1.2345678 // Quantising would lose these digits, so they show that the state is copied exactly.
		hidden, err := host.World().Spawn(
			world.Server,
			BodyChannel.With(Body{Pos: Vec{X: exact}}),
			HandChannel.With(Hand{Cards: []uint8{7}}),
		)
		must(t, err)
		p.Advance(2 * time.Second)
		before := identities(guests)
		steps := host.steps()
		host.Crash()
		p.await("the loss", guests[3].IsMigrating)
		took := p.await("a new host", playingUnderFirst(guests...))
		if took > 6*time.Second {
			t.Errorf("seed %d: it took %v", seed, took)
		}
		p.Advance(time.Second)
		expect(t, "the players", fmt.Sprint(identities(guests)), fmt.Sprint(before))
		expect(t, "the callbacks", fmt.Sprint(*events),
			"[became 2 changed  changed machine2:1 changed machine2:1 changed machine2:1]")
		for _, m := range guests[0].Roster().Members {
			expect(t, "a name on the new host", guests[0].World().NameOf(m.Peer), m.Name)
		}
		copied, _ := guests[0].World().Find(hidden.ID())
		expect(t, "exact and hidden state",
			fmt.Sprint(BodyChannel.Get(copied).Pos.X, HandChannel.Get(copied)),
			fmt.Sprint(float32(exact), &Hand{Cards: []uint8{7}}))
		expectError(t, "the old host", p.left[1], session.HostLeft)
		advanced := guests[1].steps() - steps
		if advanced < -60 || advanced > 150 || len(guests[1].Roster().Members) != 4 {
			t.Errorf("seed %d: %d steps on, with %+v", seed, advanced, guests[1].Roster())
		}

		newcomer := p.join(guests[2], session.Options{})
		p.Advance(3 * time.Second)
		guests[0].Crash()
		p.await("a third host", playingUnderFirst(append(guests[1:], newcomer)...))
	}
}

func TestEachCandidateGetsSixSeconds(t *testing.T) {
	p := newParty(t, 1)
	host, guests, _ := p.hostWithGuests(3, session.Options{})
	host.Crash()
	guests[0].Crash()
	p.await("the loss", guests[2].IsMigrating)
	took := p.await("the second candidate", playingUnderFirst(guests[1:]...))
	if took < 10*time.Second || took > 12*time.Second {
		t.Errorf("it took %v", took)
	}
}

func TestAHostThatLeavesHandsOverAtOnceAndLosesNothing(t *testing.T) {
	p := newParty(t, 1)
	p.link.Delay = 75 * time.Millisecond
	host, guests, _ := p.hostWithGuests(1, session.Options{})
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		items := make([]int32, 1000) // The bags are large, so that the migration state is sent in several pieces.
		for i := range items {
			items[i] = random.Int32()
		}
		_, err := host.World().Spawn(world.Server, BagChannel.With(Bag{Items: items}))
		must(t, err)
	}
	p.Advance(20 * time.Second)
	host.Leave()
	steps := host.steps()
	p.await("the hand-over", guests[0].IsHost)
	expectError(t, "the old host", host.Err(), session.HostLeft)
	advanced := guests[0].steps() - steps
	entities := slices.Collect(guests[0].World().Entities())
	if advanced < 0 || advanced > 2 || host.Err() == nil || len(entities) < 22 {
		t.Errorf("it resumed %d steps on", advanced)
	}
}

func TestAGuestsOwnOutageDoesNotSplitTheSession(t *testing.T) {
	for size := 1; size <= 4; size++ {
		for _, outage := range []time.Duration{5 * time.Second, 9 * time.Second, 14 * time.Second, 40 * time.Second} {
			for who := range size {
				p := newParty(t, 1)
				host, guests, events := p.hostWithGuests(size, session.Options{})
				before := identities(guests)
				guests[who].setLinkCut(true)
				p.Advance(outage)
				guests[who].setLinkCut(false)
				p.await("the return", playingUnderFirst(append([]member{host}, guests...)...))
				what := fmt.Sprintf("guest %d of %d, after %v", who, size, outage)
				expect(t, what, fmt.Sprint(identities(guests), *events, p.left), fmt.Sprint(before)+" [] map[]")
			}
		}
	}
}

func TestTheLastPlayerTakesOverOnlyIfTheGameAllows(t *testing.T) {
	for _, alone := range []bool{false, true} {
		p := newParty(t, 1)
		host, guests, _ := p.hostWithGuests(1, session.Options{TakeOverAlone: alone})
		host.Crash()
		p.await("an outcome", func() bool { return guests[0].IsHost() || guests[0].Err() != nil })
		expect(t, "it took over", guests[0].IsHost(), alone)
		if !alone {
			expectError(t, "the end", guests[0].Err(), session.MigrationFailed)
		}
	}
}

func TestNobodyIsSentTheStateWithoutConsentOnBothSides(t *testing.T) {
	for _, hostAllows := range []bool{false, true} {
		p := newParty(t, 1)
		host := p.host(session.Options{Migration: hostAllows})
		guest := p.join(host, session.Options{Migration: !hostAllows})
		p.Advance(5 * time.Second)
		expect(t, "successors", len(guest.Roster().Successors), 0)
		host.Leave()
		p.Advance(time.Second)
		expectError(t, "the end", guest.Err(), session.HostLeft)
	}
}

func TestAnOutageOfTwoGuestsDoesNotSplitTheSession(t *testing.T) {
	for size := 2; size <= 3; size++ {
		for outage := range uint64(18) {
			p := newParty(t, outage)
			host, guests, _ := p.hostWithGuests(size, session.Options{})
			guests[0].setLinkCut(true)
			guests[1].setLinkCut(true)
			p.Advance(time.Duration(5+outage) * time.Second)
			guests[0].setLinkCut(false)
			guests[1].setLinkCut(false)
			what := fmt.Sprintf("%d guests, after %d s", size, 5+outage)
			p.await(what, playingUnderFirst(append([]member{host}, guests...)...))
		}
	}
}

func TestAHandOverToACutOffGuestDoesNotSplitTheSession(t *testing.T) {
	for who := range 2 {
		p := newParty(t, 1)
		host, guests, _ := p.hostWithGuests(3, session.Options{})
		host.Leave()
		p.await("the goodbye", guests[who].IsMigrating)
		guests[who].setLinkCut(true)
		p.Advance(8 * time.Second)
		guests[who].setLinkCut(false)
		p.Advance(40 * time.Second)
		expect(t, "hosts, and whether it is back", fmt.Sprint(countHosts(guests...), guests[who].Playing()), "1 true")
	}
}

func TestANewHostMayGoAtOnce(t *testing.T) {
	for _, depart := range []func(member){member.Leave, member.Crash} {
		p := newParty(t, 1)
		host, guests, _ := p.hostWithGuests(4, session.Options{})
		host.Leave()
		p.await("a new host", playingUnderFirst(guests...))
		depart(guests[0])
		p.await("a third", playingUnderFirst(guests[1:]...))
		p.Advance(time.Second)
		expect(t, "players", len(guests[2].Roster().Members), 3)
	}
}

func TestGuestsWhoCannotFollowDoNotStopTheLastPlayerTakingOver(t *testing.T) {
	for name, before := range map[string]func(p *party, host member){
		"one who has only just joined": func(p *party, host member) {
			p.join(host, session.Options{})
			host.Crash()
		},
		"one who quits": func(p *party, host member) {
			quitter := p.join(host, session.Options{})
			p.Advance(3 * time.Second)
			host.Crash()
			quitter.Leave()
		},
	} {
		p := newParty(t, 1)
		host, guests, _ := p.hostWithGuests(1, session.Options{TakeOverAlone: true})
		before(p, host)
		p.await(name, guests[0].IsHost)
	}
}

func TestASceneThatIsLoadingStillWaitsUnderANewHost(t *testing.T) {
	for _, depart := range []func(member){member.Leave, member.Crash} {
		p := newParty(t, 1)
		host, guests, _ := p.hostWithGuests(2, session.Options{})
		slow := p.join(host, session.Options{OnScene: func(string) {}})
		must(t, host.ChangeScene("docks"))
		p.Advance(3 * time.Second)
		steps := host.steps()
		depart(host)
		p.await("a new host", playingUnderFirst(guests[0], guests[1], slow))
		p.Advance(10 * time.Second)
		expect(t, "steps", guests[0].steps(), steps)
		slow.SceneLoaded("docks")
		p.await("play", func() bool { return guests[0].steps() > steps })
	}
}

// The successor misses the old host's last scene change, and then changes the scene itself. The other guest must treat
// that as a second change.
func TestANewHostsSceneChangeIsNotConfusedWithOneThatItMissed(t *testing.T) {
	p := newParty(t, 1)
	var scenes []string
	host := p.host(session.Options{Migration: true})
	var successor, other member
	successor = p.join(host, session.Options{
		Migration:    true,
		OnBecameHost: func(*world.World) { must(t, successor.ChangeScene("lobby")) },
	})
	other = p.join(host, session.Options{OnScene: func(name string) {
		scenes = append(scenes, name)
		other.SceneLoaded(name)
	}})
	p.Advance(3 * time.Second)
	successor.setLinkCut(true)
	must(t, host.ChangeScene("docks"))
	p.Advance(time.Second)
	host.Crash()
	successor.setLinkCut(false)
	p.await("play", func() bool { return playingUnderFirst(successor, other)() && !successor.Roster().Loading })
	expect(t, "the scenes", fmt.Sprint(scenes), "[docks lobby]")
}

func TestASessionWithAPasswordNeverBecomesOpen(t *testing.T) {
	p := newParty(t, 1)
	host := p.host(session.Options{Migration: true, Auth: session.Password("x")})
	successor := p.join(host, session.Options{Migration: true, Credential: "x"})
	host.Leave()
	p.await("a new host", successor.IsHost)
	expectError(t, "a stranger", p.joinError(successor, session.Options{}), session.Draining)
}
