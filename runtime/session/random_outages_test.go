package session_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/session"
)

var storms = flag.Uint64("storms", 20, "how many seeds of outages to run")

// The host crashes while fewer than half of the guests are cut off. Those guests return at random times, each with the
// migration state that it last received.
func TestACrashAmidOutagesEndsInOneGameThatIsRecent(t *testing.T) {
	for seed := range *storms {
		p := newParty(t, seed)
		random := rand.New(rand.NewPCG(seed, 10))
		p.link.Delay = time.Duration(random.IntN(120)) * time.Millisecond
		p.link.Loss = 0.1 * random.Float64()
		host, guests, _ := p.hostWithGuests(3+random.IntN(4), session.Options{RejoinWindow: 2 * time.Minute})
		before := identities(guests)
		unlucky := random.Perm(len(guests))[:(len(guests)-1)/2]
		for _, i := range unlucky {
			guests[i].setLinkCut(true)
			p.Advance(time.Duration(random.IntN(12_000)) * time.Millisecond)
		}
		stepsBefore := host.steps()
		host.Crash()
		for _, i := range unlucky {
			// The outage ends at a random time, or earlier if a new host appears, so a timeout is no failure.
			outage := time.Duration(random.IntN(10_000)) * time.Millisecond
			_ = p.Until(outage, func() bool { return countHosts(guests...) > 0 })
			guests[i].setLinkCut(false)
		}
		_, resumed := p.awaitNewHost(guests...)
		p.Advance(5 * time.Second)
		if stepsBefore-resumed > 120 || countHosts(guests...) != 1 || !slices.Equal(identities(guests), before) {
			t.Fatalf("seed %d: %d steps back, with %d hosts; the players were %v, and are %v",
				seed, stepsBefore-resumed, countHosts(guests...), before, identities(guests))
		}
	}
}

// Guests lose their links at random, for less time than the rejoin window. In half of the runs, the host then crashes.
func TestAStormOfOutagesEndsInOneGame(t *testing.T) {
	for seed := range *storms {
		p := newParty(t, seed)
		random := rand.New(rand.NewPCG(seed, 9))
		p.link.Delay = time.Duration(random.IntN(120)) * time.Millisecond
		p.link.Loss = 0.15 * random.Float64()
		host, guests, _ := p.hostWithGuests(2+random.IntN(4), session.Options{RejoinWindow: 2 * time.Minute})
		before := identities(guests)
		hostCrashes := random.IntN(2) == 0
		for range 6 {
			guests[random.IntN(len(guests))].setLinkCut(random.IntN(2) == 0)
			p.Advance(time.Duration(random.IntN(6000)) * time.Millisecond)
		}
		for _, guest := range guests {
			guest.setLinkCut(false)
		}
		p.await("the calm", playingUnderFirst(append([]member{host}, guests...)...))
		if hostCrashes {
			p.Advance(3 * time.Second)
			host.Crash()
			p.Advance(time.Duration(random.IntN(9000)) * time.Millisecond)
			unlucky := guests[random.IntN(len(guests))]
			unlucky.setLinkCut(true)
			p.Advance(1200 * time.Millisecond)
			if unlucky.IsHost() {
				// A host that is cut off plays on alone, even if it has only just taken over.
				continue
			}
			p.Advance(time.Duration(random.IntN(12_000)) * time.Millisecond)
			unlucky.setLinkCut(false)
			p.Advance(time.Minute)
			if countHosts(guests...) != 1 {
				t.Fatalf("seed %d: %d hosts", seed, countHosts(guests...))
			}
		}
		allPlaying := !slices.ContainsFunc(guests, func(m member) bool { return !m.Playing() })
		if !allPlaying || !slices.Equal(identities(guests), before) {
			t.Fatalf("seed %d: the players were %v, and are %v", seed, before, identities(guests))
		}
	}
}
