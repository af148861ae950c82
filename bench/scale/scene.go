// Package scale runs a server with many entities and clients, to measure what replication costs it.
//
//net:layer adapter
package scale

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/netgen-go/netgen/bench/player"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

//go:generate go tool netgen

// Avatar is a [player.Player] with room for a larger world.
//
//net:channel prediction=interpolate
type Avatar struct {
	Pos    player.Vec3 `net:"step=0.002,min=-4096,max=4096"`
	Rot    player.Quat `net:"quat,bits=12"`
	Vel    player.Vec3 `net:"step=0.01,min=-128,max=128"`
	Yaw    float32     `net:"angle=360,step=0.1"`
	Pitch  float32     `net:"angle=360,min=-180,step=0.1"`
	Flags  uint16
	Slot   int8
	Weapon int32
	Tick   uint32
}

// TicksPerSnapshot is at 60 ticks and 20 snapshots a second.
const TicksPerSnapshot = 3

// spacing is the side of the ground that each entity has, in metres.
const spacing = 9

// Scene is what a world holds. Each client owns one of the movers.
type Scene struct {
	// Movers and Idle share a square, and Outlying are idle beyond it, out of everyone's sight.
	Movers, Idle, Outlying int
	// InView is how many of them a client sees, on average.
	InView int
	// Detail turns on the default levels of detail. Without it all that is in view goes in every snapshot.
	Detail bool
	// MixedDelays gives each puppet its own round trip, from one tick to twelve.
	MixedDelays bool
	Workers     int
	// More is any other protocol that the clients have, and Equip what gives their movers its parts.
	More  *world.Protocol
	Equip func(world.Entity) error
}

// World is a server whose movers each follow a recorded player, about a home of their own.
type World struct {
	*server.Server
	// Step runs on each tick, if it is set.
	Step   func()
	scene  Scene
	motion []player.Player
	movers []mover
	// unclaimed is the movers that are far enough from the edge to have a full view.
	unclaimed []world.Entity
	failures  error
}

type mover struct {
	entity world.Entity
	home   player.Vec3
	frame  int
}

// NewWorld returns the world of a scene, which moves only in [World.Move].
func NewWorld(scene Scene, motion []player.Player) (w *World, err error) {
	// What is in view reaches about halfway into the default margin.
	radius := spacing * float32(math.Sqrt(float64(scene.InView)/math.Pi)) / 1.05
	interest := server.Interest{Radius: radius, Positions: []world.Position{
		AvatarChannel.Position(func(a *Avatar) (x, y float32) { return a.Pos.X, a.Pos.Y }),
	}}
	if !scene.Detail {
		interest.Full = 2 * radius
	}
	w = &World{scene: scene, motion: motion}
	protocol := Protocol
	if scene.More != nil {
		protocol = world.Compose(Protocol, scene.More)
	}
	w.Server, err = server.New(protocol, server.Config{
		Interest: interest, Workers: scene.Workers, MaxPeers: scene.Movers, OnJoin: w.join,
		Step: func(*world.World) {
			if w.Step != nil {
				w.Step()
			}
		},
		OnError: func(err error) { w.failures = errors.Join(w.failures, err) },
	})
	if err != nil {
		return nil, err
	}
	return w, w.populate(scene, radius)
}

func (w *World) populate(scene Scene, radius float32) error {
	random := rand.New(rand.NewPCG(1, 0))
	side := spacing * float32(math.Sqrt(float64(scene.Movers+scene.Idle)))
	outer := spacing * float32(math.Sqrt(float64(scene.Outlying)))
	for i := range scene.Movers + scene.Idle + scene.Outlying {
		m := mover{home: player.Vec3{X: side * (random.Float32() - 0.5), Y: side * (random.Float32() - 0.5)}, frame: random.IntN(len(w.motion))}
		if i >= scene.Movers+scene.Idle {
			m.home = player.Vec3{X: side + outer*random.Float32(), Y: outer * (random.Float32() - 0.5)}
		}
		var err error
		if m.entity, err = w.World().Spawn(world.Server, AvatarChannel.With(w.pose(&m))); err != nil {
			return err
		}
		if i >= scene.Movers {
			continue
		}
		if w.movers = append(w.movers, m); max(m.home.X, -m.home.X, m.home.Y, -m.home.Y) < side/2-1.5*radius {
			w.unclaimed = append(w.unclaimed, m.entity)
		}
	}
	return nil
}

func (w *World) pose(m *mover) Avatar {
	a := Avatar(w.motion[m.frame])
	a.Pos.X, a.Pos.Y = a.Pos.X+m.home.X, a.Pos.Y+m.home.Y
	return a
}

func (w *World) join(_ *world.World, peer world.Peer) error {
	if len(w.unclaimed) == 0 {
		return errors.New("the scene has too few movers for another client")
	}
	e := w.unclaimed[0]
	w.unclaimed = w.unclaimed[1:]
	if w.scene.Equip != nil {
		if err := w.scene.Equip(e); err != nil {
			return err
		}
	}
	return errors.Join(e.SetOwner(peer), e.Keep())
}

// Move takes every mover on by one snapshot.
func (w *World) Move() {
	for i := range w.movers {
		m := &w.movers[i]
		m.frame = (m.frame + 1) % len(w.motion)
		*AvatarChannel.Get(m.entity) = w.pose(m)
	}
}

// Err returns all that the server has reported.
func (w *World) Err() error { return w.failures }
