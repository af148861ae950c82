package zone_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// stepReporter is a Broker that reports each step of a hand-off as the step passes between a server and NATS.
type stepReporter struct {
	zone.Broker
	// at receives the name of each step, such as "before sending ask".
	at func(step string)
}

func (t stepReporter) Append(log string, value []byte, after uint64, done func(uint64, error)) {
	entry, _ := record.Decode(record.EntryCodec, value)
	tell := func(when string) {
		for _, c := range entry.Changes {
			t.at(when + []string{"leaving", "stayed", "settled", "arrived", "joined", "left"}[c.Step])
		}
	}
	tell("before writing ")
	t.Broker.Append(log, value, after, func(revision uint64, err error) {
		tell("having written ")
		done(revision, err)
	})
	tell("while writing ")
}

func (t stepReporter) tell(when, subject string, data []byte) {
	if m, err := record.Decode(record.MessageCodec, data); err == nil && strings.HasPrefix(subject, "zone.") {
		t.at(when + []string{"ask", "ready", "withdraw", "deliver", "receipt", "look"}[m.Topic])
	}
}

func (t stepReporter) Publish(subject string, message []byte) {
	t.tell("before sending ", subject, message)
	t.Broker.Publish(subject, message)
	t.tell("having sent ", subject, message)
}

func (t stepReporter) Subscribe(subject string, receive func([]byte)) func() {
	return t.Broker.Subscribe(subject, func(message []byte) {
		t.tell("on hearing ", subject, message)
		receive(message)
	})
}

// handOffSteps returns the name of every moment of a hand-off that a stepReporter reports.
func handOffSteps() (all []string) {
	for _, step := range []string{"leaving", "ask", "ready", "deliver", "arrived", "receipt", "settled"} {
		whens := []string{"before sending ", "having sent ", "on hearing "}
		if step == "leaving" || step == "arrived" || step == "settled" {
			whens = []string{"before writing ", "while writing ", "having written "}
		}
		for _, when := range whens {
			all = append(all, when+step)
		}
	}
	return all
}

// fault harms a server. It returns how long the harm should last, and a function that ends the harm.
type fault func(n *node) (lasts time.Duration, undo func())

func stall(d time.Duration) fault {
	return func(n *node) (time.Duration, func()) {
		n.stalled = true
		return d, func() { n.stalled = false }
	}
}

func cut(d time.Duration) fault {
	return func(n *node) (time.Duration, func()) {
		n.conn.Cut = true
		return d, func() { n.conn.Cut = false }
	}
}

func faults() map[string]fault {
	return map[string]fault{
		"dies": func(n *node) (time.Duration, func()) {
			n.crash()
			return 0, func() {}
		},
		"stops": func(n *node) (time.Duration, func()) {
			n.Stop()
			return 0, func() {}
		},
		"stalls":                  stall(600 * ms),
		"stalls past its lease":   stall(3 * time.Second),
		"loses NATS":              cut(600 * ms),
		"loses NATS for too long": cut(3 * time.Second),
	}
}

func TestAHandOffSurvivesAFaultAtEachStepOnEachSide(t *testing.T) {
	for _, step := range handOffSteps() {
		for name, fault := range faults() {
			for _, sides := range [][]string{{"z0"}, {"z1"}, {"z0", "z1"}} {
				t.Run(fmt.Sprint(step, sides, name), func(t *testing.T) {
					t.Parallel()
					interruptHandOff(t, step, sides, fault)
				})
			}
		}
	}
}

// interruptHandOff applies a fault to the servers of some zones at one step of a hand-off. It then checks that the
// entity exists exactly once, and can still cross the border.
func interruptHandOff(t *testing.T, step string, sides []string, fault fault) {
	sim := newSimulation(t, 1, 2)
	var lasts time.Duration
	var undo []func()
	sim.configureLobby = shortLease
	sim.configure = func(_ *node, c *zone.Config) {
		c.Checkpoint = time.Minute
		applyFault := func(at string) {
			if at != step || undo != nil {
				return
			}
			for _, side := range sides {
				var endFault func()
				lasts, endFault = fault(sim.serverOf(side))
				undo = append(undo, endFault)
			}
		}
		c.Broker = stepReporter{Broker: c.Broker, at: applyFault}
		c.Game.OnJoin = func(w *world.World, peer world.Peer) error {
			secret := ScoreChannel.With(Score{Secret: 42})
			_, err := w.Spawn(peer, RunnerChannel.With(Runner{X: 95}), PadCommand.Attach(), secret)
			return err
		}
	}
	p := sim.start(2).join(nettest.Link{Delay: 10 * ms}, client.Config{})
	id := p.avatar().ID()
	p.stick = 1
	sim.await("the step", 3*time.Second, func() bool { return undo != nil })
	p.stick = 0
	sim.Advance(lasts)
	for _, endFault := range undo {
		endFault()
	}
	sim.Advance(4 * time.Second)
	if holders := sim.holders(id); len(holders) != 1 {
		t.Fatalf("it is in %q", holders)
	}
	// The player has found the runner again, and can steer the runner across the border and back.
	for i, x := range []float32{108, 92} {
		sim.walk(p, x)
		expect(t, "the secret", ScoreChannel.Get(sim.awaitIn(sim.zones[1-i].Name, id)).Secret, 42)
	}
	sim.Advance(time.Second)
	for _, z := range sim.zones {
		expect(t, "hand-offs still pending", sim.serverOf(z.Name).Stats().Pending, 0)
	}
}

func TestASpareGoesOnFromTheCheckpointAndClientsFindIt(t *testing.T) {
	sim := newSimulation(t, 2, 2)
	sim.configure = func(_ *node, c *zone.Config) {
		c.Checkpoint = 2 * time.Second
		c.Game.Setup = func(w *world.World) error {
			_, err := w.Spawn(world.Server, BadgeChannel.With(Badge{Number: 1}))
			return err
		}
		c.Game.Step = func(w *world.World) {
			sim.check(ClockChannel.Set(w.Root(), Clock{Tick: uint32(w.Tick())}))
			step(w)
		}
	}
	p := sim.start(1).join(nettest.Link{Delay: 20 * ms}, client.Config{})
	old := sim.serverOf("z0")
	avatar := p.avatar()
	kept := sim.spawn(55, 0)
	mover := sim.spawn(99, 0)
	checkpoints := old.Stats().Checkpoints
	sim.await("a checkpoint", 3*time.Second, func() bool { return old.Stats().Checkpoints > checkpoints })
	lost := sim.spawn(56, 0)
	RunnerChannel.Get(mover).X = 150
	sim.check(sim.awaitIn("z1", mover.ID()).Despawn())
	sim.Advance(500 * ms)
	pending := AskRPC.Call(p.World(), Ask{N: 1}).Timeout(0)
	old.crash()
	crashedAt := sim.Now()

	sim.await("a successor", 7*time.Second, func() bool { return sim.serverOf("z0") != nil })
	next := sim.serverOf("z0")
	if took := sim.Now().Sub(crashedAt); took < 5*time.Second || next.Stats().Epoch <= old.Stats().Epoch {
		t.Errorf("it took over after %v, with epoch %d after %d", took, next.Stats().Epoch, old.Stats().Epoch)
	}
	expect(t, "holders of the entity in the checkpoint", sim.holders(kept.ID()), []string{"z0"})
	expect(t, "holders of the entity that was handed off and despawned", sim.holders(mover.ID()), nil)
	expect(t, "holders of the entity that was never stored", sim.holders(lost.ID()), nil)
	expect(t, "what Setup spawns", len(maps.Collect(BadgeChannel.All(next.world()))), 1)
	if fresh := sim.spawn(10, 0); fresh.ID() <= lost.ID() {
		t.Errorf("ID %d may be given again, since %d has been", lost.ID(), fresh.ID())
	}
	sim.Advance(3 * time.Second)
	_, seesLost := p.World().Find(lost.ID())
	_, err := pending.Result()
	expect(t, "the player sees the lost entity", seesLost, false)
	expect(t, "the runner's handle still works", avatar.Predicted(), true)
	expect(t, "the request has failed", errors.Is(err, protocol.NotConnected), true)
	sim.walk(p, 110)
	sim.awaitIn("z1", avatar.ID())
}

func TestACallThatADeadServerRanIsNotRunAgain(t *testing.T) {
	for _, leaving := range []bool{false, true} {
		sim := newSimulation(t, 3, 2)
		ran := 0
		sim.configureLobby = shortLease
		sim.configure = func(n *node, c *zone.Config) {
			c.Game.Setup = func(w *world.World) error {
				SayRPC.Handle(w, func(world.Call, Say) {
					ran++
					if ran == 1 {
						n.crash()
					}
				})
				return nil
			}
		}
		p := sim.start(1).join(nettest.Link{Delay: 20 * ms}, client.Config{})
		sim.walk(p, 98)
		east := sim.serverOf("z1")
		if leaving {
			// The player will next connect to the other zone, and will never reach the dead server's successor.
			east.conn.Cut = true
			sim.nodes[2].machine.Link.CutDown = true
			sim.walk(p, 104)
		}
		sim.check(SayRPC.Send(p.World(), Say{}))
		sim.Advance(200 * ms)
		east.conn.Cut = false
		sim.Advance(5 * time.Second)
		sim.check(SayRPC.Send(p.World(), Say{}))
		sim.Advance(time.Second)
		expect(t, "calls run", ran, 2)
	}
}

func TestAnOutageShorterThanTheLeaseOnlyDelaysHandOffs(t *testing.T) {
	for _, outage := range []time.Duration{2 * time.Second, 5*time.Second - ms} {
		sim := newSimulation(t, 4, 2).start(1)
		p := sim.join(nettest.Link{Delay: 20 * ms}, client.Config{})
		across := sim.spawn(105, 0)
		sim.walk(p, 97)
		sim.Advance(time.Second)
		servers := []*node{sim.serverOf("z0"), sim.serverOf("z1")}
		rollbacks := p.Stats().Rollbacks
		id := p.avatar().ID()
		own := movesSmoothly(t, p, id, speed)
		other := movesSmoothly(t, p, across.ID(), 0)
		sim.nats.Down = true
		p.stick = 0.2
		p.frame = func() {
			own()
			other()
		}
		sim.Advance(outage)
		expect(t, "hand-offs in the outage", len(sim.arrivals), 0)
		sim.nats.Down = false
		sim.awaitIn("z1", id)
		expect(t, "the same servers", slices.Equal(servers, []*node{sim.serverOf("z0"), sim.serverOf("z1")}), true)
		expect(t, "missed ticks", sim.missedTicks(id), 0)
		expect(t, "rollbacks", p.Stats().Rollbacks, rollbacks)
	}
}

func TestAServerStopsBeforeItsLeaseIsGivenAway(t *testing.T) {
	sim := newSimulation(t, 5, 1)
	left := 0
	sim.configure = func(_ *node, c *zone.Config) { c.Game.OnLeave = func(*world.World, world.Peer, error) { left++ } }
	p := sim.start(1).join(nettest.Link{}, client.Config{})
	old := sim.serverOf("z0")
	old.conn.Cut = true
	sim.await("its end", 6*time.Second, func() bool { return old.err != nil })
	if !errors.Is(old.err, zone.ErrLeaseLost) || sim.serverOf("z0") != nil {
		t.Fatalf("it ended with %v; has a successor: %v", old.err, sim.serverOf("z0") != nil)
	}
	sim.Advance(2 * time.Second)
	sim.walk(p, 60)
	sim.Advance(time.Second)
	expect(t, "the successor moves the player", RunnerChannel.Get(sim.awaitIn("z0", p.avatar().ID())).X > 59, true)
	expect(t, "calls of OnLeave", left, 0)
}

// leaseDroppingBroker is a Broker that drops the lease renewals of a dead server, so that the server never learns
// from its lease that it has been replaced.
type leaseDroppingBroker struct {
	zone.Broker
	node *node
}

func (d leaseDroppingBroker) Put(key string, value []byte, after uint64, ttl time.Duration, done func(uint64, error)) {
	if !d.node.dead {
		d.Broker.Put(key, value, after, ttl, done)
	}
}

// The old server's clock has stood still, so the server believes that its lease is valid. Only the journal can
// stop the server.
func TestAServerThatHasBeenReplacedCannotHandOff(t *testing.T) {
	sim := newSimulation(t, 6, 2)
	sim.configureLobby = shortLease
	sim.configure = func(n *node, c *zone.Config) { c.Broker = leaseDroppingBroker{c.Broker, n} }
	e := sim.start(1).spawn(50, 0)
	sim.Advance(6 * time.Second)
	old := sim.serverOf("z0")
	old.stalled = true
	old.dead = true
	sim.Advance(4 * time.Second)
	RunnerChannel.Get(e).X = 150
	old.skew = -4 * time.Second
	old.stalled = false
	sim.Advance(2 * time.Second)
	expect(t, "holders", sim.holders(e.ID()), []string{"z0"})
	expectError(t, old.err, zone.ErrLeaseLost, "journal")
}

func TestAStoppedServerLosesNothingAndIsReplacedAtOnce(t *testing.T) {
	sim := newSimulation(t, 7, 1)
	// Pack returns so much that a checkpoint has several pieces.
	sim.configure = func(_ *node, c *zone.Config) {
		c.Pack = func(world.Entity) []byte { return make([]byte, 400<<10) }
	}
	old := sim.start(1).serverOf("z0")
	entities := []world.Entity{sim.spawn(1, 0), sim.spawn(2, 0), sim.spawn(3, 0)}
	old.Stop()
	sim.await("a successor", time.Second, func() bool { return sim.serverOf("z0") != nil && sim.serverOf("z0") != old })
	for i, e := range entities {
		expect(t, "place", RunnerChannel.Get(sim.awaitIn("z0", e.ID())).X, float32(i+1))
	}
	expect(t, "it closed", errors.Is(old.err, server.ErrClosed), true)
}

func TestAPlayerWhoseConnectionIsLostStaysForTheGrace(t *testing.T) {
	sim := newSimulation(t, 8, 1)
	left := 0
	sim.configure = func(_ *node, c *zone.Config) {
		c.Grace = 3 * time.Second
		c.Game.Timeout = time.Second
		c.Game.OnLeave = func(*world.World, world.Peer, error) { left++ }
	}
	p := sim.start(0).join(nettest.Link{}, client.Config{Timeout: 10 * time.Second})
	id := p.avatar().ID()
	p.machine.Link.CutUp = true
	sim.Advance(2 * time.Second)
	p.machine.Link.CutUp = false
	sim.Advance(5 * time.Second)
	expect(t, "connections", sim.connections(p), []string{"z0"})
	expect(t, "left", left, 0)
	p.machine.Link.CutUp = true
	sim.await("the client to give up", 12*time.Second, func() bool { return p.State() == client.Disconnected })
	expect(t, "left", left, 1)
	expect(t, "holders", sim.holders(id), nil)
	expect(t, "timed out", errors.Is(p.Err(), protocol.TimedOut), true)
}

var storms = flag.Uint64("storms", 8, "how many seeds TestRandomFaultsLoseAndDoubleNothing plays")

func TestRandomFaultsLoseAndDoubleNothing(t *testing.T) {
	eachSeed(t, *storms, playRandomFaults)
}

// playRandomFaults applies random faults while runners cross borders, and checks that each runner still exists
// exactly once.
func playRandomFaults(t *testing.T, seed uint64) {
	sim := newSimulation(t, seed, 3)
	random := rand.New(rand.NewPCG(seed, 1))
	sim.nats.Delay = time.Duration(random.IntN(15)) * ms
	var ids []world.ID
	sim.configureLobby = shortLease
	sim.configure = func(_ *node, c *zone.Config) {
		c.Checkpoint = time.Duration(100+random.IntN(3000)) * ms
		c.Pack = func(world.Entity) []byte { return make([]byte, random.IntN(2)*random.IntN(30<<10)) }
		c.Game.Step = func(w *world.World) {
			for e, runner := range RunnerChannel.All(w) {
				if e.Owner() == world.Server && random.IntN(30) == 0 {
					runner.Speed = (random.Float32()*300 - runner.X) * 2
				}
			}
			step(w)
		}
	}
	sim.start(2)
	for range 30 {
		ids = append(ids, sim.spawn(random.Float32()*299, 0).ID())
	}
	p := sim.join(nettest.Link{Delay: 30 * ms, Jitter: 20 * ms, Loss: 0.05}, client.Config{})
	ids = append(ids, p.avatar().ID())
	p.frame = func() {
		if p.avatar().Alive() && random.IntN(60) == 0 {
			p.stick = min(max((95+random.Float32()*10-p.x())/3, -1), 1)
		}
	}
	sim.Advance(3 * time.Second)
	all := faults()
	names := slices.Sorted(maps.Keys(all))
	for range 8 {
		if n := sim.serverOf(sim.zones[random.IntN(3)].Name); n != nil {
			lasts, undo := all[names[random.IntN(len(names))]](n)
			sim.nats.Down = random.IntN(6) == 0
			sim.Advance(lasts)
			undo()
			sim.nats.Down = false
		}
		if random.IntN(4) == 0 {
			sim.lobbyMachine.Crash()
			sim.startLobby()
		}
		for range 3 {
			sim.addNode()
		}
		sim.Advance(time.Duration(random.IntN(2000)) * ms)
	}
	sim.Advance(4 * time.Second)
	sim.awaitOpen()
	sim.Advance(time.Second)
	for _, id := range ids {
		sim.await(fmt.Sprint("entity ", id), time.Second, func() bool { return len(sim.holders(id)) == 1 })
	}
	if len(sim.arrivals) < 100 {
		t.Errorf("there were only %d hand-offs", len(sim.arrivals))
	}
}
