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

// TicksPerSnapshot follows from the server's default rates of 60 ticks and 20 snapshots a second.
const TicksPerSnapshot = 3

// spacing sets the density of entities. On average, each entity has a square of this many metres on a side.
const spacing = 9

// Scene describes the entities in a benchmark's world. Each client owns one of the moving entities.
type Scene struct {
	// Movers is the number of moving entities, which are spread over one square.
	Movers int
	// Idle is the number of motionless entities in the same square as the movers.
	Idle int
	// Outlying is the number of motionless entities outside that square, where no client sees them.
	Outlying int
	// InView is how many entities a client sees, on average.
	InView int
	// Detail turns on the default levels of detail. Without it, every entity in view is sent in every snapshot.
	Detail bool
	// MixedDelays gives each fake client a random round trip of 1 to 12 ticks.
	MixedDelays bool
	// Workers is passed to the server's Config.
	Workers int
	// More, if set, is a second protocol that the server and its clients use.
	More *world.Protocol
	// Equip, if set, is called with the mover that a joining client will own, to add channels or commands from More.
	Equip func(world.Entity) error
}

// World is a benchmark's server. Each of its movers replays recorded player motion, offset to a home position of its
// own.
type World struct {
	*server.Server
	// Step runs on each tick, if it is set.
	Step  func()
	scene Scene
	// motion holds the recorded samples that the movers step through.
	motion []player.Player
	movers []mover
	// unclaimed lists the movers that a joining client can be given. They are far enough from the square's edge to have
	// a full view.
	unclaimed []world.Entity
	// failures joins every error that the server has reported.
	failures error
}

type mover struct {
	entity world.Entity
	// home is added to the position in each recorded sample.
	home player.Vec3
	// frame is the index of the mover's current sample in World.motion.
	frame int
}

// NewWorld creates a server with a scene's entities. The entities move only when [World.Move] is called.
func NewWorld(scene Scene, motion []player.Player) (w *World, err error) {
	// Entities stay in view for a margin beyond the radius. Dividing by 1.05 allows for about half of the default
	// margin.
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

// populate spawns the scene's entities at random positions.
func (w *World) populate(scene Scene, radius float32) error {
	random := rand.New(rand.NewPCG(1, 0))
	side := spacing * float32(math.Sqrt(float64(scene.Movers+scene.Idle)))
	outer := spacing * float32(math.Sqrt(float64(scene.Outlying)))
	for i := range scene.Movers + scene.Idle + scene.Outlying {
		m := mover{
			home:  player.Vec3{X: side * (random.Float32() - 0.5), Y: side * (random.Float32() - 0.5)},
			frame: random.IntN(len(w.motion)),
		}
		if i >= scene.Movers+scene.Idle {
			m.home = player.Vec3{X: side + outer*random.Float32(), Y: outer * (random.Float32() - 0.5)}
		}
		var err error
		m.entity, err = w.World().Spawn(world.Server, AvatarChannel.With(w.pose(&m)))
		if err != nil {
			return err
		}
		if i >= scene.Movers {
			continue
		}
		w.movers = append(w.movers, m)
		distanceFromCentre := max(m.home.X, -m.home.X, m.home.Y, -m.home.Y)
		if distanceFromCentre < side/2-1.5*radius {
			w.unclaimed = append(w.unclaimed, m.entity)
		}
	}
	return nil
}

func (w *World) pose(m *mover) Avatar {
	a := Avatar(w.motion[m.frame])
	a.Pos.X += m.home.X
	a.Pos.Y += m.home.Y
	return a
}

// join gives a new player the next unclaimed mover.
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

// Move advances every mover to its next recorded sample.
func (w *World) Move() {
	for i := range w.movers {
		m := &w.movers[i]
		m.frame = (m.frame + 1) % len(w.motion)
		*AvatarChannel.Get(m.entity) = w.pose(m)
	}
}

// Err returns every error that the server has reported.
func (w *World) Err() error { return w.failures }
