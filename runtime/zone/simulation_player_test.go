package zone_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// player is a client that steers one runner.
type player struct {
	*client.Client
	machine *nettest.Machine
	// stick is the player's input, from -1 for full speed west to 1 for full speed east.
	stick float32
	// frame, if set, runs after each update of the client.
	frame func()
}

// connect starts a client, and does not wait for the client to join.
func (sim *simulation) connect(link nettest.Link, config client.Config) *player {
	sim.t.Helper()
	p := &player{machine: sim.machine(link)}
	config.OnError = sim.report
	if config.Step == nil {
		config.Step = step
	}
	config.Input = func(w *world.World) {
		for e := range PadCommand.Each(w) {
			sim.check(PadCommand.Set(e, Pad{Tick: uint32(w.Tick()), X: p.stick}))
		}
	}
	var err error
	p.Client, err = client.New(Protocol, config)
	sim.check(err)
	p.Connect(zone.Dialer(sim.lobby.Address(), func(address string) transport.Dialer {
		if sim.secondZoneLink != nil && address == sim.lobby.Status().Zones[1].Address {
			return sim.machine(*sim.secondZoneLink).Dial(address)
		}
		return p.machine.Dial(address)
	}))
	p.machine.Run(func(now time.Time) {
		p.Update(now)
		if p.frame != nil {
			p.frame()
		}
	})
	return p
}

// join starts a client, and waits until the client has a runner and its clock has settled.
func (sim *simulation) join(link nettest.Link, config client.Config) *player {
	sim.t.Helper()
	p := sim.connect(link, config)
	sim.await("a player to join", 5*time.Second, func() bool { return p.avatar().Predicted() })
	sim.Advance(time.Second)
	return p
}

// avatar returns the runner that the player steers, or the zero Entity.
func (p *player) avatar() world.Entity {
	for e := range PadCommand.Each(p.World()) {
		return e
	}
	return world.Entity{}
}

func (p *player) x() float32 { return RunnerChannel.Get(p.avatar()).X }

// walk steers a player's runner to a position, and then lets go of the stick.
func (sim *simulation) walk(p *player, to float32) {
	sim.t.Helper()
	p.stick = 1
	if to < p.x() {
		p.stick = -1
	}
	sim.await(fmt.Sprint("a walk to ", to), time.Minute, func() bool {
		if !p.avatar().Alive() {
			sim.t.Fatalf("the player has lost their runner: %v, %v", p.State(), p.Err())
		}
		return (to-p.x())*p.stick <= 0
	})
	p.stick = 0
}

// connections returns the zones that a player is connected to.
func (sim *simulation) connections(p *player) (names []string) {
	isPlayer := func(stats server.PeerStats) bool { return stats.Peer == p.World().Local() }
	for _, z := range sim.zones {
		if n := sim.serverOf(z.Name); n != nil && slices.ContainsFunc(n.Game().Stats().Peers, isPlayer) {
			names = append(names, z.Name)
		}
	}
	return names
}

func (p *player) sees(id world.ID) bool {
	_, ok := p.World().Find(id)
	return ok
}

// atBorder returns a world of two zones, and a player who stands still at x.
func atBorder(t *testing.T, x float32, link nettest.Link) (*simulation, *player) {
	sim := newSimulation(t, 1, 2).start(0)
	p := sim.join(link, client.Config{})
	sim.walk(p, x)
	sim.Advance(time.Second)
	sim.moveRunner(p.avatar().ID(), x)
	return sim, p
}

// refusalOf waits until a client has ended, and returns why it ended.
func (sim *simulation) refusalOf(p *player) error {
	sim.t.Helper()
	sim.await("a refusal", 5*time.Second, func() bool { return p.Err() != nil })
	return p.Err()
}

// connectWith starts a client that uses the given dialer and token, with no gameplay code.
func (sim *simulation) connectWith(to func(*nettest.Machine) transport.Dialer, token string) *player {
	p := &player{machine: sim.machine(nettest.Link{})}
	var err error
	p.Client, err = client.New(Protocol, client.Config{Token: token})
	sim.check(err)
	p.Connect(to(p.machine))
	p.machine.Run(p.Update)
	return p
}

// dialDirectly returns a way to dial an address directly, without zone.Dialer.
func dialDirectly(address string) func(*nettest.Machine) transport.Dialer {
	return func(m *nettest.Machine) transport.Dialer { return m.Dial(address) }
}

// askLobby sends the lobby a request as a connection's token, and returns the refusal with which the lobby answers.
func (sim *simulation) askLobby(request string) error {
	sim.t.Helper()
	return sim.refusalOf(sim.connectWith(dialDirectly(sim.lobby.Address()), request))
}

// ticket asks the lobby to admit a new player, and returns the ticket from the lobby's redirect.
func (sim *simulation) ticket() string {
	refusal, _ := errors.AsType[*protocol.Refusal](sim.askLobby("join "))
	// The reason is the zone, the epoch, the quoted address and the quoted ticket.
	return strings.Trim(strings.Fields(refusal.Reason)[3], `"`)
}

// sendHello opens a connection that has no client behind it, and sends the hello message with a token.
func (sim *simulation) sendHello(address, token string) transport.Conn {
	conn := sim.machine(nettest.Link{}).Dial(address).Dial()
	var out message.Outbox
	hello := message.NewHello(message.NewestVersion, hooks.PackagesOf(Protocol), token)
	hello.Write(out.Begin())
	out.Flush(conn, 1<<20)
	return conn
}
