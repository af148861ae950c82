package server_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// countPokes handles Poke, and returns a counter of the calls that have run.
func countPokes(w *world.World) *int {
	ran := new(int)
	PokeRPC.Handle(w, func(world.Call, Poke) { *ran++ })
	return ran
}

func TestACallerAtItsRateLosesNothingToTheNetwork(t *testing.T) {
	cut := nettest.Link{Delay: 20 * time.Millisecond, CutUp: true, CutDown: true}
	for name, setFault := range map[string]func(*Match, *client.Client, bool){
		"an outage": func(m *Match, c *client.Client, on bool) {
			if on {
				m.Net.SetLink(c, cut)
			} else {
				m.Net.SetLink(c, nettest.Link{})
			}
		},
		"a hung frame": func(m *Match, c *client.Client, on bool) { m.Net.Pause(c, on) },
		"a stream that loss holds up": func(m *Match, c *client.Client, on bool) {
			m.Net.SetLink(c, nettest.Link{Loss: 0.1})
			m.Net.Intercept(func(p *nettest.Packet) bool { return !(on && p.Stream && p.ToServer) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, server.Config{})
			c := m.Join(nettest.Link{})
			ran := countPokes(m.World)
			for i := range 100 {
				setFault(m, c, i >= 20 && i < 60)
				m.Must(PokeRPC.Send(c.World(), Poke{Who: 1}))
				m.Net.Advance(time.Second / 5)
			}
			Expect(t, "calls run", *ran, 100)
		})
	}
}

func TestACallerAtItsRateLosesNothingToAStall(t *testing.T) {
	pair := NewClockPair(t)
	ran := countPokes(pair.Server.World())
	for i := range 100 {
		pair.ServerStalled = i >= 20 && i < 60
		ExpectError(t, "the call", PokeRPC.Send(pair.Client.World(), Poke{Who: 1}), nil)
		pair.Play(time.Second / 5)
	}
	Expect(t, "calls run", *ran, 100)
}

func TestACallerOverItsRateIsRefusedWhateverTheNetworkDoes(t *testing.T) {
	for name, test := range map[string]struct {
		link   nettest.Link
		outage time.Duration
	}{
		"a good link":  {link: SteadyLink()},
		"a rough link": {link: RoughLink()},
		"an outage":    {link: SteadyLink(), outage: 3 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			m := NewMatch(t, server.Config{})
			c := m.Join(test.link)
			ran := countPokes(m.World)
			// A client that stays in touch with the server must earn no extra calls from this idle time.
			m.Net.Advance(20 * time.Second)
			m.Net.SetLink(c, nettest.Link{CutUp: true, CutDown: true})
			for start := m.Net.Now(); m.Net.Now().Sub(start) < 10*time.Second; m.Net.Advance(SnapshotInterval) {
				if m.Net.Now().Sub(start) >= test.outage {
					m.Net.SetLink(c, test.link)
				}
				for range 10 {
					m.Must(PokeRPC.Send(c.World(), Poke{Who: 1}))
				}
			}
			m.Net.Advance(5 * time.Second)
			// The rate allows 50 calls in ten seconds. The first burst and calls that arrive late may add ten more.
			if *ran < 50 || *ran > 60 {
				t.Errorf("%d of 2,000 calls ran in 10 s, at a rate of 5", *ran)
			}
			ExpectError(t, "the reports", errors.Join(m.TakeReports()...), protocol.RateLimited)
		})
	}
}

func TestQuickFramesOnAGoodLinkEarnNoExtraCalls(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	ran := countPokes(m.World)
	m.Net.Advance(40 * time.Second)
	for range 100 {
		m.Must(PokeRPC.Send(c.World(), Poke{Who: 1}))
		c.Update(m.Net.Now())
	}
	m.Net.Advance(time.Second)
	Expect(t, "calls run", *ran, 5)
	m.TakeReports()
}

func TestTheNumberOfRefusalCodesThatAreCountedIsBounded(t *testing.T) {
	m := NewMatch(t, server.Config{Setup: func(w *world.World) error {
		AskRPC.Handle(w, func(_ world.Call, ask Ask) (Answer, error) {
			return Answer{}, protocol.Code(fmt.Sprint("MINE_", ask.N))
		})
		return nil
	}})
	c := m.Dial(nettest.Link{}, client.Config{})
	m.Await(c, client.Connected)
	for n := range int32(200) {
		AskRPC.Call(c.World(), Ask{N: n})
		m.Net.Advance(100 * time.Millisecond)
	}
	if counts := m.Server.Stats().Refusals; len(counts) != 129 || counts["OTHER"] != 72 {
		t.Errorf("%d codes, and %d others", len(counts), counts["OTHER"])
	}
}
