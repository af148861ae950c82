package client_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestAnotherPlayerIsPredictedFromTheirLastCommand(t *testing.T) {
	r := newRoad(t, server.Config{})
	driving := r.join(SteadyLink(), client.Config{})
	watching := r.join(SteadyLink(), client.Config{})
	driving.wheel.Throttle = 1
	r.Net.Advance(time.Second)

	rollbacks := watching.Stats().Rollbacks
	r.Net.Advance(3 * time.Second)
	Expect(t, "rollbacks while the command is steady", watching.Stats().Rollbacks, rollbacks)
	ExpectNear(t, "the guess beside the owner's", watching.sees(driving.car).X, driving.sees(driving.car).X, 0.5)
	if ahead := watching.sees(driving.car).X - edges.CarChannel.Get(driving.car).X; ahead < 1 {
		t.Errorf("the guess is only %v ahead of the server", ahead)
	}
}

func TestARelayedCommandIsOneThatHasRunAndPressesNothing(t *testing.T) {
	r := newRoad(t, server.Config{})
	// The driver's slow link puts their commands on the server well before their ticks.
	driving := r.join(nettest.Link{Delay: 100 * time.Millisecond, Jitter: 100 * time.Millisecond}, client.Config{})
	watching := r.join(nettest.Link{}, client.Config{})
	var ranOnServer int16
	visits := 0
	r.extra = func(w *world.World) {
		for e, wheel := range edges.WheelCommand.Each(w) {
			switch {
			case e.ID() != driving.car.ID() || w == driving.World():
			case w.IsServer():
				ranOnServer = max(ranOnServer, wheel.Aim)
			case wheel.Aim > ranOnServer:
				t.Fatalf("the watcher has command %d, and the server has run only %d", wheel.Aim, ranOnServer)
			case edges.WheelCommand.Pressed(e, edges.HornIsDown) || edges.WheelCommand.Released(e, edges.HornIsDown):
				t.Fatal("a relayed command has pressed or released a button")
			default:
				visits++
			}
		}
	}
	for i := range int16(300) {
		driving.wheel = edges.Wheel{Aim: i, Horn: i%14 < 7}
		r.Net.Advance(oneTick)
	}
	r.Net.Advance(time.Second)
	if visits < 300 {
		t.Errorf("the watcher's Step was given the command %d times", visits)
	}
	Expect(t, "the presses that the watcher learns of", watching.sees(driving.car).Honks, 22)
	Expect(t, "commands outside Step", len(maps.Collect(edges.WheelCommand.Each(watching.World()))), 1)
}

func TestACommandGoesOnlyToClientsThatSeeAndPredictTheEntity(t *testing.T) {
	// traffic returns every byte that a watcher is sent while another player aims in a way that the seed decides.
	traffic := func(seed uint64, version int, setUp func(r *road, car world.Entity, watching *driver)) (sent []byte) {
		hidden := false
		r := newRoad(t, server.Config{Relevance: func(world.Peer, world.Entity) bool { return !hidden }})
		driving := r.join(SteadyLink(), client.Config{})
		watching := r.joinWithWire(version, SteadyLink(), client.Config{})
		if setUp == nil {
			hidden = true
		} else {
			setUp(r, driving.car, watching)
		}
		r.Net.Advance(time.Second)
		r.Net.Intercept(func(p *nettest.Packet) bool {
			if p.Client == watching.Client && !p.ToServer {
				sent = append(sent, p.Data...)
			}
			return true
		})
		random := rand.New(rand.NewPCG(seed, 1))
		for range 60 {
			driving.wheel.Aim = int16(random.Uint32())
			edges.CarChannel.Get(driving.car).Plan = random.Int32N(2)
			r.Net.Advance(oneTick)
		}
		return sent
	}
	isRelayed := func(version int, setUp func(*road, world.Entity, *driver)) bool {
		return !bytes.Equal(traffic(1, version, setUp), traffic(2, version, setUp))
	}
	asItIs := func(*road, world.Entity, *driver) {}

	Expect(t, "to a client that predicts", isRelayed(2, asItIs), true)
	Expect(t, "in wire version 1", isRelayed(1, asItIs), false)
	Expect(t, "for a hidden entity", isRelayed(2, nil), false)
	Expect(t, "without PredictForAll", isRelayed(2, func(r *road, car world.Entity, _ *driver) {
		r.Must(car.PredictForAll(false))
	}), false)
	Expect(t, "once the command is detached", isRelayed(2, func(r *road, car world.Entity, _ *driver) {
		r.Must(edges.WheelCommand.Detach(car))
	}), false)
	Expect(t, "if the server predicts own entities only", isRelayed(2, func(r *road, _ world.Entity, _ *driver) {
		r.World.PredictOwnOnly(true)
	}), false)
	Expect(t, "if the client does", isRelayed(2, func(_ *road, _ world.Entity, watching *driver) {
		watching.World().PredictOwnOnly(true)
	}), false)
}

func TestAPlayersEntityIsPredictedByOthersOnlyWithARelayedCommand(t *testing.T) {
	r := newRoad(t, server.Config{})
	owner := r.join(SteadyLink(), client.Config{})
	watching := r.join(SteadyLink(), client.Config{})
	released := r.joinWithWire(1, SteadyLink(), client.Config{})
	runner := r.Spawn(PeerOf(owner.Client), RunnerChannel.With(Runner{}), PadCommand.Attach())
	r.Must(runner.PredictForAll(true))
	r.Net.Advance(time.Second)
	Expect(t, "with a command that is not relayed", watching.predicts(runner), false)
	Expect(t, "with a relayed command", watching.predicts(owner.car), true)
	Expect(t, "in wire version 1", released.predicts(owner.car), false)
	Expect(t, "a player of wire version 1", watching.predicts(released.car), true)
}

func TestABotAndAHostAreRelayedToo(t *testing.T) {
	r := newRoad(t, server.Config{})
	host, err := r.Server.Local("host")
	r.Must(err)
	watching := r.join(SteadyLink(), client.Config{})
	for _, owner := range []world.Peer{world.Server, host} {
		car := r.spawnCar(owner)
		r.Must(edges.WheelCommand.Set(car, edges.Wheel{Throttle: -1}))
		r.Net.Advance(time.Second)
		if ahead := edges.CarChannel.Get(car).X - watching.sees(car).X; ahead < 1 {
			t.Errorf("the car of peer %d is predicted only %v ahead", owner, ahead)
		}
	}
}

func TestARelayedCommandEndsWithATransfer(t *testing.T) {
	r := newRoad(t, server.Config{})
	first := r.join(SteadyLink(), client.Config{})
	second := r.join(SteadyLink(), client.Config{})
	first.wheel.Throttle = 1
	edges.CarChannel.Get(first.car).Plan = 9
	r.Net.Advance(time.Second)
	Expect(t, "the owner field for the watcher", second.sees(first.car).Plan, 0)

	r.Must(first.car.SetOwner(PeerOf(second.Client)))
	r.Net.Advance(time.Second)
	atRest := *edges.CarChannel.Get(first.car)
	Expect(t, "for the new owner", *second.sees(first.car), atRest)
	atRest.Plan = 0
	Expect(t, "for the old owner", *first.sees(first.car), atRest)
	Expect(t, "predicted by the old owner", first.predicts(first.car), true)
}

func TestWhatARelayedEntityCausesWaitsForTheServer(t *testing.T) {
	r := newRoad(t, server.Config{})
	driving := r.join(SteadyLink(), client.Config{})
	watching := r.join(SteadyLink(), client.Config{})
	var spawns, played, flashes int
	FlashRPC.Handle(watching.World(), func(world.Call, Flash) { flashes++ })
	watching.World().WatchEntities(func(e world.Entity) {
		spawns++
		if _, onServer := r.World.Find(e.ID()); !onServer {
			t.Errorf("the watcher was told of %v, which the server does not have", e)
		}
	}, nil)
	r.extra = func(w *world.World) {
		for e, wheel := range edges.WheelCommand.Each(w) {
			if !wheel.Horn || w.Tick()%10 != 0 {
				continue
			}
			puff, err := w.SpawnPredicted(e, PoseChannel.With(Pose{}))
			r.Must(err)
			PoseChannel.Get(puff).X = 3
			r.Must(FlashRPC.Play(e, Flash{}))
			played += int(wire.Bit(w.IsServer()))
		}
	}
	driving.wheel.Horn = true
	r.Net.Advance(time.Second)
	driving.wheel.Horn = false
	r.Net.Advance(time.Second)
	Expect(t, "what the server did", played, 6)
	Expect(t, "spawns", spawns, played)
	Expect(t, "effects", flashes, played)
	r.Settle()
}

func TestTheGameChoosesWhichEntitiesFallBackToInterpolation(t *testing.T) {
	r := newRoad(t, server.Config{})
	other := r.join(SteadyLink(), client.Config{})
	d := r.join(SteadyLink(), client.Config{})
	ball, crate := r.spawnCrate(edges.Crate{}), r.spawnCrate(edges.Crate{})
	r.extra = func(w *world.World) {
		if !w.IsServer() {
			return
		}
		for _, crate := range edges.CrateChannel.All(w) {
			crate.X++
		}
		for _, car := range edges.CarChannel.All(w) {
			car.X++
		}
	}
	// alwaysPredicted lists the entities that stay predicted for three seconds, although they are always wrong.
	alwaysPredicted := func() (names []string) {
		r.Net.Advance(3 * time.Second)
		entities := map[string]world.Entity{"ball": ball, "crate": crate, "other": other.car, "own": d.car}
		for range 180 {
			r.Net.Advance(oneTick)
			maps.DeleteFunc(entities, func(_ string, e world.Entity) bool { return !d.predicts(e) })
		}
		return slices.Sorted(maps.Keys(entities))
	}
	Expect(t, "by default", fmt.Sprint(alwaysPredicted()), "[other own]")
	d.World().KeepPredicting(func(e world.Entity) bool { return e.ID() == ball.ID() })
	Expect(t, "with a rule", fmt.Sprint(alwaysPredicted()), "[ball own]")
	d.World().KeepPredicting(nil)
	Expect(t, "with the rule removed", fmt.Sprint(alwaysPredicted()), "[other own]")
}

func TestARewindMovesOnlyWhatTheShooterInterpolates(t *testing.T) {
	r := newRoad(t, server.Config{})
	target := r.join(SteadyLink(), client.Config{})
	target.wheel.Throttle = 1
	predicting := r.join(SteadyLink(), client.Config{})
	released := r.joinWithWire(1, SteadyLink(), client.Config{})
	ownOnly := r.join(SteadyLink(), client.Config{})
	ownOnly.World().PredictOwnOnly(true)
	r.Net.Advance(time.Second)
	isRewound := func(shooter *driver) (rewound bool) {
		now := edges.CarChannel.Get(target.car).X
		r.World.Rewind(shooter.car, func() { rewound = edges.CarChannel.Get(target.car).X < now })
		return rewound
	}
	Expect(t, "for a client that predicts the target", isRewound(predicting), false)
	Expect(t, "for a client of wire version 1", isRewound(released), true)
	Expect(t, "for a client that predicts only its own", isRewound(ownOnly), true)
}
