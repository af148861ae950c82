package session_test

import (
	"bytes"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// guardSecrets checks m's world on every frame, and fails the test if m is a guest and has the Secret field of an
// entity that m does not own.
func (p *party) guardSecrets(m member) member {
	m.Run(func(time.Time) {
		for e, score := range ScoreChannel.All(m.World()) {
			if !m.IsHost() && e.Owner() != m.peer() && score.Secret != 0 {
				p.t.Fatalf("peer %d has secret %d, of peer %d", m.peer(), score.Secret, e.Owner())
			}
		}
	})
	return m
}

func TestSecretsStayWithTheirOwnersThroughRejoinsAndMigrations(t *testing.T) {
	p := newParty(t, 1)
	host, guests, _ := p.hostWithGuests(3, session.Options{Slots: 4})
	for _, guest := range guests {
		p.guardSecrets(guest)
	}
	chest, err := host.World().Spawn(guests[1].peer(), ScoreChannel.With(Score{Secret: 1}))
	must(t, err)
	chestAt := func(m member) uint64 {
		e, _ := m.World().Find(chest.ID())
		return ScoreChannel.Get(e).Secret
	}
	p.Advance(time.Second)
	expect(t, "the secret at its first owner", chestAt(guests[1]), 1)

	guests[1].setLinkCut(true)
	p.Advance(6 * time.Second)
	must(t, chest.SetOwner(guests[2].peer()))
	ScoreChannel.Get(chest).Secret = 2
	guests[1].setLinkCut(false)
	p.await("the return", guests[1].Playing)
	expect(t, "the secret at an owner who lost the chest while away", chestAt(guests[1]), 0)

	must(t, chest.SetOwner(world.Server))
	must(t, host.Kick(guests[2].peer(), ""))
	p.Advance(time.Second)
	newcomer := p.guardSecrets(p.join(host, session.Options{}))
	expect(t, "a new player in the same slot", chestAt(newcomer), 0)

	p.Advance(2 * time.Second)
	host.Crash()
	successor, _ := p.awaitNewHost(guests[0], guests[1], newcomer)
	p.Advance(time.Second)
	expect(t, "the secret at the new host", chestAt(successor), 2)
}

func TestNoSecretOrCredentialIsSentToAGuest(t *testing.T) {
	p := newParty(t, 1)
	var toGuests, toHosts []byte
	p.Intercept(func(packet *nettest.Packet) bool {
		if packet.ToServer {
			toHosts = append(toHosts, packet.Data...)
		} else {
			toGuests = append(toGuests, packet.Data...)
		}
		return true
	})
	options := session.Options{Auth: session.Password("open sesame"), Credential: "open sesame"}
	host, guests, _ := p.hostWithGuests(2, options)
	if !bytes.Contains(toHosts, []byte("open sesame")) {
		t.Fatal("this test cannot see into packets")
	}
	toHosts = nil
	host.Crash()
	p.awaitNewHost(guests...)
	for _, secret := range []string{"open sesame", host.Secret(), guests[0].Secret(), guests[1].Secret()} {
		expect(t, "sent to a guest", bytes.Contains(toGuests, []byte(secret)), false)
	}
	expect(t, "the password was sent to a successor", bytes.Contains(toHosts, []byte("open sesame")), false)
}
