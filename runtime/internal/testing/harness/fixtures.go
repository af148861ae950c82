package harness

import (
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

// BodyAt returns a Body on the X axis, to spawn an entity with.
func BodyAt(x float32) world.Part { return BodyChannel.With(Body{Pos: Vec{X: x}}) }

// Firing reports whether the fire button is down, for PadCommand.Pressed and PadCommand.Released.
func Firing(pad *Pad) bool { return pad.Fire }

// UpTo returns the numbers from 0 to n-1.
func UpTo(n int32) (numbers []int32) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

// InterestWithin90 returns spatial interest with a radius of 90. By default, the levels of detail then
// end at the distances 30 and 60, and the margin is 9.
func InterestWithin90() server.Interest {
	return server.Interest{Radius: 90, Positions: []world.Position{
		BodyChannel.Position(func(b *Body) (x, y float32) { return b.Pos.X, b.Pos.Z }),
		DriftChannel.Position(func(d *Drift) (x, y float32) { return d.X, 0 }),
		PoseChannel.Position(func(p *Pose) (x, y float32) { return p.X, 0 }),
	}}
}

// NewBusyMatch returns a match in which a datagram channel and a stream channel change on every tick,
// and an entity spawns on every tenth tick.
func NewBusyMatch(t testing.TB, seed uint64) *Match {
	m := NewSeededMatch(t, server.Config{}, seed)
	e := m.Spawn(world.Server, BodyChannel.With(Body{}), ScoreChannel.With(Score{}), BagChannel.With(Bag{}))
	m.Step = func() {
		BodyChannel.Get(e).Pos.X += 0.1
		BagChannel.Get(e).Items = make([]int32, m.World.Tick()%7)
		if m.World.Tick()%10 == 0 {
			m.Spawn(world.Server, ScoreChannel.With(Score{Points: 5}))
		}
	}
	return m
}

// DrawPoses updates a client 144 times a second for the given time, and returns the entity's Pose as each
// frame would draw it. Frames in which the client has no such Pose are left out.
func DrawPoses(m *Match, c *client.Client, e world.Entity, d time.Duration) (frames []Pose) {
	const frameTime = time.Second / 144
	for range d / frameTime {
		m.Net.Advance(frameTime)
		c.Update(m.Net.Now())
		if pose := PoseChannel.View(CopyOn(c, e)); pose != nil {
			frames = append(frames, *pose)
		}
	}
	return frames
}

// TerrainSums is what one world has built from the retained logs of Terrain bases and Dig events.
type TerrainSums struct {
	// ByEntity holds a checksum of each entity's log. The checksum depends on the order of the events.
	ByEntity map[world.ID]uint32
	// Resets counts how often the world was told to start a log again from its base.
	Resets int
}

// FollowTerrain follows the terrain logs in a world, and keeps the returned sums up to date.
func FollowTerrain(m *Match, w *world.World) *TerrainSums {
	sums := &TerrainSums{ByEntity: map[world.ID]uint32{}}
	reset := func(e world.Entity, base Terrain) {
		sums.ByEntity[e.ID()] = base.Sum
		sums.Resets++
	}
	apply := func(e world.Entity, dig Dig) {
		sums.ByEntity[e.ID()] = 31*sums.ByEntity[e.ID()] + dig.Depth
	}
	m.Must(world.NewLog(TerrainRPC, DigRPC).Follow(w, reset, apply))
	return sums
}
