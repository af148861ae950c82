package server_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	hello "github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestSilentConnectionsAreBounded(t *testing.T) {
	m := NewMatch(t, server.Config{})
	for range limits.MaxPendingHandshakes + 10 {
		m.Net.Dial(nettest.Link{})
	}
	m.Net.Advance(time.Second)
	Expect(t, "refused at once", m.Server.Stats().Refused, 10)
	m.Net.Advance(10 * time.Second)
	m.Join(nettest.Link{})
}

func TestAdmitAndMaxPeersDecideWhoJoins(t *testing.T) {
	m := NewMatch(t, server.Config{MaxPeers: 1, Admit: func(a server.Applicant) (string, error) {
		switch a.Token {
		case "friend":
			return "Ada", nil
		case "foe":
			return "", &protocol.Refusal{Code: "BANNED", Reason: "until Monday"}
		default:
			return "", errors.New("database password is hunter2")
		}
	}})
	refusal := func(token string) string {
		c := m.Dial(RoughLink(), client.Config{Token: token})
		m.Await(c, client.Disconnected)
		return c.Err().Error()
	}
	Expect(t, "a refusal", refusal("foe"), "BANNED: until Monday")
	Expect(t, "any other error", refusal("?"), "DENIED")
	Expect(t, "reported to the operator", len(m.TakeReports()), 1)
	m.Await(m.Dial(RoughLink(), client.Config{Token: "friend"}), client.Connected)
	Expect(t, "one too many", refusal("friend"), "SERVER_FULL: the server is full, with 1 players")
	Expect(t, "refused", m.Server.Stats().Refused, 3)
}

func TestTheHandshakeNamesThePackageThatDiffers(t *testing.T) {
	changed := world.NewProtocol(protocol.Package{Name: "testgame", Hashes: []uint64{1}})
	for want, p := range map[string]*world.Protocol{
		"package testgame differs":                  changed,
		"the client has package game and the":       world.Compose(Protocol, hello.Protocol),
		"the server has package testgame and the c": hello.Protocol,
	} {
		m := NewMatch(t, server.Config{})
		c, err := client.New(p, client.Config{})
		m.Must(err)
		m.Net.Join(c, nettest.Link{})
		m.Await(c, client.Disconnected)
		if !errors.Is(c.Err(), protocol.LayoutMismatch) || !strings.Contains(c.Err().Error(), want) {
			t.Errorf("got %v, want %q", c.Err(), want)
		}
	}
}

func TestProtocolsComposeInAnyOrder(t *testing.T) {
	composed := world.Compose(Protocol, hello.Protocol, Protocol)
	s, err := server.New(composed, server.Config{OnJoin: hello.Join, Step: hello.Step})
	if err != nil {
		t.Fatal(err)
	}
	c, _ := client.New(world.Compose(hello.Protocol, Protocol), client.Config{})
	network := nettest.ForTest(t, s, 1)
	network.Join(c, RoughLink())
	_, err = s.World().Spawn(world.Server, BodyChannel.With(Body{Yaw: 3}), hello.HeroChannel.With(hello.Hero{}))
	if err != nil {
		t.Fatal(err)
	}
	network.Advance(3 * time.Second)
	if err := network.Settle(); err != nil {
		t.Error(err)
	}
}

func TestAPlayerHasTheNameThatAdmitGaveUntilTheyHaveLeft(t *testing.T) {
	var heard []string
	m := NewMatch(t, server.Config{
		Admit: func(a server.Applicant) (string, error) { return "account " + a.Token, nil },
		OnJoin: func(w *world.World, peer world.Peer) error {
			heard = append(heard, w.NameOf(peer))
			return nil
		},
		OnLeave: func(w *world.World, peer world.Peer, _ error) { heard = append(heard, w.NameOf(peer)) },
	})
	_, err := m.Server.Local("host")
	m.Must(err)
	c := m.Dial(nettest.Link{}, client.Config{Token: "7"})
	m.Await(c, client.Connected)
	Expect(t, "on a client", c.World().NameOf(PeerOf(c)), "")
	m.Net.Drop(c)
	m.Net.Advance(time.Second)
	Expect(t, "the names", fmt.Sprintf("%q", heard), `["host" "account 7" "account 7"]`)
	Expect(t, "afterwards", m.World.NameOf(2), "")
}
