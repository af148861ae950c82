package quic

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
	"testing/synctest"
	"time"

	hello "github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
)

var leanSeeds = flag.Int("seeds", 20, "how many matches TestLeanSoak plays")

// keptDialer remembers the connection that it dialled.
type keptDialer struct {
	transport.Dialer
	conn transport.Conn
}

func (d *keptDialer) Dial() transport.Conn {
	d.conn = d.Dialer.Dial()
	return d.conn
}

// changeEveryHero changes one channel that is sent in datagrams on each tick, and one reliable channel now and then.
func changeEveryHero(w *world.World) {
	for e, hero := range hello.HeroChannel.All(w) {
		hero.Score++
		hello.BackpackChannel.Get(e).Items = []string{fmt.Sprint(hero.Score / 100)}
	}
}

func describeHeroes(w *world.World) (text string) {
	for e, hero := range hello.HeroChannel.All(w) {
		text += fmt.Sprint(hero.Score, hello.BackpackChannel.Get(e).Items)
	}
	return text
}

// disturb makes one random change to the network.
func (n *nat) disturb(random *rand.Rand) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cut = random.IntN(8) == 0
	switch random.IntN(4) {
	case 0:
		n.blockUp = !n.blockUp
	case 1:
		n.blockDown = !n.blockDown
	case 2:
		n.loss = 0.2 * random.Float64()
	case 3:
		n.public = &net.UDPAddr{IP: net.IP{127, 0, byte(1 + random.IntN(2)), 1}, Port: n.public.Port + 1}
	}
}

// The main soak runs on the simulator, which has no real transport. This one plays a match over QUIC and the lean path,
// with blocks, outages, loss, changes of address and paused game loops at random.
func TestLeanSoak(t *testing.T) {
	for seed := range uint64(*leanSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { soakLeanPath(t, seed) })
		})
	}
}

func soakLeanPath(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 2))
	n := newNAT(seed)
	l, d := simulatedOn(t, n, time.Duration(1+random.IntN(100))*time.Millisecond, Options{})
	frozen := false
	s, err := server.New(hello.Protocol, server.Config{
		OnJoin: hello.Join,
		Step: func(w *world.World) {
			if !frozen {
				changeEveryHero(w)
			}
		},
	})
	must(t, err)
	s.Listen(l)
	c, err := client.New(hello.Protocol, client.Config{SendRate: []int{0, 30, 10}[random.IntN(3)]})
	must(t, err)
	dialer := &keptDialer{Dialer: d}
	c.Connect(dialer)
	t.Cleanup(func() {
		must(t, c.Close())
		must(t, s.Close())
	})

	play := func(length time.Duration, clientPaused, serverPaused bool) {
		for stop := time.Now().Add(length); time.Now().Before(stop); time.Sleep(time.Second / 60) {
			if !serverPaused {
				s.Update(time.Now())
			}
			if !clientPaused {
				c.Update(time.Now())
			}
			must(t, c.Err())
		}
	}
	play(time.Second, false, false)
	for range 20 {
		n.disturb(random)
		play(time.Duration(random.IntN(1500))*time.Millisecond, random.IntN(8) == 0, random.IntN(8) == 0)
	}

	n.change(func() {
		n.cut = false
		n.blockUp = false
		n.blockDown = false
		n.loss = 0
	})
	// After three changes of address in quick succession, quic-go looks at no fourth address for five seconds. It may
	// then have to wait for the client's next keep-alive.
	play(11*time.Second, false, false)
	frozen = true
	play(time.Second, false, false)
	if got, want := describeHeroes(c.World()), describeHeroes(s.World()); got != want || want == "" {
		t.Errorf("the client has %q, and the server %q", got, want)
	}
	if traffic := transport.TrafficOf(dialer.conn); traffic.Path != "srtp" || traffic.Rejected+l.Rejected() > 0 {
		t.Errorf("the client has %+v, and the server rejected %d packets", traffic, l.Rejected())
	}
}
