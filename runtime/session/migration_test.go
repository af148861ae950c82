package session_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testgame"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// succession returns a host and its guests, who all allow migration, and what their callbacks say.
func (p *party) succession(guests int, o session.Options) (host member, others []member, events *[]string) {
	events = new([]string)
	o.Migration = true
	o.OnBecameHost = func(w *world.World) { *events = append(*events, fmt.Sprint("became ", w.Local())) }
	o.OnHostChanged = func(address string) { *events = append(*events, "changed "+address) }
	host = p.host(o)
	for range guests {
		others = append(others, p.join(host, o))
	}
	p.Advance(3 * time.Second)
	return host, others, events
}

func selves(members []member) (all []string) {
	for _, m := range members {
		all = append(all, m.self())
	}
	return all
}

// regrouped reports whether all are playing under the first.
func regrouped(members ...member) func() bool {
	return func() bool {
		return members[0].IsHost() && !slices.ContainsFunc(members, func(m member) bool { return !m.Playing() || m.Roster().Host != members[0].peer() })
	}
}

func TestPlayResumesWhenTheHostDies(t *testing.T) {
	for seed := range uint64(10) {
		p := newParty(t, seed)
		host, guests, events := p.succession(4, session.Options{})
		const exact = 1.2345678 // finer than its step
		hidden, err := host.World().Spawn(world.Server, BodyChannel.With(Body{Pos: Vec{X: exact}}), HandChannel.With(Hand{Cards: []uint8{7}}))
		must(t, err)
		p.Advance(2 * time.Second)
		were, steps := selves(guests), host.steps()
		host.Crash()
		p.await("the loss", guests[3].IsMigrating)
		if took := p.await("a new host", regrouped(guests...)); took > 4*time.Second {
			t.Errorf("seed %d: it took %v", seed, took)
		}
		p.Advance(time.Second)
		expect(t, "the players", fmt.Sprint(selves(guests)), fmt.Sprint(were))
		expect(t, "the callbacks", fmt.Sprint(*events), "[became 2 changed  changed machine2:1 changed machine2:1 changed machine2:1]")
		copied, _ := guests[0].World().Find(hidden.ID())
		expect(t, "exact and hidden state", fmt.Sprint(BodyChannel.Get(copied).Pos.X, HandChannel.Get(copied)), fmt.Sprint(float32(exact), &Hand{Cards: []uint8{7}}))
		expectError(t, "the old host", p.left[1], session.HostLeft)
		if gone := guests[1].steps() - steps; gone < -60 || gone > 150 || len(guests[1].Roster().Members) != 4 {
			t.Errorf("seed %d: %d steps on, with %+v", seed, gone, guests[1].Roster())
		}

		newcomer := p.join(guests[2], session.Options{})
		p.Advance(3 * time.Second)
		guests[0].Crash()
		p.await("a third host", regrouped(append(guests[1:], newcomer)...))
	}
}

func TestEachCandidateGetsSixSeconds(t *testing.T) {
	p := newParty(t, 1)
	host, guests, _ := p.succession(3, session.Options{})
	host.Crash()
	guests[0].Crash()
	p.await("the loss", guests[2].IsMigrating)
	if took := p.await("the second candidate", regrouped(guests[1:]...)); took < 8*time.Second || took > 10*time.Second {
		t.Errorf("it took %v", took)
	}
}

func TestAHostThatLeavesHandsOverAtOnceAndLosesNothing(t *testing.T) {
	p := newParty(t, 1)
	host, guests, _ := p.succession(1, session.Options{})
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		items := make([]int32, 1000) // so that the state takes several pieces
		for i := range items {
			items[i] = random.Int32()
		}
		_, err := host.World().Spawn(world.Server, BagChannel.With(Bag{Items: items}))
		must(t, err)
	}
	p.Advance(5 * time.Second)
	host.Leave()
	steps := host.steps()
	p.await("the hand-over", guests[0].IsHost)
	expectError(t, "the old host", host.Err(), session.HostLeft)
	if gone := guests[0].steps() - steps; gone < 0 || gone > 2 || len(slices.Collect(guests[0].World().Entities())) < 22 {
		t.Errorf("it resumed %d steps on", gone)
	}
}

func TestAGuestWhoLosesTheirOwnLinkSplitsNothing(t *testing.T) {
	for size := 1; size <= 4; size++ {
		for _, outage := range []time.Duration{5 * time.Second, 9 * time.Second, 14 * time.Second, 40 * time.Second} {
			for who := range size {
				p := newParty(t, 1)
				host, guests, events := p.succession(size, session.Options{})
				were := selves(guests)
				guests[who].cut(true)
				p.Advance(outage)
				guests[who].cut(false)
				p.await("the return", regrouped(append([]member{host}, guests...)...))
				expect(t, fmt.Sprintf("guest %d of %d, after %v", who, size, outage), fmt.Sprint(selves(guests), *events, p.left), fmt.Sprint(were)+" [] map[]")
			}
		}
	}
}

func TestTheLastPlayerTakesOverOnlyIfTheGameAllows(t *testing.T) {
	for _, alone := range []bool{false, true} {
		p := newParty(t, 1)
		host, guests, _ := p.succession(1, session.Options{TakeOverAlone: alone})
		host.Crash()
		p.await("an outcome", func() bool { return guests[0].IsHost() || guests[0].Err() != nil })
		if expect(t, "it took over", guests[0].IsHost(), alone); !alone {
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
