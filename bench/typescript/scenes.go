package main

import (
	"github.com/netgen-go/netgen/bench/typescript/game"
	"github.com/netgen-go/netgen/examples/replay/trace"
	"github.com/netgen-go/netgen/runtime/world"
)

const snapshotRate = 20

// scene is a match with one player, whose client is updated once in each of the server's ticks.
type scene struct {
	name     string
	cast     cast
	movement *trace.Trace
	tickRate int
	// isLossy gives the link a round trip of several ticks, and makes it lose some of the server's datagrams.
	isLossy bool
}

// cast turns the rows of a trace into the entities of one channel.
type cast struct {
	// channel is the channel's name in node/game.ts.
	channel string
	spawn   func(w *world.World, player world.Peer, row trace.Row) (world.Entity, error)
	move    func(e world.Entity, row trace.Row)
	// position returns where an entity is on the server.
	position func(e world.Entity) [3]float64
}

// following returns a cast of the server's own entities, whose values follow the trace.
func following[T any](
	name string, channel *world.Channel[T], valueOf func(trace.Row) T, positionOf func(*T) [3]float64,
) cast {
	return cast{
		channel: name,
		spawn: func(w *world.World, _ world.Peer, row trace.Row) (world.Entity, error) {
			return w.Spawn(world.Server, channel.With(valueOf(row)))
		},
		move:     func(e world.Entity, row trace.Row) { *channel.Get(e) = valueOf(row) },
		position: func(e world.Entity) [3]float64 { return positionOf(channel.Get(e)) },
	}
}

func movers() cast {
	valueOf := func(row trace.Row) game.Mover { return game.Mover{Pos: row.Pos, Yaw: row.Yaw, Pitch: row.Pitch} }
	return following("mover", game.MoverChannel, valueOf, func(m *game.Mover) [3]float64 { return m.Pos })
}

func gliders() cast {
	valueOf := func(row trace.Row) game.Glider { return game.Glider{Pos: row.Pos, Yaw: row.Yaw, Pitch: row.Pitch} }
	return following("glider", game.GliderChannel, valueOf, func(g *game.Glider) [3]float64 { return g.Pos })
}

func bodies() cast {
	valueOf := func(row trace.Row) game.Body {
		body := game.Body{Flags: uint32(row.Flags), IsAirborne: row.Vel[2] != 0}
		for axis := range row.Pos {
			body.Pos[axis] = float32(row.Pos[axis])
			body.Vel[axis] = float32(row.Vel[axis])
		}
		for i, part := range row.Rot {
			body.Rot[i] = float32(part)
		}
		return body
	}
	return following("body", game.BodyChannel, valueOf, func(b *game.Body) [3]float64 {
		return [3]float64{float64(b.Pos[0]), float64(b.Pos[1]), float64(b.Pos[2])}
	})
}

// runners returns a cast of the player's entities, which the player's commands move. The server also pushes each one
// sideways by shove in every tick, which the client does not foresee.
func runners(shove float64) cast {
	return cast{
		channel: "runner",
		spawn: func(w *world.World, player world.Peer, row trace.Row) (world.Entity, error) {
			return w.Spawn(player, game.RunnerChannel.With(game.Runner{Pos: row.Pos}), game.StickCommand.Attach())
		},
		move:     func(e world.Entity, _ trace.Row) { game.RunnerChannel.Get(e).Pos[1] += shove },
		position: func(e world.Entity) [3]float64 { return game.RunnerChannel.Get(e).Pos },
	}
}

// traceScenes returns the two scenes that node/time.ts needs for a trace. Each tick of the trace is a snapshot.
func traceScenes(name string, movement *trace.Trace) []scene {
	return []scene{
		{name: name, cast: movers(), movement: movement, tickRate: snapshotRate},
		{name: name, cast: gliders(), movement: movement, tickRate: snapshotRate},
	}
}

// steadyScenes returns the scenes for node/garbage.ts. Each comes twice, first with few entities and then with many.
func steadyScenes() (scenes []scene) {
	const tickRate, seconds = 60, 30
	add := func(name string, cast cast, counts ...int) {
		for _, count := range counts {
			movement := trace.Synthetic(count, seconds*tickRate, 1)
			s := scene{name: name, cast: cast, movement: movement, tickRate: tickRate, isLossy: true}
			scenes = append(scenes, s)
		}
	}
	add("plain", movers(), 10, 100)
	add("interpolated", gliders(), 10, 100)
	add("interpolated rigid bodies", bodies(), 10, 100)
	add("predicted", runners(0), 2, 20)
	add("predicted, and wrong at every snapshot", runners(0.01), 2, 20)
	return scenes
}
