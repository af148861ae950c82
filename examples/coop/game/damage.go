package game

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/session/rules"
	"github.com/netgen-go/netgen/runtime/world"
)

// Hit is a player's claim to have shot something. The player sends it with SendAbout, about their own survivor.
// It has no field for the attacker, because the server knows which connection sent it.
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
	// Attacker is world.Server for a walker's bite.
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
	// maxStrikes is the number of impossible hit claims after which a player is kicked.
	maxStrikes = 5
)

// shotLimits returns the bounds that an honest player's shots stay within.
func shotLimits() rules.Limits {
	return rules.Limits{
		Interval: ShotInterval,
		Range:    Range,
		Speed:    walkSpeed + walkerSpeed,
		Leap:     dashLength,
		Latency:  time.Second,
		Strikes:  maxStrikes,
	}
}

// handleHit judges a player's claim to a hit. It applies the damage if the shot was possible,
// and kicks a player who has made too many impossible claims.
func (m *Match) handleHit(w *world.World, call world.Call, hit Hit) {
	shooter := call.Entity
	target, _ := w.Find(hit.Target)
	isEnemy := alive(target) && target.Owner() == world.Server
	if !isEnemy || !canFire(w, shooter) {
		return // This does not count as cheating. With lag, an honest player may shoot at a target that just died.
	}

	claim := rules.Claim{
		Drift: hit.From.Distance(TransformChannel.Get(shooter).Pos),
		Reach: hit.From.Distance(TransformChannel.Get(target).Pos),
	}
	conduct := m.conduct[call.From]
	kick, err := conduct.Judge(w, shotLimits(), claim)
	m.conduct[call.From] = conduct
	if kick {
		m.Kick(call.From, fmt.Sprintf("%d impossible shots; the last was %v", maxStrikes, err))
	}
	if err != nil {
		return
	}

	WeaponChannel.Get(shooter).Rounds--
	hurt(target, shotDamage)
	m.check(DamageRPC.Broadcast(w, Damage{Attacker: call.From, Target: hit.Target, Amount: shotDamage}))
}

// canFire reports whether an entity is alive and has a loaded gun.
func canFire(w *world.World, e world.Entity) bool {
	gun := WeaponChannel.Get(e)
	return gun != nil && alive(e) && gun.Rounds > 0 && w.Tick() >= gun.ReadyAt
}

func hurt(e world.Entity, points uint8) {
	health := HealthChannel.Get(e)
	health.Points -= min(health.Points, points)
}

// alive reports whether an entity exists and has health left.
func alive(e world.Entity) bool {
	health := HealthChannel.Get(e)
	return health != nil && health.Points > 0
}
