package game

import (
	"math"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	tiers, wavesPerTier = 2, 2
	threatSpeed         = 2 // metres a second
	spawnDistance       = 40
	biteDamage          = 10
)

func (m *Match) record(w *world.World, event Event) { m.check(Events.Append(w.Root(), event)) }

func (m *Match) stepWaves(w *world.World, ready bool) {
	threat, walkers := ThreatChannel.Get(w.Root()), 0
	for e := range HealthChannel.All(w) {
		if e.Prefab() == Walker.ID() {
			walkers++
			m.stepWalker(w, e)
		}
	}
	_, anyoneAlive := nearestSurvivor(w, Vec3{})
	switch {
	case threat.InProgress && !anyoneAlive:
		m.record(w, Event{Kind: Defeat})
	case threat.InProgress && walkers == 0:
		threat.InProgress = false
		m.endWave(w, threat)
	case !threat.InProgress && ready:
		m.startWave(w, threat)
	}
}

func (m *Match) startWave(w *world.World, threat *Threat) {
	if threat.Tier == 0 || threat.Wave == wavesPerTier {
		threat.Tier, threat.Wave = threat.Tier+1, 0
		m.record(w, Event{Kind: TierActivated, Value: int32(threat.Tier)})
		// A late joiner needs the score, and not every kill that made it.
		m.check(Events.Compact(w.Root(), m.Session))
	}
	threat.Wave, threat.InProgress = threat.Wave+1, true
	m.record(w, Event{Kind: WaveActivated, Value: int32(threat.Wave)})
	count := 4 * int(threat.Tier+threat.Wave)
	for i := range count {
		y, x := math.Sincos(2 * math.Pi * float64(i) / float64(count))
		_, err := Walker.Spawn(w, world.Server, TransformChannel.With(Transform{Pos: Vec3{X: spawnDistance * float32(x), Y: spawnDistance * float32(y)}}))
		m.check(err)
	}
}

func (m *Match) endWave(w *world.World, threat *Threat) {
	reward, err := Crate.Spawn(w, world.Server, TransformChannel.With(Transform{}))
	m.check(err)
	m.record(w, Event{Kind: RewardSpawned, Value: int32(threat.Tier-1)*wavesPerTier + int32(threat.Wave), Entity: reward.ID()})
	if threat.Tier == tiers && threat.Wave == wavesPerTier {
		m.record(w, Event{Kind: Victory})
	}
}

func (m *Match) stepWalker(w *world.World, e world.Entity) {
	if !alive(e) {
		m.record(w, Event{Kind: ScoreDelta, Value: 10, Entity: e.ID()})
		m.check(e.Despawn())
		return
	}
	pos := &TransformChannel.Get(e).Pos
	prey, found := nearestSurvivor(w, *pos)
	if !found {
		return
	}
	goal := TransformChannel.Get(prey).Pos
	if distance := pos.Distance(goal); distance > 1 {
		stride := threatSpeed * w.Delta() / distance
		pos.X, pos.Y = pos.X+(goal.X-pos.X)*stride, pos.Y+(goal.Y-pos.Y)*stride
	} else if w.Tick()%ticks(w, time.Second) == 0 {
		health := HealthChannel.Get(prey)
		health.Points -= min(health.Points, biteDamage)
		m.check(DamageRPC.Broadcast(w, Damage{Target: prey.ID(), Amount: biteDamage}))
	}
}

func nearestSurvivor(w *world.World, to Vec3) (world.Entity, bool) { return Nearest(w, to, Survivor) }

// Nearest returns the living entity of a prefab that is closest to a point.
func Nearest(w *world.World, to Vec3, kind *world.Prefab) (nearest world.Entity, found bool) {
	best := float32(math.MaxFloat32)
	for e, at := range TransformChannel.All(w) {
		if distance := at.Pos.Distance(to); e.Prefab() == kind.ID() && alive(e) && distance < best {
			nearest, found, best = e, true, distance
		}
	}
	return nearest, found
}
