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

// Guests lose their links at random, for less than the window, and at some point the host may die.
func TestAStormOfOutagesEndsInOneGame(t *testing.T) {
	for seed := range *storms {
		p, random := newParty(t, seed), rand.New(rand.NewPCG(seed, 9))
		p.link.Delay, p.link.Loss = time.Duration(random.IntN(120))*time.Millisecond, 0.15*random.Float64()
		host, guests, _ := p.succession(2+random.IntN(4), session.Options{RejoinWindow: 2 * time.Minute})
		were, dies := selves(guests), random.IntN(2) == 0
		for range 6 {
			guests[random.IntN(len(guests))].cut(random.IntN(2) == 0)
			p.Advance(time.Duration(random.IntN(6000)) * time.Millisecond)
		}
		for _, guest := range guests {
			guest.cut(false)
		}
		if p.await("the calm", regrouped(append([]member{host}, guests...)...)); dies {
			p.Advance(3 * time.Second)
			host.Crash()
			p.Advance(time.Duration(random.IntN(9000)) * time.Millisecond)
			unlucky := guests[random.IntN(len(guests))]
			unlucky.cut(true)
			if p.Advance(1200 * time.Millisecond); unlucky.IsHost() {
				continue // a host that is cut off plays on alone, even one that has only just become it
			}
			p.Advance(time.Duration(random.IntN(12_000)) * time.Millisecond)
			unlucky.cut(false)
			p.Advance(time.Minute)
			if hosts(guests...) != 1 {
				t.Fatalf("seed %d: %d hosts", seed, hosts(guests...))
			}
		}
		if slices.ContainsFunc(guests, func(m member) bool { return !m.Playing() }) || !slices.Equal(selves(guests), were) {
			t.Fatalf("seed %d: the players were %v, and are %v", seed, were, selves(guests))
		}
	}
}
