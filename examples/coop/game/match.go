package game

import (
	"errors"
	"time"

	"github.com/netgen-go/netgen/runtime/session/rules"
	"github.com/netgen-go/netgen/runtime/world"
)

// The prefabs tell a client what to draw.
var (
	Survivor = world.NewPrefab("survivor",
		PlayerCommand.Attach(),
		TransformChannel.With(Transform{}),
		PlayerStateChannel.With(PlayerState{Weapon: WeaponIDOf("carbine")}),
		HealthChannel.With(Health{Points: 100}),
		WeaponChannel.With(Weapon{Rounds: magazineSize}),
		EquipmentChannel.With(Equipment{}),
		InventoryChannel.With(Inventory{}),
		SurvivalChannel.With(Survival{}),
		AbilityChannel.With(Ability{}),
		ConditionChannel.With(Condition{}),
		CraftingChannel.With(Crafting{}),
	)
	Walker = world.NewPrefab("walker", HealthChannel.With(Health{Points: 100}))
	Crate  = world.NewPrefab("crate", LootChannel.With(Loot{Item: "scope"}))
	Door   = world.NewPrefab("door",
		InteractionChannel.With(Interaction{}),
		TransformChannel.With(Transform{Pos: Vec3{X: 2}}),
	)
)

// Match is the server's side of the game.
type Match struct {
	// Session is the match's progress, which follows the Events log.
	Session Session
	// Kick removes a player who has cheated.
	Kick func(player world.Peer, reason string)
	// Report receives the errors that no callback can return.
	Report func(error)
	// OnReward, if set, is told of each wave that is beaten.
	OnReward func(wave int32)

	// conduct holds each player's record of shots and of impossible hit claims.
	conduct map[world.Peer]rules.Conduct
}

func (m *Match) check(err error) {
	if err != nil {
		m.Report(err)
	}
}

// Setup prepares the server's world.
func (m *Match) Setup(w *world.World) error {
	m.conduct = map[world.Peer]rules.Conduct{}
	HitRPC.Handle(w, func(call world.Call, hit Hit) { m.handleHit(w, call, hit) })
	CraftRPC.Handle(w, func(call world.Call, craft Craft) (Promise, error) {
		return startCrafting(w, call.From, craft)
	})
	_, err := Door.Spawn(w, world.Server)
	return errors.Join(
		err,
		m.Session.Follow(w, m.OnReward),
		ThreatChannel.Set(w.Root(), Threat{}),
		EquipmentChannel.Guard(w, guardEquipment),
	)
}

// Join gives a new player a survivor.
func (m *Match) Join(w *world.World, player world.Peer) error {
	_, err := Survivor.Spawn(w, player)
	return err
}

// Leave forgets a player.
func (m *Match) Leave(_ *world.World, player world.Peer, _ error) { delete(m.conduct, player) }

// Step advances the match by one tick.
func (m *Match) Step(w *world.World) {
	anyoneReady := false
	for e, in := range PlayerCommand.Each(w) {
		stepSurvivor(w, e, in)
		anyoneReady = anyoneReady || in.Ready
	}
	if !m.Session.Over() {
		m.stepWaves(w, anyoneReady)
	}
}

// SurvivorOf returns a player's entity, or the zero Entity if they have none.
func SurvivorOf(w *world.World, player world.Peer) world.Entity {
	e, _ := PlayerStateChannel.OwnedBy(w, player)
	return e
}

// ticksIn returns the whole number of ticks that is nearest to a duration.
func ticksIn(w *world.World, d time.Duration) world.Tick {
	return world.Tick(float32(d.Seconds())/w.Delta() + 0.5)
}
