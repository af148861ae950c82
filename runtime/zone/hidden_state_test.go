package zone_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
)

// In these tests every hidden value names the player that it is meant for, so the value alone shows a leak.
//   - Score.Secret and Bag.Notes are owner fields, and name the entity's owner.
//   - Hand is a filtered channel, and names the one player who may see the hand.
//   - Score.Target names the one player to whom the entity is not relevant. An owner sees the entity regardless.

func relevant(viewer world.Peer, e world.Entity) bool {
	score := ScoreChannel.Get(e)
	return score == nil || score.Target != world.ID(viewer)
}

func holdsHand(viewer world.Peer, e world.Entity) bool {
	return HandChannel.Get(e).Cards[0] == uint8(viewer)
}

// shuffleSecrets gives an entity a new owner, new visibility rules and new secrets.
func shuffleSecrets(w *world.World, e world.Entity, random *rand.Rand) error {
	peers := append(slices.Collect(w.Peers()), world.Server)
	pick := func() world.Peer { return peers[random.IntN(len(peers))] }
	owner := pick()
	return errors.Join(
		e.SetOwner(owner),
		ScoreChannel.Set(e, Score{Secret: uint64(owner), Target: world.ID(pick())}),
		BagChannel.Set(e, Bag{Coins: random.Int32(), Notes: fmt.Sprint(owner)}),
		HandChannel.Set(e, Hand{Cards: []uint8{uint8(pick())}}),
	)
}

// leakIn describes a value in a client's world that was meant for another player, or that the player no longer has
// the right to see. It returns "" if there is no such value.
func leakIn(w *world.World) string {
	me := w.Local()
	for e, score := range ScoreChannel.All(w) {
		secret := uint64(0)
		notes := ""
		hand := HandChannel.Get(e)
		if e.Owner() == me {
			secret = uint64(me)
			notes = fmt.Sprint(me)
		}
		wrongOwnerFields := score.Secret != secret || BagChannel.Get(e).Notes != notes
		wrongHand := hand != nil && hand.Cards[0] != uint8(me)
		wrongEntity := e.Owner() != me && !relevant(me, e)
		if wrongOwnerFields || wrongHand || wrongEntity {
			const format = "player %d has %v of %d: %+v, %+v, %+v"
			return fmt.Sprintf(format, me, e, e.Owner(), score, BagChannel.Get(e), hand)
		}
	}
	return ""
}

// visibleTo describes the entities that a viewer has in a client's world. For a server's world, it describes the
// entities that the viewer should have.
func visibleTo(w *world.World, viewer world.Peer) (lines []string) {
	for e, bag := range BagChannel.All(w) {
		if e.Owner() == viewer || relevant(viewer, e) {
			seesHand := HandChannel.Get(e) != nil && holdsHand(viewer, e)
			lines = append(lines, fmt.Sprint(e.ID(), e.Owner(), bag.Coins, seesHand))
		}
	}
	return lines
}

var deals = flag.Uint64("deals", 3, "how many seeds TestSecretsStayWithTheirOwnersAcrossZonesAndInRecordings plays")

func TestSecretsStayWithTheirOwnersAcrossZonesAndInRecordings(t *testing.T) {
	eachSeed(t, *deals, shuffleSecretsAtBorder)
}

func shuffleSecretsAtBorder(t *testing.T, seed uint64) {
	sim := newSimulation(t, seed, 2)
	random := rand.New(rand.NewPCG(seed, 3))
	shuffling := true
	sim.nats.Delay = time.Duration(random.IntN(15)) * ms
	sim.secondZoneLink = &nettest.Link{Delay: time.Duration(random.IntN(150)) * ms, Loss: 0.1}
	sim.configureLobby = shortLease
	sim.configure = func(_ *node, c *zone.Config) {
		c.Checkpoint = time.Second
		c.Game.Relevance = relevant
		c.Game.Setup = func(w *world.World) error {
			return HandChannel.ShowIf(w, holdsHand)
		}
		c.Game.Step = func(w *world.World) {
			for e := range BagChannel.All(w) {
				if shuffling && random.IntN(25) == 0 {
					sim.check(shuffleSecrets(w, e, random))
				}
				if shuffling && random.IntN(25) == 0 {
					RunnerChannel.Get(e).X = 95 + 10*random.Float32()
				}
			}
			step(w)
		}
	}
	sim.start(2)
	var players []*player
	for _, x := range []float32{97, 103, 95} {
		link := nettest.Link{Delay: time.Duration(random.IntN(150)) * ms, Jitter: 20 * ms, Loss: 0.1}
		p := sim.join(link, client.Config{})
		sim.moveRunner(p.avatar().ID(), x)
		players = append(players, p)
	}
	for range 8 {
		sim.check(shuffleSecrets(sim.serverOf("z0").world(), sim.spawn(99, 0), random))
	}
	sim.Advance(2 * time.Second)
	files := make([]bytes.Buffer, len(players))
	recorders := []*recording.Recorder{}
	for i, p := range players {
		recorder, err := recording.Start(p.World(), &files[i])
		sim.check(err)
		recorders = append(recorders, recorder)
		p.frame = func() {
			if leak := leakIn(p.World()); leak != "" {
				t.Fatal(leak)
			}
		}
	}
	sim.Advance(6 * time.Second)
	sim.serverOf("z0").crash()
	sim.Advance(8 * time.Second)
	sim.serverOf("z1").Stop()
	sim.Advance(6 * time.Second)
	shuffling = false
	sim.Advance(12 * time.Second)
	if len(sim.arrivals) < 40 {
		t.Errorf("there were only %d hand-offs", len(sim.arrivals))
	}
	for i, p := range players {
		me := p.World().Local()
		want := append(visibleTo(sim.serverOf("z0").world(), me), visibleTo(sim.serverOf("z1").world(), me)...)
		slices.Sort(want)
		expect(t, "what the player has in the end", slices.Sorted(slices.Values(visibleTo(p.World(), me))), want)
		sim.check(recorders[i].Close())
		expect(t, "what the recording has in the end", checkRecording(t, files[i].Bytes(), random), want)
	}
}

// checkRecording looks for leaks in every frame of a recording, and after some random seeks. It returns what
// visibleTo says of the last frame.
func checkRecording(t *testing.T, data []byte, random *rand.Rand) []string {
	file, err := recording.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	play, err := file.Play(Protocol, client.Config{OnError: func(err error) { t.Error(err) }})
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if leak := leakIn(play.Client().World()); leak != "" {
			t.Fatalf("at %v of the recording, %s", play.Position(), leak)
		}
	}
	check(err)
	for range 10 {
		check(play.SeekTo(time.Duration(random.Int64N(int64(file.Duration())))))
	}
	for err := play.SeekTo(0); !errors.Is(err, io.EOF); err = play.Advance(25 * ms) {
		check(err)
	}
	// A ticket is a JWT, so every ticket starts with this text.
	expect(t, "the recording has a ticket", strings.Contains(string(data), "eyJhbGci"), false)
	w := play.Client().World()
	return slices.Sorted(slices.Values(visibleTo(w, w.Local())))
}

// lastRPCBeforeHandOff hands off an entity about which the old server sends an RPC in every tick. The entity is
// hidden from the tick hiddenFrom on. The results are the last tick in which the old server ran the entity, and
// the tick of the last RPC that the player received.
func lastRPCBeforeHandOff(t *testing.T, delay time.Duration, hiddenFrom world.Tick) (ran, heard world.Tick) {
	sim := newSimulation(t, 1, 2)
	sim.nats.Delay = delay
	sim.configure = func(n *node, c *zone.Config) {
		c.Game.Relevance = func(world.Peer, world.Entity) bool { return n.world().Tick() < hiddenFrom }
		c.Game.Step = func(w *world.World) {
			step(w)
			for e := range BagChannel.All(w) {
				if n == sim.serverOf("z0") {
					ran = w.Tick()
					sim.check(TellRPC.SendAbout(e, Tell{N: int32(ran)}))
				}
			}
		}
	}
	handleTells := func(w *world.World) error {
		TellRPC.Handle(w, func(_ world.Call, tell Tell) { heard = world.Tick(tell.N) })
		return nil
	}
	p := sim.start(0).join(nettest.Link{}, client.Config{Setup: handleTells})
	sim.moveRunner(p.avatar().ID(), 95)
	sim.awaitIn("z1", sim.spawn(98, 5, BagChannel.With(Bag{})).ID())
	sim.Advance(time.Second)
	return ran, heard
}

func TestAMessageAboutAnEntityThatIsHiddenAsItLeavesIsNotSent(t *testing.T) {
	// Between them, these delays put the hand-off on every tick from one snapshot to the next.
	for delay := ms; delay < 20*ms; delay += 2 * ms {
		ran, heard := lastRPCBeforeHandOff(t, delay, ^world.Tick(0))
		expect(t, "the last that is heard of an entity in view", heard, ran)
		if _, heard := lastRPCBeforeHandOff(t, delay, ran); heard >= ran {
			t.Errorf("it was hidden at tick %d, and heard of at %d", ran, heard)
		}
	}
}

func TestAViewpointThatIsLostStopsSeeingOverTheBorderAtOnce(t *testing.T) {
	cases := map[string]func(world.Entity) error{
		"despawned":  world.Entity.Despawn,
		"given away": func(e world.Entity) error { return e.SetOwner(world.Server) },
		"teleported": func(e world.Entity) error { return RunnerChannel.Set(e, Runner{X: 10}) },
	}
	for name, lose := range cases {
		t.Run(name, func(t *testing.T) {
			sim, p := atBorder(t, 20, nettest.Link{})
			scout := sim.spawn(95, 0)
			statue := sim.spawn(105, 0, ScoreChannel.With(Score{}))
			sim.check(scout.SetOwner(p.World().Local()))
			sim.await("the statue to be seen", 2*time.Second, func() bool { return p.sees(statue.ID()) })
			seen, _ := p.World().Find(statue.ID())
			sim.check(lose(scout))
			sim.Advance(300 * ms) // Even a single server may take four snapshots to hide the statue.
			ScoreChannel.Get(statue).Points = 1
			sim.await("the statue to go", time.Second, func() bool {
				if score := ScoreChannel.Get(seen); score != nil && score.Points != 0 {
					t.Fatal("a later change was seen")
				}
				return !seen.Alive()
			})
		})
	}
}

func TestAValueThatCannotTravelTakesNoOldSecretAlong(t *testing.T) {
	cases := map[string]func(*simulation, world.Entity){
		"a hand-off":   func(_ *simulation, e world.Entity) { RunnerChannel.Get(e).X = 103 },
		"a checkpoint": func(sim *simulation, _ world.Entity) { sim.serverOf("z0").Stop() },
	}
	for name, move := range cases {
		t.Run(name, func(t *testing.T) {
			sim := newSimulation(t, 1, 2)
			holder := world.Server
			sim.configure = func(_ *node, c *zone.Config) {
				c.Game.Setup = func(w *world.World) error {
					return HandChannel.ShowIf(w, func(viewer world.Peer, _ world.Entity) bool {
						return viewer == holder
					})
				}
			}
			p := sim.start(1).join(nettest.Link{}, client.Config{})
			sim.moveRunner(p.avatar().ID(), 95)
			oldBag := BagChannel.With(Bag{Coins: 5, Notes: "old"})
			oldHand := HandChannel.With(Hand{Cards: []uint8{7}})
			e := sim.spawn(96, 0, oldBag, oldHand)
			sim.Advance(time.Second)
			holder = p.World().Local()
			*BagChannel.Get(e) = Bag{Coins: 6, Notes: "new", Items: make([]int32, 3000)}
			HandChannel.Get(e).Cards = make([]uint8, 3000)
			sim.check(e.SetOwner(holder))
			seen, _ := p.World().Find(e.ID())
			p.frame = func() {
				bag := BagChannel.Get(seen)
				hand := HandChannel.Get(seen)
				if bag.Notes == "old" || hand != nil && len(hand.Cards) > 0 {
					t.Fatalf("the new owner has %+v and %+v", bag, hand)
				}
			}
			sim.Advance(time.Second)
			move(sim, e)
			sim.Advance(3 * time.Second)
			expect(t, "the owner", seen.Owner(), holder)
			expect(t, "the coins", BagChannel.Get(seen).Coins, 5)

			// Once its values can be encoded again, the entity is handed off.
			e = sim.awaitIn("z0", e.ID())
			BagChannel.Get(e).Items = nil
			HandChannel.Get(e).Cards = nil
			RunnerChannel.Get(e).X = 103
			sim.awaitIn("z1", e.ID())
		})
	}
}
