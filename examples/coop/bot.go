package main

import (
	"math"
	"slices"

	"github.com/netgen-go/netgen/examples/coop/game"
	"github.com/netgen-go/netgen/runtime/world"
)

// bot plays for one machine.
type bot struct {
	// cheats makes it claim a hit on every fourth tick, faster than its gun fires.
	cheats bool
	report func(error)

	nextShot world.Tick
}

func (b *bot) check(err error) {
	if err != nil {
		b.report(err)
	}
}

func (b *bot) input(w *world.World) {
	for me := range game.PlayerCommand.Each(w) {
		here, gun := game.TransformChannel.Get(me).Pos, game.WeaponChannel.Get(me)
		in := game.Player{
			Version: game.Version{Major: 1}, Tick: uint32(w.Tick()), Sequence: uint16(w.Tick()), PlayerID: uint64(w.Local()),
			Ready: true, Reload: gun.Rounds == 0,
		}
		if target, found := game.Nearest(w, here, game.Walker); found {
			b.shoot(w, me, target, &in)
		}
		loot(w, here, &in)
		b.check(game.PlayerCommand.Set(me, in))

		if gear := game.EquipmentChannel.Get(me); len(gear.Attachments) == 0 && slices.Contains(game.InventoryChannel.Get(me).Items, "scope") {
			gear.Attachments = []string{"scope"}
		}
	}
}

func (b *bot) shoot(w *world.World, me, target world.Entity, in *game.Player) {
	here, there := game.TransformChannel.Get(me).Pos, game.TransformChannel.Get(target).Pos
	in.LookYaw = float32(math.Atan2(float64(there.Y-here.Y), float64(there.X-here.X)) * 180 / math.Pi)
	if in.Fire = here.Distance(there) <= game.Range; !in.Fire || w.Tick() < b.nextShot {
		return
	}
	if b.nextShot = w.Tick() + world.Tick(float32(game.ShotInterval.Seconds())/w.Delta()) + 1; b.cheats {
		b.nextShot = w.Tick() + 4
	}
	b.check(game.HitRPC.SendAbout(me, game.Hit{Target: target.ID(), From: here}))
}

// loot walks to any unclaimed crate and tries to take it.
func loot(w *world.World, here game.Vec3, in *game.Player) {
	for crate, contents := range game.LootChannel.All(w) {
		if contents.ClaimedBy == world.Server {
			there := game.TransformChannel.Get(crate).Pos
			in.MoveX, in.MoveY = min(max(there.X-here.X, -1), 1), min(max(there.Y-here.Y, -1), 1)
			in.Kind, in.Target, in.Use = game.Interact, uint64(crate.ID()), w.Tick()%20 < 10
		}
	}
}
