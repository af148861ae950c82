package client_test

import (
	"math"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// ferrySpeed is in metres a second.
const ferrySpeed = 5

// ferry is a match with an interpolated platform that moves steadily, and one player who predicts.
type ferry struct {
	*Match
	player   *client.Client
	platform world.Entity
	// stick is the X of the player's command.
	stick float32
}

// carry is the game's Step. A Runner is in the world's coordinates, and moves by its own Speed. A Stance is relative.
func carry(w *world.World) {
	for _, runner := range RunnerChannel.Simulated(w) {
		runner.X += runner.Speed * w.Delta()
	}
	for e, pad := range PadCommand.Each(w) {
		if stance := edges.StanceChannel.Get(e); stance != nil {
			stance.X += pad.X * w.Delta()
		}
	}
}

func newFerry(t *testing.T, link nettest.Link) *ferry {
	f := &ferry{Match: NewEdgeMatch(t, server.Config{})}
	f.platform = f.Spawn(world.Server, PoseChannel.With(Pose{X: 100}))
	f.Step = func() {
		PoseChannel.Get(f.platform).X += ferrySpeed * f.World.Delta()
		carry(f.World)
	}
	f.player = f.Dial(link, client.Config{Step: carry, Input: func(w *world.World) {
		for e := range PadCommand.Each(w) {
			f.Must(PadCommand.Set(e, Pad{X: f.stick}))
		}
	}})
	f.Await(f.player, client.Connected)
	return f
}

// draw calls frame 144 times a second, after updating the player's client.
func (f *ferry) draw(d time.Duration, frame func()) {
	const frameTime = time.Second / 144
	for range d / frameTime {
		f.Net.Advance(frameTime)
		f.player.Update(f.Net.Now())
		frame()
	}
}

func (f *ferry) drawnPlatform() float32 { return PoseChannel.View(CopyOn(f.player, f.platform)).X }

// spawnRunner spawns a Runner that keeps pace with the platform, one metre from its centre.
func (f *ferry) spawnRunner(owner world.Peer) world.Entity {
	return f.Spawn(owner, RunnerChannel.With(Runner{X: PoseChannel.Get(f.platform).X + 1, Speed: ferrySpeed}))
}

// slip returns the furthest that a Runner is drawn from its place on the platform in two seconds.
func (f *ferry) slip(runner world.Entity) (most float64) {
	f.draw(2*time.Second, func() {
		most = max(most, math.Abs(float64(RunnerChannel.View(CopyOn(f.player, runner)).X-f.drawnPlatform()-1)))
	})
	return most
}

func TestAPredictedRiderIsDrawnOnItsPlatform(t *testing.T) {
	f := newFerry(t, nettest.Link{Delay: 50 * time.Millisecond, Loss: 0.05})
	rider := f.spawnRunner(PeerOf(f.player))
	stranger := f.spawnRunner(world.Server)
	f.Net.Advance(3 * time.Second)
	if slip := f.slip(rider); slip < 1 {
		t.Fatalf("with no parent the rider slips only %v m, so the test shows nothing", slip)
	}

	// The platform catches up with the rider, and later falls back, both without a jump.
	last := f.drawnPlatform()
	movesGently := func() {
		if step := math.Abs(float64(f.drawnPlatform() - last)); step > 0.2 {
			t.Fatalf("the platform jumped by %v m", step)
		}
		last = f.drawnPlatform()
	}
	f.Must(rider.SetParent(f.platform))
	f.Must(stranger.SetParent(f.platform))
	f.draw(2*time.Second, movesGently)
	Expect(t, "the rider is predicted", CopyOn(f.player, rider).Predicted(), true)
	for _, runner := range []world.Entity{rider, stranger} {
		if slip := f.slip(runner); slip > 0.06 {
			t.Errorf("%v slips by %v m", runner, slip)
		}
	}

	last = f.drawnPlatform()
	f.Must(rider.SetParent(world.Entity{}))
	f.draw(2*time.Second, movesGently)
	if slip := f.slip(stranger); slip > 0.02 {
		t.Errorf("back in the past, the stranger slips by %v m", slip)
	}
}

func TestAPlatformThatStopsIsDrawnWhereItStopped(t *testing.T) {
	for _, isSentWhole := range []bool{false, true} {
		f := newFerry(t, SteadyLink())
		f.Must(f.Spawn(PeerOf(f.player), RunnerChannel.With(Runner{})).SetParent(f.platform))
		f.Net.Advance(3 * time.Second)
		f.Step = func() {}
		if isSentWhole {
			PoseChannel.Get(f.platform).X += 0.1
			f.Must(ScoreChannel.Set(f.platform, Score{}))
		}
		f.draw(2*time.Second, func() {})
		ExpectNear(t, "the platform", f.drawnPlatform(), PoseChannel.Get(f.platform).X, 0.002)
	}
}

func TestRelativeChildrenAndMereGroupsLeaveAPlatformInThePast(t *testing.T) {
	f := newFerry(t, SteadyLink())
	f.Net.Advance(time.Second)
	lag := func() float32 {
		f.draw(2*time.Second, func() {})
		return PoseChannel.Get(f.platform).X - f.drawnPlatform()
	}
	alone := lag()
	f.Must(f.Spawn(PeerOf(f.player), edges.StanceChannel.With(edges.Stance{})).SetParent(f.platform))
	ExpectNear(t, "with a relative rider", lag(), alone, 0.1)

	scene := f.Spawn(world.Server)
	f.Must(f.platform.SetParent(scene))
	f.Must(f.spawnRunner(PeerOf(f.player)).SetParent(scene))
	ExpectNear(t, "beside a predicted sibling", lag(), alone, 0.1)
}

func TestAChangeOfParentNeverShowsTheOldCoordinatesOnTheNewParent(t *testing.T) {
	for seed := range 6 {
		f := newFerry(t, nettest.Link{Delay: time.Duration(20+seed) * time.Millisecond, Loss: 0.25})
		f.stick = 0.1
		ashore := func() float32 { return PoseChannel.Get(f.platform).X + 1 }
		sword := f.Spawn(world.Server, edges.GripChannel.With(edges.Grip{X: ashore()}))
		rider := f.Spawn(PeerOf(f.player), PadCommand.Attach(), edges.StanceChannel.With(edges.Stance{X: ashore()}))
		f.Net.Advance(2 * time.Second)

		check := func(e world.Entity, x float32) {
			if e.Parent().Alive() {
				x += f.drawnPlatform()
			}
			// Mixing the two kinds of coordinates gives about 0 or about 200.
			if math.Abs(float64(x-f.drawnPlatform())) > 20 {
				t.Fatalf("seed %d: %v is drawn at %v, and the platform at %v", seed, e, x, f.drawnPlatform())
			}
		}
		for round := range 10 {
			parent, x := f.platform, float32(1)
			if round%2 == 1 {
				parent, x = world.Entity{}, ashore()
			}
			f.Must(sword.SetParent(parent))
			f.Must(rider.SetParent(parent))
			edges.GripChannel.Get(sword).X = x
			edges.StanceChannel.Get(rider).X = x
			f.draw(700*time.Millisecond, func() {
				check(CopyOn(f.player, sword), edges.GripChannel.View(CopyOn(f.player, sword)).X)
				check(CopyOn(f.player, rider), edges.StanceChannel.View(CopyOn(f.player, rider)).X)
			})
		}
	}
}

func TestAChildJumpsWhenItsParentTeleports(t *testing.T) {
	f := newFerry(t, SteadyLink())
	stranger := f.spawnRunner(world.Server)
	f.Must(stranger.SetParent(f.platform))
	f.Net.Advance(time.Second)
	PoseChannel.Get(f.platform).X += 300
	RunnerChannel.Get(stranger).X += 300
	f.platform.Teleport()
	if slip := f.slip(stranger); slip > 0.02 {
		t.Errorf("it slips by %v m", slip)
	}
}

func TestAPlatformThatTeleportsStaysUnderAPredictedRider(t *testing.T) {
	f := newFerry(t, SteadyLink())
	rider := f.spawnRunner(PeerOf(f.player))
	f.Must(rider.SetParent(f.platform))
	f.Net.Advance(3 * time.Second)
	PoseChannel.Get(f.platform).X += 300
	RunnerChannel.Get(rider).X += 300
	f.platform.Teleport()
	if slip := f.slip(rider); slip > 0.1 {
		t.Errorf("it slips by %v m", slip)
	}
}

func TestAChildKeepsUpWhenItsParentBoardsAndLeaves(t *testing.T) {
	for _, isPredicted := range []bool{false, true} {
		f := newFerry(t, SteadyLink())
		owner := world.Server
		if isPredicted {
			owner = PeerOf(f.player)
		}
		knight, sword := f.spawnRunner(owner), f.spawnRunner(world.Server)
		f.Must(sword.SetParent(knight))
		f.Net.Advance(3 * time.Second)
		for _, parent := range []world.Entity{f.platform, {}} {
			f.Must(knight.SetParent(parent))
			f.draw(time.Second, func() {
				gap := RunnerChannel.View(CopyOn(f.player, knight)).X - RunnerChannel.View(CopyOn(f.player, sword)).X
				if math.Abs(float64(gap)) > 0.1 {
					t.Fatalf("predicted %v, parent %v: the sword is %v m behind", isPredicted, parent, gap)
				}
			})
		}
	}
}

func TestAnEntityStaysInSightWhenItsNewParentHasJustSpawned(t *testing.T) {
	f := newFerry(t, SteadyLink())
	knight := f.spawnRunner(world.Server)
	f.Net.Advance(time.Second)
	f.Must(knight.SetParent(f.Spawn(world.Server, PoseChannel.With(Pose{}))))
	f.draw(time.Second, func() {
		seen := CopyOn(f.player, knight)
		if RunnerChannel.View(seen) == nil || seen.Parent().Alive() && PoseChannel.View(seen.Parent()) == nil {
			t.Fatal("the knight or his parent is not drawn")
		}
	})
}

func TestTheServerDoesNotRewindAPlatformThatTheShooterRides(t *testing.T) {
	f := newFerry(t, SteadyLink())
	rider := f.Spawn(PeerOf(f.player), RunnerChannel.With(Runner{}), PadCommand.Attach())
	rewoundBy := func() (metres float32) {
		f.Net.Advance(3 * time.Second)
		now := PoseChannel.Get(f.platform).X
		f.World.Rewind(rider, func() { metres = now - PoseChannel.Get(f.platform).X })
		return metres
	}
	Expect(t, "it is rewound for a bystander", rewoundBy() > 0.5, true)
	f.Must(rider.SetParent(f.platform))
	Expect(t, "metres for a rider", rewoundBy(), 0)
}

func TestAPredictedDespawnHidesTheChildrenToo(t *testing.T) {
	m := NewMatch(t, server.Config{})
	var doomed world.Entity
	c := m.Dial(SteadyLink(), client.Config{Step: func(*world.World) {
		if doomed.Alive() {
			m.Must(doomed.Despawn())
		}
	}})
	m.Await(c, client.Connected)
	rocket := m.Spawn(PeerOf(c), RunnerChannel.With(Runner{}))
	m.Must(m.Spawn(world.Server, ScoreChannel.With(Score{})).SetParent(rocket))
	m.Net.Advance(2 * time.Second)
	doomed = CopyOn(c, rocket)
	m.Net.Advance(SnapshotInterval)
	for e := range ScoreChannel.All(c.World()) {
		t.Errorf("%v is still in the loops", e)
	}
}
