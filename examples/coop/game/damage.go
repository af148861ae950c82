package game

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/session/rules"
	"github.com/netgen-go/netgen/runtime/world"
)

// Hit is a player's claim to have shot something. It is sent about the shooter's
// own entity, and has no field for the attacker: the connection says who that is.
//
//net:rpc rate=20
type Hit struct {
	Target world.ID `net:"nonzero"`
	// From is where the shooter stood, on their own screen.
	From Vec3 `net:"step=0.01,min=-512,max=512"`
}

// Damage tells everyone of a hit that the server has accepted.
//
//net:rpc to=clients
type Damage struct {
	Attacker world.Peer
	Target   world.ID
	Amount   uint8
}

const (
	// ShotInterval is the time between two shots of a gun.
	ShotInterval = 250 * time.Millisecond
	// Range is how far a gun reaches, in metres.
	Range = 30

	shotDamage = 25
	// maxStrikes is how many impossible claims get a player kicked.
	maxStrikes = 5
)

func honest() rules.Limits {
	return rules.Limits{Interval: ShotInterval, Range: Range, Speed: walkSpeed + threatSpeed, Leap: dashLength, Latency: time.Second, Strikes: maxStrikes}
}

func ticks(w *world.World, d time.Duration) world.Tick {
	return world.Tick(float32(d.Seconds())/w.Delta() + 0.5)
}

func (m *Match) handleHit(w *world.World, call world.Call, hit Hit) {
	target, _ := w.Find(hit.Target)
	gun, health := WeaponChannel.Get(call.Entity), HealthChannel.Get(target)
	if gun == nil || !alive(call.Entity) || !alive(target) || target.Owner() != world.Server || gun.Rounds == 0 || w.Tick() < gun.ReadyAt {
		return // honest players race the server to these
	}
	claim := rules.Claim{Drift: hit.From.Distance(TransformChannel.Get(call.Entity).Pos), Reach: hit.From.Distance(TransformChannel.Get(target).Pos)}
	conduct := m.conduct[call.From]
	kick, err := conduct.Judge(w, honest(), claim)
	if m.conduct[call.From] = conduct; kick {
		m.Kick(call.From, fmt.Sprintf("%d impossible shots; the last was %v", maxStrikes, err))
	}
	if err != nil {
		return
	}
	gun.Rounds--
	health.Points -= min(health.Points, shotDamage)
	m.check(DamageRPC.Broadcast(w, Damage{Attacker: call.From, Target: hit.Target, Amount: shotDamage}))
}

func alive(e world.Entity) bool {
	health := HealthChannel.Get(e)
	return health != nil && health.Points > 0
}
