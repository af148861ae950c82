package game

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// Reach is how near, in metres, a survivor must be to use something.
	Reach = 3

	walkSpeed  = 4 // in metres a second
	dashLength = 5 // in metres
	// mapEdge is how far from the origin a survivor can go along each axis, in metres.
	mapEdge = 100

	magazineSize = 30
	// inventorySize must match the len in the tag of Inventory.Items.
	inventorySize = 32
)

// stepSurvivor applies one tick's command to a survivor.
func stepSurvivor(w *world.World, e world.Entity, in *Player) {
	state := PlayerStateChannel.Get(e)
	if !alive(e) {
		state.Vel = Vec3{}
		state.Locomotion = Dead
		return
	}
	move(w, e, in)

	gun := WeaponChannel.Get(e)
	if PlayerCommand.Pressed(e, func(p *Player) bool { return p.Reload }) {
		gun.Rounds = magazineSize
		gun.ReadyAt = w.Tick() + ticksIn(w, time.Second)
	}

	state.LookYaw = in.LookYaw
	state.LookPitch = in.LookPitch
	state.Locomotion = Grounded
	if in.Fire {
		state.Locomotion |= Firing
	}
	if w.Tick() < gun.ReadyAt {
		state.Locomotion |= Reloading
	}

	if PlayerCommand.Pressed(e, func(p *Player) bool { return p.Use }) {
		target, _ := w.Find(world.ID(in.Target))
		use(e, target)
	}
	growNeeds(w, e)
	finishCrafting(w, e)
}

// move walks a survivor for one tick, or makes the survivor dash.
func move(w *world.World, e world.Entity, in *Player) {
	// Walking diagonally must be no faster than walking straight.
	scale := 1 / max(Vec3{X: in.MoveX, Y: in.MoveY}.Distance(Vec3{}), 1)
	vel := Vec3{X: in.MoveX * scale * walkSpeed, Y: in.MoveY * scale * walkSpeed}
	PlayerStateChannel.Get(e).Vel = vel

	seconds := w.Delta()
	dash := AbilityChannel.Get(e)
	wantsDash := Locomotion(in.State)&Sprinting != 0
	if wantsDash && w.Tick() >= dash.ReadyAt {
		seconds = float32(dashLength) / walkSpeed // A dash covers its whole length in this one tick.
		dash.ReadyAt = w.Tick() + ticksIn(w, 5*time.Second)
	}

	pos := &TransformChannel.Get(e).Pos
	pos.X = min(max(pos.X+vel.X*seconds, -mapEdge), mapEdge)
	pos.Y = min(max(pos.Y+vel.Y*seconds, -mapEdge), mapEdge)
}

// use opens or closes a door, or claims loot, if the target is within the user's reach.
func use(user, target world.Entity) {
	at := TransformChannel.Get(target)
	if at == nil || at.Pos.Distance(TransformChannel.Get(user).Pos) > Reach {
		return
	}
	if door := InteractionChannel.Get(target); door != nil {
		door.Open = !door.Open
	}
	loot := LootChannel.Get(target)
	inventory := InventoryChannel.Get(user)
	if loot != nil && loot.ClaimedBy == world.Server && inventory.hasRoom() {
		inventory.Items = append(inventory.Items, loot.Item)
		loot.ClaimedBy = user.Owner()
	}
}

func (i *Inventory) hasRoom() bool { return len(i.Items) < inventorySize }

// growNeeds makes a survivor a little more hungry and thirsty.
func growNeeds(w *world.World, e world.Entity) {
	needs := SurvivalChannel.Get(e)
	needs.Hunger = min(needs.Hunger+w.Delta()/4, 100)
	needs.Thirst = min(needs.Thirst+w.Delta()/2, 100)
	ConditionChannel.Get(e).Starving = needs.Hunger == 100
}

// guardEquipment is the server's check of what an owner writes to Equipment.
func guardEquipment(_ world.Peer, e world.Entity, _, next *Equipment) error {
	for _, attachment := range next.Attachments {
		if !slices.Contains(InventoryChannel.Get(e).Items, attachment) {
			return world.Refuse("that attachment is not in your inventory")
		}
	}
	return nil
}
