package session_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestWhatWasSentBeforeAnEndArrives(t *testing.T) {
	for name, end := range map[string]func(host, guest member){
		"End":   func(host, _ member) { must(t, host.End("over")) },
		"Kick":  func(host, guest member) { must(t, host.Kick(guest.peer(), "bye")) },
		"Close": func(host, _ member) { must(t, host.Close()) },
		"Leave": func(host, _ member) { host.Leave() },
	} {
		for _, migration := range []bool{false, true} {
			for _, inStep := range []bool{false, true} {
				p := newParty(t, 1)
				heard := ""
				// next, if set, runs once inside the server's next Step.
				var next func()
				p.editServerConfig(func(c *server.Config) {
					c.Step = func(*world.World) {
						if run := next; run != nil {
							next = nil
							run()
						}
					}
				})
				host := p.host(session.Options{Migration: migration})
				guest := p.join(host, session.Options{Migration: migration})
				TellRPC.Handle(guest.World(), func(_ world.Call, tell Tell) { heard += fmt.Sprint(tell.N) })
				p.Advance(2 * time.Second)
				sendAndEnd := func() {
					for n := range int32(3) {
						must(t, TellRPC.Send(host.World(), Tell{N: n, Text: strings.Repeat("x", 20_000)}, guest.peer()))
					}
					end(host, guest)
				}
				if inStep {
					next = sendAndEnd
				} else {
					sendAndEnd()
				}
				p.await("the end", func() bool { return guest.Err() != nil || guest.IsHost() })
				expect(t, fmt.Sprintf("%s, with migration %v, in Step %v", name, migration, inStep), heard, "012")
			}
		}
	}
}

func TestWhatAGuestSentBeforeLeavingArrives(t *testing.T) {
	p := newParty(t, 1)
	ready := false
	var host member
	p.editServerConfig(func(c *server.Config) {
		c.OnLeave = func(_ *world.World, peer world.Peer, _ error) {
			roster := host.Roster()
			ready = roster.Member(peer).Ready
		}
	})
	host = p.host(session.Options{})
	guest := p.join(host, session.Options{})
	must(t, guest.SetReady(true))
	guest.Leave()
	p.Advance(2 * time.Second)
	expect(t, "ready, as they left", ready, true)
}

func TestASessionMayBeEndedFromTheRelevanceCallback(t *testing.T) {
	p := newParty(t, 1)
	over := false
	var host member
	p.editServerConfig(func(c *server.Config) {
		c.Relevance = func(world.Peer, world.Entity) bool { return !over || host.End("over") != nil }
	})
	host = p.host(session.Options{})
	guest := p.join(host, session.Options{})
	over = true
	p.Advance(2 * time.Second)
	expectError(t, "the guest", guest.Err(), session.Ended)
}
