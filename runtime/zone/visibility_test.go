package zone_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// margin is how far beyond sight an entity that is in view must go to leave the view.
const margin = sight / 10

// path returns where an entity is at a time.
type path func(seconds float64) (x, y float64)

// wander returns a path that stays within 14 of (x, y) on each axis, and is never much faster than a runner.
func wander(random *rand.Rand, x, y float64) path {
	axis := func(middle float64) func(float64) float64 {
		reach := 4 + 10*random.Float64()
		phase := 2 * math.Pi * random.Float64()
		rate := (0.3 + 0.5*random.Float64()) * speed / reach
		return func(seconds float64) float64 { return middle + reach*math.Sin(phase+rate*seconds) }
	}
	alongX := axis(x)
	alongY := axis(y)
	return func(seconds float64) (x, y float64) { return alongX(seconds), alongY(seconds) }
}

// beside returns a path that circles the leader's path at a distance.
func beside(random *rand.Rand, leader path, distance float64) path {
	angle := 2 * math.Pi * random.Float64()
	turn := 0.3 * random.Float64()
	return func(seconds float64) (x, y float64) {
		x, y = leader(seconds)
		return x + distance*math.Cos(angle+turn*seconds), y + distance*math.Sin(angle+turn*seconds)
	}
}

// crossroads is a world of four zones that meet at (width, width). Its entities follow paths. The Zoom field of a
// Pose serves as the second axis.
type crossroads struct {
	*simulation
	random *rand.Rand
	// paths has the path of each entity.
	paths map[world.ID]path
}

func newCrossroads(t *testing.T, seed uint64) *crossroads {
	c := &crossroads{
		simulation: newSimulation(t, seed, 0),
		random:     rand.New(rand.NewPCG(seed, 2)),
		paths:      map[world.ID]path{},
	}
	for i := range 4 {
		x := float32(i % 2 * width)
		y := float32(i / 2 * width)
		c.zones = append(c.zones, zone.Zone{
			Name: fmt.Sprint("z", i),
			MinX: x,
			MaxX: x + width,
			MinY: y,
			MaxY: y + width,
		})
	}
	c.nats.Delay = time.Duration(c.random.IntN(20)) * ms
	c.configure = func(_ *node, config *zone.Config) {
		config.Game.OnJoin = nil
		position := PoseChannel.Position(func(p *Pose) (x, y float32) { return p.X, p.Zoom })
		config.Game.Interest = server.Interest{Radius: sight, Positions: []world.Position{position}}
		config.Game.Step = func(w *world.World) {
			for e := range PoseChannel.All(w) {
				c.move(w, e)
			}
		}
	}
	c.start(0)
	return c
}

func (c *crossroads) move(w *world.World, e world.Entity) {
	x, y := c.paths[e.ID()](float64(w.Tick()) * float64(w.Delta()))
	*PoseChannel.Get(e) = Pose{X: float32(x), Zoom: float32(y)}
}

func (c *crossroads) add(owner world.Peer, along path) world.Entity {
	e, err := c.serverOf("z0").world().Spawn(owner, PoseChannel.With(Pose{}))
	c.check(err)
	c.paths[e.ID()] = along
	c.move(c.serverOf("z0").world(), e)
	return e
}

func laggingLink(random *rand.Rand) nettest.Link {
	return nettest.Link{
		Delay:  time.Duration(random.IntN(250)) * ms,
		Jitter: time.Duration(random.IntN(40)) * ms,
		Loss:   0.15 * random.Float64(),
	}
}

// joinLagging joins a player who has a separate lagging link to each server. It also returns the machines of those
// links, in a list that grows as the player dials.
func (c *crossroads) joinLagging() (*player, *[]*nettest.Machine) {
	joining, err := client.New(Protocol, client.Config{OnError: c.report})
	c.check(err)
	p := &player{Client: joining, machine: c.machine(nettest.Link{})}
	links := &[]*nettest.Machine{}
	p.Connect(zone.Dialer(c.lobby.Address(), func(address string) transport.Dialer {
		m := c.machine(laggingLink(c.random))
		*links = append(*links, m)
		return m.Dial(address)
	}))
	p.machine.Run(func(now time.Time) {
		p.Update(now)
		if p.frame != nil {
			p.frame()
		}
	})
	c.await("a player to join", 20*time.Second, func() bool { return p.State() == client.Connected })
	return p, links
}

var crossings = flag.Uint64("crossings", 6, "how many seeds TestRandomHandOffsUnderLagBlinkNothing plays")

func TestRandomHandOffsUnderLagBlinkNothing(t *testing.T) {
	eachSeed(t, *crossings, func(t *testing.T, seed uint64) {
		crossUnderLag(t, seed)
		steerUnderLag(t, seed)
	})
}

// crossUnderLag surrounds each viewpoint with entities that a single server would show all the time, and checks
// that none of the entities ever leaves the player's view.
func crossUnderLag(t *testing.T, seed uint64) {
	c := newCrossroads(t, seed)
	owner, ownersLinks := c.joinLagging()
	spectator, spectatorsLinks := c.joinLagging()
	squad := func(leads world.Peer, x, y float64) (leader world.Entity, ids []world.ID) {
		along := wander(c.random, x, y)
		leader = c.add(leads, along)
		ids = append(ids, leader.ID())
		for _, distance := range []float64{3, 10, sight - 2, sight - 0.1} {
			ids = append(ids, c.add(world.Server, beside(c.random, along, distance)).ID())
		}
		return leader, ids
	}
	hero, nearHero := squad(owner.World().Local(), width, width)
	_, nearScout := squad(owner.World().Local(), width, 40)
	_, nearGuard := squad(owner.World().Local(), 160, width)
	c.check(c.serverOf("z0").world().Focus(spectator.World().Local(), hero))
	shown := map[*player][]world.ID{owner: slices.Concat(nearScout, nearGuard, nearHero), spectator: nearHero}
	c.Advance(15 * time.Second)
	for p, ids := range shown {
		p.frame = keepsInView(t, p, ids...)
	}
	c.arrivals = nil
	for range 12 {
		links := *ownersLinks
		if c.random.IntN(2) == 1 {
			links = *spectatorsLinks
		}
		stalled := links[c.random.IntN(len(links))]
		stalled.Link.CutDown = true
		c.Advance(time.Duration(c.random.IntN(1500)) * ms)
		stalled.Link.CutDown = false
		c.Advance(time.Second)
	}
	if len(c.arrivals) < 20 {
		t.Errorf("there were only %d hand-offs", len(c.arrivals))
	}

	// A client keeps an entity in view during a hand-off, but must drop the entity once it is really out of sight.
	owner.frame = nil
	spectator.frame = nil
	for _, id := range nearHero[1:] {
		c.paths[id] = func(float64) (x, y float64) { return 20, 180 }
	}
	c.Advance(8 * time.Second)
	for _, id := range nearHero[1:] {
		expect(t, "far away, and in view", owner.sees(id) || spectator.sees(id), false)
	}
	c.expectNoReports()
}

// steerUnderLag makes two predicting players run back and forth over a border. Each player must keep seeing both
// runners, two statues, and two bags that have no position.
func steerUnderLag(t *testing.T, seed uint64) {
	sim := newSimulation(t, seed, 2)
	random := rand.New(rand.NewPCG(seed, 4))
	sim.nats.Delay = time.Duration(random.IntN(30)) * ms
	sim.secondZoneLink = new(laggingLink(random))
	sim.configure = func(_ *node, c *zone.Config) {
		// The runners are clamped, so that they stay within sight of each other even if commands are lost.
		c.Game.Step = func(w *world.World) {
			step(w)
			for _, runner := range RunnerChannel.Simulated(w) {
				runner.X = min(max(runner.X, 91), 109)
			}
		}
	}
	sim.start(0)
	ids := []world.ID{sim.spawn(92, 0).ID(), sim.spawn(108, 0).ID()}
	var players []*player
	for range 2 {
		p := sim.connect(laggingLink(random), client.Config{})
		sim.await("a player to join", 20*time.Second, func() bool { return p.avatar().Alive() })
		bag, err := sim.serverOf("z0").world().Spawn(p.World().Local(), PoseChannel.With(Pose{}))
		sim.check(err)
		players = append(players, p)
		ids = append(ids, p.avatar().ID(), bag.ID())
	}
	sim.Advance(10 * time.Second)
	for _, p := range players {
		p.frame = keepsInView(t, p, ids...)
	}
	for range 30 {
		for _, p := range players {
			p.stick = float32(random.IntN(2)*2 - 1)
		}
		sim.Advance(time.Duration(200+random.IntN(1200)) * ms)
	}
	if len(sim.arrivals) < 10 {
		t.Errorf("there were only %d hand-offs", len(sim.arrivals))
	}
	sim.expectNoReports()
}

func TestAnEntityInTheMarginIsHandedOffOnlyToThoseWhoSawIt(t *testing.T) {
	sim, p := atBorder(t, 80, nettest.Link{Delay: 30 * ms})
	seen := sim.spawn(99, 0)
	unseen := sim.spawn(100+margin/4.0, 0)
	sim.Advance(time.Second)
	p.frame = keepsInView(t, p, seen.ID())
	sim.moveRunner(seen.ID(), 101.5)
	sim.Advance(2 * time.Second)
	expect(t, "holders", sim.holders(seen.ID()), []string{"z1"})

	// With the player further off, the unseen entity can cross the border and still be only in the margin.
	p.frame = nil
	sim.moveRunner(p.avatar().ID(), 77.5)
	p.frame = func() { expect(t, "it has come into view", p.sees(unseen.ID()), false) }
	sim.moveRunner(unseen.ID(), 98.5)
	expect(t, "holders", sim.holders(unseen.ID()), []string{"z0"})
}

func TestAHandOffThatNATSHoldsUpBlinksNothing(t *testing.T) {
	for name, owned := range map[string]bool{"another's": false, "their own": true} {
		t.Run(name, func(t *testing.T) {
			sim, p := atBorder(t, 90, nettest.Link{Delay: 30 * ms})
			sim.nats.Delay = 10 * ms
			e := sim.spawn(95, 0)
			statue := sim.spawn(105, 0)
			west := sim.serverOf("z0")
			if owned {
				sim.check(e.SetOwner(p.World().Local()))
			}
			sim.Advance(time.Second)
			p.frame = keepsInView(t, p, e.ID(), statue.ID())
			RunnerChannel.Get(e).X = 103
			sim.await("a release", time.Second, func() bool { return west.Stats().Departed > 0 })
			sim.serverOf("z1").conn.Cut = true
			sim.Advance(3 * time.Second)
			expect(t, "holders meanwhile", sim.holders(e.ID()), nil)
			sim.serverOf("z1").conn.Cut = false
			sim.awaitIn("z1", e.ID())
			sim.Advance(2 * time.Second)
		})
	}
}

func TestAPartyThatIsTeleportedTogetherStaysInView(t *testing.T) {
	sim := newSimulation(t, 1, 5).start(0)
	p := sim.join(nettest.Link{Delay: 120 * ms}, client.Config{})
	friend := sim.spawn(55, 0)
	sim.Advance(time.Second)
	p.frame = keepsInView(t, p, friend.ID(), p.avatar().ID())
	for _, e := range []world.Entity{friend, sim.awaitIn("z0", p.avatar().ID())} {
		RunnerChannel.Get(e).X += 400
		e.Teleport()
	}
	sim.awaitIn("z4", p.avatar().ID())
	sim.Advance(4 * time.Second)
}

func TestAnArmyAtABorderHidesNothingThatItsScoutSees(t *testing.T) {
	c := newCrossroads(t, 1)
	p, _ := c.joinLagging()
	fixedAt := func(x, y float64) path { return func(float64) (float64, float64) { return x, y } }
	for i := range 40 {
		c.add(p.World().Local(), fixedAt(99, float64(i)/4))
	}
	scout := c.add(p.World().Local(), fixedAt(103, 60))
	statue := c.add(world.Server, fixedAt(108, 60))
	c.Advance(10 * time.Second)
	p.frame = keepsInView(t, p, statue.ID())
	c.paths[scout.ID()] = fixedAt(95, 60)
	c.awaitIn("z0", scout.ID())
	c.Advance(8 * time.Second)
}

func TestAPlayerWithNothingLeftSeesOverTheBorderFromWhereTheyWere(t *testing.T) {
	sim, p := atBorder(t, 95, nettest.Link{})
	statue := sim.spawn(105, 0)
	sim.Advance(time.Second)
	p.frame = keepsInView(t, p, statue.ID())
	sim.check(sim.awaitIn("z0", p.avatar().ID()).Despawn())
	sim.Advance(10 * time.Second)
}

func TestALateMessageFromTheOldServerBringsBackNothing(t *testing.T) {
	sim := newSimulation(t, 1, 2).start(0)
	sim.secondZoneLink = &nettest.Link{}
	p := sim.join(nettest.Link{}, client.Config{})
	sim.walk(p, 95)
	sim.Advance(time.Second)
	p.machine.Link.CutDown = true // This cuts only the link to z0, because z1 is reached through secondZoneLink.
	e := sim.spawn(99, 5)
	sim.await("it to come into view", time.Second, func() bool { return p.sees(e.ID()) })
	sim.check(sim.awaitIn("z1", e.ID()).Despawn())
	sim.await("it to go", time.Second, func() bool { return !p.sees(e.ID()) })
	p.machine.Link.CutDown = false
	if sim.Until(3*time.Second, func() bool { return p.sees(e.ID()) }) == nil {
		t.Error("it is back")
	}
}
