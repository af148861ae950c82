package game

import (
	"fmt"
	"time"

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
	// latency is how far behind the server an honest player's view may be. It also
	// lets that much of their shots arrive bunched.
	latency = time.Second
	// maxViolations is how many impossible claims get a player kicked.
	maxViolations = 5
)

// conduct is what the server remembers of one player's claims.
type conduct struct {
	cooledAt   world.Tick
	violations int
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
	c := m.conduct[call.From]
	if reason := c.judge(w, TransformChannel.Get(call.Entity).Pos, TransformChannel.Get(target).Pos, hit.From); reason != "" {
		if c.violations++; c.violations >= maxViolations {
			m.Kick(call.From, fmt.Sprintf("%d impossible shots; the last was %s", c.violations, reason))
		}
		return
	}
	gun.Rounds--
	health.Points -= min(health.Points, shotDamage)
	m.check(DamageRPC.Broadcast(w, Damage{Attacker: call.From, Target: hit.Target, Amount: shotDamage}))
}

// judge returns what is impossible about a shot, if anything is.
func (c *conduct) judge(w *world.World, shooter, target, claimed Vec3) string {
	const drift = (walkSpeed + threatSpeed) * float32(latency/time.Second)
	cooledAt := max(c.cooledAt, w.Tick()) + ticks(w, ShotInterval)
	switch {
	case cooledAt > w.Tick()+ticks(w, ShotInterval+latency):
		return "faster than the gun fires"
	case claimed.Distance(shooter) > drift+dashLength:
		return "from further than anyone can run"
	case claimed.Distance(target) > Range+drift:
		return "beyond the gun's range"
	}
	c.cooledAt = cooledAt
	return ""
}

func alive(e world.Entity) bool {
	health := HealthChannel.Get(e)
	return health != nil && health.Points > 0
}
