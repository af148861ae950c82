package game

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	tiers        = 2
	wavesPerTier = 2
	walkerSpeed  = 2 // in metres a second
	// spawnDistance is the radius, in metres, of the circle on which a wave's walkers appear.
	spawnDistance = 40
	biteDamage    = 10
)

// record appends an event to the match's log.
func (m *Match) record(w *world.World, event Event) { m.check(Events.Append(w.Root(), event)) }

// stepWaves moves the walkers, and starts or ends a wave when that is due.
func (m *Match) stepWaves(w *world.World, anyoneReady bool) {
	walkers := 0
	for e := range HealthChannel.All(w) {
		if e.Prefab() == Walker.ID() {
			walkers++
			m.stepWalker(w, e)
		}
	}

	threat := ThreatChannel.Get(w.Root())
	_, anyoneAlive := Nearest(w, Vec3{}, Survivor)
	switch {
	case threat.InProgress && !anyoneAlive:
		m.record(w, Event{Kind: Defeat})
	case threat.InProgress && walkers == 0:
		threat.InProgress = false
		m.endWave(w, threat)
	case !threat.InProgress && anyoneReady:
		m.startWave(w, threat)
	}
}

// startWave spawns the next wave's walkers, spread evenly round a circle.
func (m *Match) startWave(w *world.World, threat *Threat) {
	if threat.Tier == 0 || threat.Wave == wavesPerTier {
		threat.Tier++
		threat.Wave = 0
		m.record(w, Event{Kind: TierActivated, Value: int32(threat.Tier)})
		// Replace the log's old events with a summary. A late joiner needs the score, and not every kill.
		m.check(Events.Compact(w.Root(), m.Session))
	}
	threat.Wave++
	threat.InProgress = true
	m.record(w, Event{Kind: WaveActivated, Value: int32(threat.Wave)})

	count := 4 * int(threat.Tier+threat.Wave)
	for i := range count {
		y, x := math.Sincos(2 * math.Pi * float64(i) / float64(count))
		pos := Vec3{X: spawnDistance * float32(x), Y: spawnDistance * float32(y)}
		_, err := Walker.Spawn(w, world.Server, TransformChannel.With(Transform{Pos: pos}))
		m.check(err)
	}
}

// endWave spawns the reward for a beaten wave, and declares victory after the last wave.
func (m *Match) endWave(w *world.World, threat *Threat) {
	reward, err := Crate.Spawn(w, world.Server, TransformChannel.With(Transform{}))
	m.check(err)
	wavesBeaten := int32(threat.Tier-1)*wavesPerTier + int32(threat.Wave)
	m.record(w, Event{Kind: RewardSpawned, Value: wavesBeaten, Entity: reward.ID()})
	if threat.Tier == tiers && threat.Wave == wavesPerTier {
		m.record(w, Event{Kind: Victory})
	}
}

// stepWalker removes a dead walker. A living walker goes to the nearest survivor, and bites once a second.
func (m *Match) stepWalker(w *world.World, e world.Entity) {
	if !alive(e) {
		m.record(w, Event{Kind: ScoreDelta, Value: 10, Entity: e.ID()})
		m.check(e.Despawn())
		return
	}
	pos := &TransformChannel.Get(e).Pos
	prey, found := Nearest(w, *pos, Survivor)
	if !found {
		return
	}

	goal := TransformChannel.Get(prey).Pos
	if distance := pos.Distance(goal); distance > 1 {
		share := walkerSpeed * w.Delta() / distance
		pos.X += (goal.X - pos.X) * share
		pos.Y += (goal.Y - pos.Y) * share
	} else if w.Tick()%ticksIn(w, time.Second) == 0 {
		hurt(prey, biteDamage)
		m.check(DamageRPC.Broadcast(w, Damage{Target: prey.ID(), Amount: biteDamage}))
	}
}

// Nearest returns the living entity of a prefab that is closest to a point.
func Nearest(w *world.World, to Vec3, kind *world.Prefab) (nearest world.Entity, found bool) {
	shortest := float32(math.MaxFloat32)
	for e, at := range TransformChannel.All(w) {
		if e.Prefab() != kind.ID() || !alive(e) {
			continue
		}
		if distance := at.Pos.Distance(to); distance < shortest {
			nearest = e
			shortest = distance
		}
	}
	return nearest, nearest.Alive()
}
