package zone_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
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
)

func TestAnEntityArrivesExactlyAsItLeft(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	plans := map[*node]map[world.ID]string{}
	log := world.NewLog(TerrainRPC, DigRPC)
	var dug []uint32
	sim.configure = func(n *node, c *zone.Config) {
		plans[n] = map[world.ID]string{}
		c.Pack = func(e world.Entity) []byte { return []byte(plans[n][e.ID()]) }
		c.Unpack = func(e world.Entity, packed []byte) error {
			plans[n][e.ID()] = string(packed)
			return nil
		}
		c.OnDepart = func(e world.Entity, _ zone.Zone) { delete(plans[n], e.ID()) }
		c.Game.Setup = func(w *world.World) error {
			onDig := func(_ world.Entity, d Dig) { dug = append(dug, d.Depth) }
			return log.Follow(w, func(world.Entity, Terrain) {}, onDig)
		}
	}
	sim.start(0)
	p := sim.join(nettest.Link{}, client.Config{})
	body := Body{Pos: Vec{X: 1.23456, Y: -math.SmallestNonzeroFloat32}}
	score := Score{Points: -5, Secret: 1 << 60, Target: 77}
	bag := Bag{Items: []int32{1, 2}, Notes: "hidden"}
	hand := Hand{Cards: []uint8{9}}
	e := sim.spawn(99.5, 3.14159,
		BodyChannel.With(body), ScoreChannel.With(score), BagChannel.With(bag), HandChannel.With(hand))
	sim.check(errors.Join(e.SetOwner(p.World().Local()), e.Keep(), log.Append(e, Dig{Depth: 4})))
	plans[sim.serverOf("z0")][e.ID()] = "go east"

	there := sim.awaitIn("z1", e.ID())
	expect(t, "owner", there.Owner(), p.World().Local())
	expect(t, "body", *BodyChannel.Get(there), body)
	expect(t, "score", *ScoreChannel.Get(there), score)
	expect(t, "bag", *BagChannel.Get(there), bag)
	expect(t, "hand", *HandChannel.Get(there), hand)
	expect(t, "log, once on each server", dug, []uint32{4, 4})
	expect(t, "packed state", plans[sim.serverOf("z1")][e.ID()], "go east")
	expect(t, "state left behind", len(plans[sim.serverOf("z0")]), 0)
	x := float32(99.5)
	for range sim.ran[e.ID()] {
		x += float32(3.14159 * sim.serverOf("z1").world().Delta())
	}
	if got := RunnerChannel.Get(there).X; math.Abs(float64(got-x)) > 1e-4 || sim.missedTicks(e.ID()) > 0 {
		const format = "it is at %v, and one server would have it at %v; %d ticks were missed"
		t.Errorf(format, got, x, sim.missedTicks(e.ID()))
	}
	sim.check(p.Close())
	sim.await("it to outlive its owner", time.Second, func() bool {
		return there.Alive() && there.Owner() == world.Server
	})
	sim.expectNoReports()
}

func TestNothingIsHandedOffWithinTheHysteresis(t *testing.T) {
	sim := newSimulation(t, 1, 2)
	sim.configureLobby = func(c *zone.LobbyConfig) { c.Hysteresis = 3 }
	e := sim.start(0).spawn(99, 0)
	for _, x := range []float32{102.9, 97, 102.9} {
		RunnerChannel.Get(e).X = x
		sim.Advance(time.Second)
	}
	expect(t, "hand-offs", len(sim.arrivals), 0)
	RunnerChannel.Get(e).X = 103.1
	RunnerChannel.Get(sim.awaitIn("z1", e.ID())).X = 97.1
	sim.Advance(time.Second)
	expect(t, "hand-offs", len(sim.arrivals), 1)
}

// condition describes the network in one test case.
type condition struct {
	// link is the player's link to the servers.
	link nettest.Link
	// secondZoneLink, if set, replaces link for the second zone.
	secondZoneLink *nettest.Link
	// nats is the delay to and from NATS.
	nats time.Duration
}

func conditions() map[string]condition {
	return map[string]condition{
		"near":                {nettest.Link{}, nil, ms / 2},
		"far":                 {nettest.Link{Delay: 75 * ms}, nil, ms / 2},
		"jittery":             {nettest.Link{Delay: 40 * ms, Jitter: 8 * ms}, nil, 2 * ms},
		"slow NATS":           {nettest.Link{Delay: 30 * ms}, nil, 20 * ms},
		"a nearer neighbour":  {nettest.Link{Delay: 90 * ms}, &nettest.Link{}, ms / 2},
		"a further neighbour": {nettest.Link{Delay: 10 * ms}, &nettest.Link{Delay: 40 * ms}, ms / 2},
	}
}

func TestCommandsAndPredictionCarryOnAcrossBorders(t *testing.T) {
	checkCommandsAcrossBorders(t, 0)
}

func TestBatchedCommandsCarryOnAcrossBorders(t *testing.T) {
	checkCommandsAcrossBorders(t, 20)
}

func checkCommandsAcrossBorders(t *testing.T, sendRate int) {
	for name, c := range conditions() {
		t.Run(name, func(t *testing.T) {
			sim := newSimulation(t, 2, 3)
			sim.nats.Delay = c.nats
			sim.secondZoneLink = c.secondZoneLink
			var applied []uint32
			sim.configure = func(_ *node, c *zone.Config) {
				c.Game.Step = func(w *world.World) {
					for _, pad := range PadCommand.Each(w) {
						applied = append(applied, pad.Tick)
					}
					step(w)
				}
			}
			p := sim.start(0).join(c.link, client.Config{SendRate: sendRate})
			sim.Advance(4 * time.Second)
			avatar := p.avatar()
			rollbacks := p.Stats().Rollbacks
			applied = nil
			p.frame = movesSmoothly(t, p, avatar.ID(), speed)
			for _, to := range []float32{250, 95, 105, 95, 105, 50} {
				sim.walk(p, to)
			}
			expect(t, "hand-offs", len(sim.arrivals), 8)
			expect(t, "rollbacks", p.Stats().Rollbacks, rollbacks)
			expect(t, "the same handle", p.avatar() == avatar, true)
			for i, tick := range applied {
				if tick != applied[0]+uint32(i) {
					t.Fatalf("the command for tick %d ran after that for %d", tick, applied[i-1])
				}
			}
			sim.expectNoReports()
		})
	}
}

func TestAWatcherSeesOneEntityCrossSmoothly(t *testing.T) {
	for name, c := range conditions() {
		t.Run(name, func(t *testing.T) {
			sim := newSimulation(t, 3, 2)
			sim.nats.Delay = c.nats
			sim.secondZoneLink = c.secondZoneLink
			var events []string
			watchBags := func(w *world.World) error {
				BagChannel.Watch(w, func(_ world.Entity, old, cur *Bag) {
					events = append(events, fmt.Sprint(old != nil, cur != nil))
				})
				return nil
			}
			p := sim.start(0).join(c.link, client.Config{Setup: watchBags})
			sim.walk(p, 99)
			e := sim.spawn(95, 0, BagChannel.With(Bag{Items: []int32{3}}))
			sim.Advance(time.Second)
			seen, _ := p.World().Find(e.ID())
			p.frame = movesSmoothly(t, p, e.ID(), 5)
			for i := range 6 {
				RunnerChannel.Get(e).Speed = float32(5 - 10*(i%2))
				e = sim.awaitIn(sim.zones[1-i%2].Name, e.ID())
				sim.Advance(500 * ms)
			}
			expect(t, "the handle lives", seen.Alive(), true)
			expect(t, "what the watcher heard", events, []string{"false true"})
			expect(t, "malformed", p.Stats().Malformed, 0)
			sim.expectNoReports()
		})
	}
}

func TestALateMessageFromTheNewServerIsFadedIn(t *testing.T) {
	sim := newSimulation(t, 3, 2).start(0)
	p := sim.join(nettest.Link{Delay: 150 * ms}, client.Config{})
	sim.walk(p, 99)
	e := sim.spawn(95, 5)
	sim.Advance(time.Second)
	// To catch up in one frame, the entity would have to move at over 20 times its speed.
	p.frame = movesSmoothly(t, p, e.ID(), 4*5)
	sim.awaitIn("z1", e.ID())
	lost := 0
	sim.Intercept(func(packet *nettest.Packet) bool {
		if packet.Stream && !packet.ToServer {
			lost++
			return lost > 2 // Losing the first stream packet from each server holds up the packets behind it.
		}
		return true
	})
	sim.Advance(time.Second)
}

func TestRPCsRunOnceAndInOrderWhereThePlayerIs(t *testing.T) {
	for seed, sendRate := range []int{0, 0, 0, 0, 10, 30} {
		sim := newSimulation(t, uint64(seed), 2)
		var said, moved, told, answered []int32
		sim.configure = func(_ *node, c *zone.Config) {
			c.Game.Setup = func(w *world.World) error {
				senderAvatar := func(call world.Call) (e world.Entity) {
					for steered := range PadCommand.Each(w) {
						e = steered
					}
					if e.Owner() != call.From {
						t.Errorf("a call ran on a server that does not have its sender")
					}
					return e
				}
				SayRPC.Handle(w, func(call world.Call, s Say) {
					said = append(said, s.N)
					sim.check(TellRPC.SendAbout(senderAvatar(call), Tell{N: s.N}))
				})
				MoveRPC.Handle(w, func(call world.Call, m Move) {
					moved = append(moved, int32(math.Round(float64(m.To.X*100))))
				})
				AskRPC.Handle(w, func(call world.Call, a Ask) (Answer, error) {
					senderAvatar(call)
					return Answer(a), nil
				})
				return nil
			}
		}
		handleTells := func(w *world.World) error {
			TellRPC.Handle(w, func(_ world.Call, m Tell) { told = append(told, m.N) })
			return nil
		}
		lossy := nettest.Link{Delay: 40 * ms, Jitter: 30 * ms, Loss: 0.1}
		p := sim.start(0).join(lossy, client.Config{Setup: handleTells, SendRate: sendRate})
		sim.walk(p, 95)
		var sent []int32
		p.frame = func() {
			n := int32(len(sent) + 1)
			sent = append(sent, n)
			sim.check(SayRPC.Send(p.World(), Say{N: n}))
			sim.check(MoveRPC.SendAbout(p.avatar(), Move{To: Vec{X: float32(n) / 100}}))
			AskRPC.Call(p.World(), Ask{N: n}).Then(func(a Answer, err error) {
				sim.check(err)
				answered = append(answered, a.N)
			})
		}
		for i := range 10 {
			sim.walk(p, float32(106-12*(i%2)))
		}
		p.frame = nil
		sim.Advance(3 * time.Second)
		expect(t, "hand-offs", len(sim.arrivals), 10)
		expect(t, "messages", said, sent)
		expect(t, "messages about the runner", moved, sent)
		// The streams of two servers are not in order with each other, so these lists are sorted first.
		expect(t, "answers", slices.Sorted(slices.Values(answered)), sent)
		expect(t, "messages to the player", slices.Sorted(slices.Values(told)), sent)
		sim.expectNoReports()
	}
}

func TestAnOwnersWritesCarryOnAcrossABorder(t *testing.T) {
	sim := newSimulation(t, 4, 2)
	p := sim.start(0).join(nettest.Link{Delay: 60 * ms}, client.Config{})
	e := sim.awaitIn("z0", p.avatar().ID())
	sim.check(errors.Join(CursorChannel.Set(e, Cursor{}), LoadoutChannel.Set(e, Loadout{})))
	sim.walk(p, 95)
	n := 0
	p.frame = func() {
		cursor := CursorChannel.Get(p.avatar())
		loadout := LoadoutChannel.Get(p.avatar())
		if n > 0 && (cursor.X != float32(n) || loadout.Name != fmt.Sprint(n)) {
			t.Fatalf("write %d was undone: %+v, %+v", n, cursor, loadout)
		}
		// The last write is on its way to the old server when the runner leaves.
		if len(sim.arrivals) == 0 {
			n++
			cursor.X = float32(n)
			loadout.Name = fmt.Sprint(n)
		}
	}
	sim.walk(p, 105)
	sim.Advance(time.Second)
	e = sim.awaitIn("z1", e.ID())
	expect(t, "cursor", CursorChannel.Get(e).X, float32(n))
	expect(t, "loadout", LoadoutChannel.Get(e).Name, fmt.Sprint(n))
	sim.expectNoReports()
}

func TestAClientSeesAcrossBordersAndLetsFarZonesGo(t *testing.T) {
	sim := newSimulation(t, 5, 3).start(0)
	near := sim.spawn(105, 0, ScoreChannel.With(Score{Points: 3, Secret: 8}))
	far := sim.spawn(140, 0)
	p := sim.join(nettest.Link{Delay: 20 * ms}, client.Config{})
	sees := func(e world.Entity) bool {
		_, ok := p.World().Find(e.ID())
		return ok
	}
	checkAt := func(x float32, connections []string, seesNear, seesFar bool) {
		t.Helper()
		sim.walk(p, x)
		sim.Advance(3 * time.Second)
		expect(t, fmt.Sprint("connections at ", x), sim.connections(p), connections)
		expect(t, fmt.Sprint("in view at ", x), []bool{sees(near), sees(far)}, []bool{seesNear, seesFar})
	}
	checkAt(60, []string{"z0"}, false, false)
	checkAt(75, []string{"z0", "z1"}, false, false)
	checkAt(90, []string{"z0", "z1"}, true, false)
	seen, _ := p.World().Find(near.ID())
	expect(t, "what it may see", *ScoreChannel.Get(seen), Score{Points: 3})
	checkAt(150, []string{"z1"}, false, true)
	checkAt(250, []string{"z2"}, false, false)
	sim.Advance(time.Second)
	expect(t, "players in the first zone", len(slices.Collect(sim.serverOf("z0").world().Peers())), 0)
	sim.expectNoReports()
}

func TestAPlayerJoinsAndLeavesOnceAndTakesWhatHasNoPosition(t *testing.T) {
	sim := newSimulation(t, 6, 3)
	var events []string
	var bag world.Entity
	sim.configureLobby = func(c *zone.LobbyConfig) {
		c.Admit = func(a server.Applicant) (zone.Entry, error) { return zone.Entry{Zone: "z1", Name: a.Token}, nil }
	}
	sim.configure = func(n *node, c *zone.Config) {
		note := func(what string, peer world.Peer) {
			events = append(events, n.world().NameOf(peer)+what+n.zoneName())
		}
		c.Game.Setup = func(w *world.World) error {
			z, _ := n.Zone()
			return BagChannel.Set(w.Root(), Bag{Coins: int32(z.MinX)})
		}
		c.Game.OnJoin = func(w *world.World, peer world.Peer) (err error) {
			note(" joins ", peer)
			bag, err = w.Spawn(peer, BagChannel.With(Bag{Coins: 7}))
			if err == nil {
				_, err = w.Spawn(peer, RunnerChannel.With(Runner{X: 150}), PadCommand.Attach())
			}
			return err
		}
		c.Game.OnLeave = func(_ *world.World, peer world.Peer, _ error) { note(" leaves ", peer) }
	}
	p := sim.start(0).join(nettest.Link{Delay: 20 * ms}, client.Config{Token: `"Zoë" <1>`})
	expect(t, "the root", BagChannel.Get(p.World().Root()).Coins, 100)
	mine, _ := p.World().Find(bag.ID())
	sim.walk(p, 210)
	sim.awaitIn("z2", bag.ID())
	expect(t, "the root", BagChannel.Get(p.World().Root()).Coins, 200)
	expect(t, "the bag", BagChannel.Get(mine).Coins, 7)
	// Wait until the first ticket has expired.
	sim.Advance(70 * time.Second)
	sim.walk(p, 90)
	expect(t, "connections", sim.connections(p), []string{"z0", "z1"})
	sim.check(p.Close())
	sim.Advance(time.Second)
	expect(t, "events", events, []string{`"Zoë" <1> joins z1`, `"Zoë" <1> leaves z0`})
	expect(t, "holders of the bag", sim.holders(bag.ID()), nil)
	sim.expectNoReports()
}

func TestATeleportReachesAZoneThatIsNoNeighbour(t *testing.T) {
	sim := newSimulation(t, 7, 5).start(0)
	p := sim.join(nettest.Link{Delay: 50 * ms}, client.Config{})
	avatar := p.avatar()
	e := sim.awaitIn("z0", avatar.ID())
	RunnerChannel.Get(e).X = 450
	e.Teleport()
	sim.awaitIn("z4", e.ID())
	sim.walk(p, 455)
	sim.Advance(3 * time.Second)
	expect(t, "connections", sim.connections(p), []string{"z4"})
	expect(t, "the handle lives", avatar.Predicted(), true)
	expect(t, "missed ticks", sim.missedTicks(e.ID()), 0)
	sim.expectNoReports()
}

func TestASpectatorsHomeFollowsTheirFocus(t *testing.T) {
	sim := newSimulation(t, 8, 3)
	var star world.Entity
	sim.configure = func(_ *node, c *zone.Config) {
		c.Game.OnJoin = func(w *world.World, peer world.Peer) error { return w.Focus(peer, star) }
	}
	star = sim.start(0).spawn(50, 0)
	p := sim.connect(nettest.Link{Delay: 20 * ms}, client.Config{})
	sim.Advance(time.Second)
	p.frame = movesSmoothly(t, p, star.ID(), speed)
	RunnerChannel.Get(star).Speed = speed
	sim.awaitIn("z2", star.ID())
	sim.Advance(5 * time.Second)
	expect(t, "connections", sim.connections(p), []string{"z2"})
}

func TestAPredictedSpawnCrossesAsOneEntity(t *testing.T) {
	sim := newSimulation(t, 9, 2)
	fireAt := world.Tick(0)
	play := func(w *world.World) {
		for e := range PadCommand.Each(w) {
			if w.Tick() == fireAt {
				_, err := w.SpawnPredicted(e, RunnerChannel.With(Runner{X: 100.5, Speed: speed}))
				sim.check(err)
			}
		}
		step(w)
	}
	sim.configure = func(_ *node, c *zone.Config) { c.Game.Step = play }
	p := sim.start(0).join(nettest.Link{Delay: 80 * ms}, client.Config{Step: play})
	sim.walk(p, 95)
	sim.Advance(time.Second)
	rockets := map[world.Entity]bool{}
	rollbacks := p.Stats().Rollbacks
	fireAt = p.World().Tick() + 30
	p.frame = func() {
		for e := range RunnerChannel.All(p.World()) {
			if e != p.avatar() {
				rockets[e] = e.Predicted()
			}
		}
	}
	sim.Advance(2 * time.Second)
	expect(t, "hand-offs", len(sim.arrivals), 1)
	expect(t, "rockets, and whether they are predicted", slices.Collect(maps.Values(rockets)), []bool{true})
	expect(t, "rollbacks", p.Stats().Rollbacks, rollbacks)
}

func TestAPlayerWhoWillNotConnectIsHandedOffAnyway(t *testing.T) {
	sim := newSimulation(t, 10, 2).start(0)
	p := sim.join(nettest.Link{}, client.Config{})
	id := p.avatar().ID()
	sim.serverOf("z1").machine.Link.CutDown = true
	p.stick = 1
	sim.awaitIn("z1", id)
	if took := sim.arrivals[0].Took; took < 2*time.Second || took > 2500*ms {
		t.Errorf("it waited %v", took)
	}
	sim.serverOf("z1").machine.Link.CutDown = false
	sim.Advance(8 * time.Second)
	sim.walk(p, 50)
	sim.awaitIn("z0", id)
}

func TestAnEntityThatCannotTravelIsReportedAndStays(t *testing.T) {
	sim := newSimulation(t, 11, 2)
	size := 600 << 10
	sim.configure = func(_ *node, c *zone.Config) { c.Pack = func(world.Entity) []byte { return make([]byte, size) } }
	e := sim.start(0).spawn(99, speed, BagChannel.With(Bag{Coins: 5}))
	sim.Advance(time.Second)
	if len(sim.reports) != 1 || !errors.Is(sim.reports[0], protocol.TooLarge) || !e.Alive() {
		t.Fatalf("alive: %v; reported: %v", e.Alive(), sim.reports)
	}
	// A value that is too long to encode is handed off as the last value that could be encoded.
	size = 500 << 10
	*BagChannel.Get(e) = Bag{Coins: 6, Notes: strings.Repeat("x", 2000)}
	expect(t, "bag", *BagChannel.Get(sim.awaitIn("z1", e.ID())), Bag{Coins: 5})
}
