package session_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
)

// saveAndCrash saves the host's world and crashes the host. The party's next host restores the saved world.
func (p *party) saveAndCrash(host member) {
	saved, err := host.Server().Save()
	must(p.t, err)
	host.Crash()
	p.editServerConfig(func(c *server.Config) { c.Restore = saved })
}

func TestASavedMatchResumes(t *testing.T) {
	profiles := []session.Profile{session.FreeHost(), session.CommunityDedicated()}
	for _, from := range profiles {
		for _, to := range profiles {
			t.Run(from.ID+" to "+to.ID, func(t *testing.T) {
				p := newParty(t, 1)
				first := p.host(session.Options{Profile: from, Name: "old"})
				p.join(first, session.Options{})
				must(t, first.ChangeScene("docks"))
				p.Advance(5 * time.Second)
				was := first.Roster()
				steps := first.steps()
				identity := first.identity()
				p.saveAndCrash(first)

				second := p.host(session.Options{Profile: to, Name: "new", Slots: 4})
				expect(t, "steps", second.steps(), steps)
				if from == to {
					expect(t, "the host's player", second.identity(), identity)
				}
				newcomer := p.join(second, session.Options{})
				r := newcomer.Roster()
				expect(t, "the roster",
					fmt.Sprintln(r.ID, r.Scene, r.Name, r.Slots, r.Host),
					fmt.Sprintln(was.ID, "docks new 4", second.peer()))
				p.Advance(61 * time.Second)
				lastPlayer := was.Members[len(was.Members)-1].Peer
				expectError(t, "a player who did not return", p.left[lastPlayer], session.RejoinExpired)
				r = newcomer.Roster()
				if r.Present() != len(r.Members) || second.steps() < steps+3600 {
					t.Errorf("%d steps on, with %+v", second.steps()-steps, r)
				}
			})
		}
	}
}

func TestOnlyTheirSecretsBringPlayersBackToASavedMatch(t *testing.T) {
	p := newParty(t, 1)
	first, guests, _ := p.hostWithGuests(2, session.Options{})
	before := identities(guests)
	first.Leave()
	p.awaitNewHost(guests...) // This shows that the players' rejoin keys also survive a migration before the save.
	p.saveAndCrash(guests[0])
	guests[1].Crash()
	second := p.host(session.Options{Auth: session.Password("x")})
	expectError(t, "a guess", p.joinError(second, session.Options{Secret: first.Secret()}), session.RejoinExpired)
	back := p.join(second, session.Options{Secret: guests[1].Secret()})
	expect(t, "the players", fmt.Sprint(identities([]member{second, back})), fmt.Sprint(before))
}

func TestThePlayersOfASaveWithNoKeysHoldNoSlots(t *testing.T) {
	p := newParty(t, 1)
	first := p.host(session.Options{Slots: 2})
	peer := p.join(first, session.Options{}).peer()
	p.saveAndCrash(first)
	p.editServerConfig(func(c *server.Config) { c.Restore = hooks.SaveInOldestFormat(c.Restore) })
	p.join(p.host(session.Options{Slots: 2}), session.Options{})
	expectError(t, "the game was told", p.left[peer], session.RejoinExpired)
}

func TestASuccessorIgnoresTheGamesRestore(t *testing.T) {
	p := newParty(t, 1)
	p.saveAndCrash(p.host(session.Options{}))
	host, guests, _ := p.hostWithGuests(2, session.Options{})
	stepsBefore := host.steps()
	host.Crash()
	_, resumed := p.awaitNewHost(guests...)
	if stepsBefore-resumed > maxStepsBack {
		t.Errorf("the game went back by %d steps", stepsBefore-resumed)
	}
}
