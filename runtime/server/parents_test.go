package server_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/hooks"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func spawnChild(m *Match, parent world.Entity, owner world.Peer, parts ...world.Part) world.Entity {
	child := m.Spawn(owner, parts...)
	m.Must(child.SetParent(parent))
	return child
}

// expectTogether plays for two seconds. On each frame a client must have a parent and its linked children, or none
// of them. At the end it must have them only if want is set.
func expectTogether(m *Match, c *client.Client, want bool, parent world.Entity, children ...world.Entity) {
	m.T.Helper()
	for range 240 {
		m.Net.Advance(time.Second / 120)
		copied := CopyOn(c, parent)
		for _, child := range children {
			if seen := CopyOn(c, child); seen.Alive() != copied.Alive() || seen.Parent() != copied {
				m.T.Fatalf("it has the parent: %v; the child: %v, under %v",
					copied.Alive(), seen.Alive(), seen.Parent())
			}
		}
	}
	Expect(m.T, "it has the family", CopyOn(c, parent).Alive(), want)
}

func TestABadParentIsRefusedAndChangesNothing(t *testing.T) {
	m := NewMatch(t, server.Config{})
	chain := []world.Entity{m.Spawn(world.Server)}
	for range limits.MaxAncestors {
		chain = append(chain, spawnChild(m, chain[len(chain)-1], world.Server))
	}
	top, bottom, loose := chain[0], chain[len(chain)-1], m.Spawn(world.Server)
	gone := m.Spawn(world.Server)
	m.Must(gone.Despawn())
	c := m.Join(nettest.Link{})

	ExpectError(t, "itself", loose.SetParent(loose), world.ErrCycle)
	ExpectError(t, "a descendant", chain[1].SetParent(bottom), world.ErrCycle)
	ExpectError(t, "below the deepest", loose.SetParent(bottom), world.ErrTooDeep)
	ExpectError(t, "above the deepest", top.SetParent(loose), world.ErrTooDeep)
	ExpectError(t, "a dead parent", chain[1].SetParent(gone), world.ErrDead)
	ExpectError(t, "a dead child", gone.SetParent(top), world.ErrDead)
	ExpectError(t, "another world's entity", loose.SetParent(CopyOn(c, top)), world.ErrDead)
	ExpectError(t, "the root as a parent", loose.SetParent(m.World.Root()), world.ErrRoot)
	ExpectError(t, "the root as a child", m.World.Root().SetParent(loose), world.ErrRoot)
	ExpectError(t, "on a client", CopyOn(c, loose).SetParent(CopyOn(c, top)), world.ErrNotServer)
	Expect(t, "the parent", chain[1].Parent(), top)
	Expect(t, "no parent", loose.Parent(), world.Entity{})

	// Turning the whole chain over in one tick must not look like a cycle to the client.
	for _, e := range chain {
		m.Must(e.SetParent(world.Entity{}))
	}
	for i := range len(chain) - 1 {
		m.Must(chain[i].SetParent(chain[i+1]))
	}
	m.Settle()
}

func TestChildrenComeInOrderAndTheLoopMayChangeThem(t *testing.T) {
	m := NewMatch(t, server.Config{})
	parent := m.Spawn(world.Server)
	var children []world.Entity
	for range 40 {
		children = append(children, m.Spawn(world.Server))
	}
	for _, child := range slices.Backward(children) {
		m.Must(child.SetParent(parent))
	}
	var visited []world.Entity
	for child := range parent.Children() {
		visited = append(visited, child)
		m.Must(children[len(children)-len(visited)].Despawn())
		spawnChild(m, parent, world.Server)
	}
	Expect(t, "the children", fmt.Sprint(visited), fmt.Sprint(children[:20]))

	small := spawnChild(m, m.Spawn(world.Server), world.Server).Parent()
	Expect(t, "allocations", testing.AllocsPerRun(10, func() {
		for child := range small.Children() {
			visited[0] = child
		}
	}), 0)
}

func TestAChildGoesWithItsParentUnlessItIsAnotherPlayers(t *testing.T) {
	m := NewMatch(t, server.Config{})
	driver, passenger := m.Join(nettest.Link{}), m.Join(RoughLink())
	car := m.Spawn(PeerOf(driver), PoseChannel.With(Pose{}))
	wheel := spawnChild(m, car, world.Server)
	nut := spawnChild(m, wheel, world.Server, PoseChannel.With(Pose{}))
	seat := spawnChild(m, car, PeerOf(driver))
	flag := spawnChild(m, car, PeerOf(driver))
	m.Must(flag.Keep())
	rider := spawnChild(m, car, PeerOf(passenger))
	hat := spawnChild(m, rider, world.Server)
	m.Settle()

	m.Must(m.Server.Kick(PeerOf(driver), "bye"))
	expectTogether(m, passenger, false, car, wheel, seat)
	Expect(t, "the kept flag's owner", CopyOn(passenger, flag).Owner(), world.Server)
	Expect(t, "the kept flag lives", flag.Alive(), true)
	Expect(t, "the kept flag's parent", flag.Parent(), world.Entity{})
	Expect(t, "the nut lives", nut.Alive(), false)
	Expect(t, "the rider's parent", CopyOn(passenger, rider).Parent(), world.Entity{})
	Expect(t, "the hat's parent", CopyOn(passenger, hat).Parent(), CopyOn(passenger, rider))
}

func TestAChildAndItsParentEndTogetherWhicheverIsInterpolated(t *testing.T) {
	moving, still := PoseChannel.With(Pose{}), ScoreChannel.With(Score{})
	for _, parts := range [][2]world.Part{{moving, still}, {still, moving}, {moving, moving}} {
		m := NewMatch(t, server.Config{})
		c := m.Join(SteadyLink())
		parent := m.Spawn(world.Server, parts[0])
		child := spawnChild(m, parent, world.Server, parts[1])
		for range 100 {
			m.Net.Advance(5 * time.Millisecond)
			isParentDrawn := PoseChannel.View(CopyOn(c, parent)) != nil || ScoreChannel.View(CopyOn(c, parent)) != nil
			if ScoreChannel.View(CopyOn(c, child)) != nil && !isParentDrawn {
				t.Fatal("the child is drawn before its parent")
			}
		}
		m.Must(parent.Despawn())
		expectTogether(m, c, false, parent, child)
	}
}

func TestInterestUsesThePositionOfTheTopmostParent(t *testing.T) {
	m := NewMatch(t, server.Config{Interest: InterestWithin90()})
	c := m.Join(RoughLink())
	avatar := m.Spawn(PeerOf(c), BodyAt(0))
	ship := m.Spawn(world.Server, BodyAt(500))
	// The cannon's own position would be in range, and its ball has no position at all.
	cannon := spawnChild(m, ship, world.Server, BodyAt(1))
	ball := spawnChild(m, ship, world.Server)
	m.Must(cannon.AlwaysRelevant(true))
	expectTogether(m, c, false, ship, cannon, ball)

	BodyChannel.Get(ship).Pos.X = 50
	BodyChannel.Get(cannon).Pos.X = -900
	expectTogether(m, c, true, ship, cannon, ball)

	BodyChannel.Get(ship).Pos.X = 500
	island := m.Spawn(world.Server, BodyAt(520))
	expectTogether(m, c, false, ship, cannon, ball)

	// Aboard, the player sees from where the ship is.
	m.Must(avatar.SetParent(ship))
	expectTogether(m, c, true, ship, cannon, ball)
	Expect(t, "it sees the island", CopyOn(c, island).Alive(), true)

	m.Must(cannon.AlwaysRelevant(false))
	m.Must(cannon.SetParent(world.Entity{}))
	m.Settle()
	Expect(t, "it sees the cannon, which is now far away", CopyOn(c, cannon).Alive(), false)
}

func TestARuleHidesAFamilyButNotWhatThePlayerOwns(t *testing.T) {
	for _, interest := range []server.Interest{{}, InterestWithin90()} {
		hidden := map[world.Entity]bool{}
		m := NewMatch(t, server.Config{
			Interest:  interest,
			Relevance: func(_ world.Peer, e world.Entity) bool { return !hidden[e] },
		})
		c := m.Join(RoughLink())
		platform := m.Spawn(world.Server, BodyAt(0))
		lamp := spawnChild(m, platform, world.Server)
		rogue := spawnChild(m, platform, world.Server, BodyAt(0))
		rider := spawnChild(m, platform, PeerOf(c), BodyAt(0))
		hat := spawnChild(m, rider, world.Server)
		hidden[rogue] = true
		expectTogether(m, c, true, platform, lamp)
		Expect(t, "it sees a hidden child", CopyOn(c, rogue).Alive(), false)

		hidden[platform] = true
		hidden[rogue] = false
		expectTogether(m, c, false, platform, lamp)
		Expect(t, "it sees a child of a hidden parent", CopyOn(c, rogue).Alive(), false)
		Expect(t, "the rider's parent", CopyOn(c, rider).Parent(), world.Entity{})
		expectTogether(m, c, true, rider, hat)

		hidden[platform] = false
		expectTogether(m, c, true, platform, lamp, rogue)
		Expect(t, "the rider's parent", CopyOn(c, rider).Parent(), CopyOn(c, platform))
	}
}

func TestAWire1ClientSeesTheSameEntitiesWithNoLinks(t *testing.T) {
	m := NewMatch(t, server.Config{Interest: InterestWithin90()})
	c := m.DialWithWire(1, nettest.Link{}, client.Config{})
	m.Await(c, client.Connected)
	m.Spawn(PeerOf(c), BodyAt(0))
	near := spawnChild(m, m.Spawn(world.Server, BodyAt(5)), world.Server)
	far := spawnChild(m, m.Spawn(world.Server, BodyAt(500)), world.Server)
	m.Settle()
	Expect(t, "it sees the near child", CopyOn(c, near).Alive(), true)
	Expect(t, "it sees the far child", CopyOn(c, far).Alive(), false)
	Expect(t, "the parent", CopyOn(c, near).Parent(), world.Entity{})
}

func TestAJoinToAHugeFamilyIsSpreadAndArrivesWhole(t *testing.T) {
	m := NewEdgeMatch(t, server.Config{Budget: 1 << 22})
	early := m.Spawn(world.Server)
	scene := m.Spawn(world.Server)
	m.Must(early.SetParent(scene))
	for range 12 {
		spawnChild(m, scene, world.Server, edges.BallastChannel.With(edges.Ballast{}))
	}
	m.Net.Advance(time.Second)
	c := m.Dial(nettest.Link{}, client.Config{})
	start := m.Net.Now()
	m.Await(c, client.Connected)
	Expect(t, "the join took several snapshots", m.Net.Now().Sub(start) > 4*SnapshotInterval, true)
	Expect(t, "the children", len(slices.Collect(CopyOn(c, scene).Children())), 13)
}

func TestAFamilyThatIsNewAtAKickArrivesInTheLastMessage(t *testing.T) {
	m := NewMatch(t, server.Config{})
	c := m.Join(nettest.Link{})
	told := 0
	c.World().WatchEntities(func(e world.Entity) {
		if e.Parent().Alive() {
			told++
		}
	}, func(world.Entity) {})
	child := m.Spawn(world.Server)
	parent := m.Spawn(world.Server)
	m.Must(child.SetParent(parent))
	spawnChild(m, parent, world.Server)
	m.Must(m.Server.Kick(PeerOf(c), "bye"))
	m.Await(c, client.Disconnected)
	Expect(t, "children", told, 2)
}

func TestASavedWorldKeepsItsFamilies(t *testing.T) {
	m := NewMatch(t, server.Config{})
	child := m.Spawn(world.Server)
	parent := spawnChild(m, m.Spawn(world.Server), world.Server)
	m.Must(child.SetParent(parent))
	saved, err := m.Server.Save()
	m.Must(err)
	for _, file := range [][]byte{saved, hooks.SaveInOldestFormat(saved)} {
		restored := NewMatch(t, server.Config{Restore: file})
		e, _ := restored.World.Find(child.ID())
		Expect(t, "the grandparent", e.Parent().Parent().ID(), parent.Parent().ID())
		restored.Join(nettest.Link{})
		restored.Settle()
	}
}
