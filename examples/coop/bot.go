package main

import (
	"math"
	"slices"

	"github.com/netgen-go/netgen/examples/coop/game"
	"github.com/netgen-go/netgen/runtime/world"
)

// bot makes the decisions of one machine's player.
type bot struct {
	// cheats makes the bot claim a hit on every fourth tick, which is faster than its gun fires.
	cheats bool
	// check receives the error from each call that can fail. The error is nil if the call succeeded.
	check func(error)

	// nextShot is the first tick on which the bot may shoot again.
	nextShot world.Tick
}

// input is the Input callback, which chooses the bot's command for each tick.
func (b *bot) input(w *world.World) {
	for me := range game.PlayerCommand.Each(w) {
		in := game.Player{
			Version:  game.Version{Major: 1},
			Tick:     uint32(w.Tick()),
			Sequence: uint16(w.Tick()),
			PlayerID: uint64(w.Local()),
			Ready:    true,
			Reload:   game.WeaponChannel.Get(me).Rounds == 0,
		}
		if target, found := game.Nearest(w, positionOf(me), game.Walker); found {
			b.shoot(w, me, target, &in)
		}
		fetchLoot(w, me, &in)
		b.check(game.PlayerCommand.Set(me, in))
		fitScope(me)
	}
}

// shoot aims at a target, and claims a hit if the target is in range and the gun is ready.
func (b *bot) shoot(w *world.World, me, target world.Entity, in *game.Player) {
	here, there := positionOf(me), positionOf(target)
	in.LookYaw = float32(math.Atan2(float64(there.Y-here.Y), float64(there.X-here.X)) * 180 / math.Pi)
	in.Fire = here.Distance(there) <= game.Range
	if !in.Fire || w.Tick() < b.nextShot {
		return
	}
	b.nextShot = w.Tick() + world.Tick(float32(game.ShotInterval.Seconds())/w.Delta()) + 1
	if b.cheats {
		b.nextShot = w.Tick() + 4
	}
	b.check(game.HitRPC.SendAbout(me, game.Hit{Target: target.ID(), From: here}))
}

// fetchLoot walks to any unclaimed crate and tries to take it.
func fetchLoot(w *world.World, me world.Entity, in *game.Player) {
	for crate, loot := range game.LootChannel.All(w) {
		if loot.ClaimedBy != world.Server {
			continue
		}
		here, there := positionOf(me), positionOf(crate)
		in.MoveX = min(max(there.X-here.X, -1), 1)
		in.MoveY = min(max(there.Y-here.Y, -1), 1)
		in.Kind = game.Interact
		in.Target = uint64(crate.ID())
		in.Use = w.Tick()%20 < 10 // Use acts when it is pressed, so the bot keeps releasing it and pressing it again.
	}
}

// fitScope attaches a scope once the survivor has one. The owner may write Equipment, so an assignment is enough.
func fitScope(me world.Entity) {
	equipment := game.EquipmentChannel.Get(me)
	if len(equipment.Attachments) == 0 && slices.Contains(game.InventoryChannel.Get(me).Items, "scope") {
		equipment.Attachments = []string{"scope"}
	}
}

func positionOf(e world.Entity) game.Vec3 { return game.TransformChannel.Get(e).Pos }
