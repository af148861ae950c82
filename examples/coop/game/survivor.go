package game

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	walkSpeed  = 4 // metres a second
	dashLength = 5
	// Reach is how near, in metres, a survivor must be to use something.
	Reach    = 3
	magazine = 30
)

func stepSurvivor(w *world.World, e world.Entity, in *Player) {
	state := PlayerStateChannel.Get(e)
	if !alive(e) {
		state.Vel, state.Locomotion = Vec3{}, Dead
		return
	}
	move(w, e, in)
	gun := WeaponChannel.Get(e)
	if PlayerCommand.Pressed(e, func(p *Player) bool { return p.Reload }) {
		gun.Rounds, gun.ReadyAt = magazine, w.Tick()+ticks(w, time.Second)
	}
	state.LookYaw, state.LookPitch, state.Locomotion = in.LookYaw, in.LookPitch, Grounded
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
	survive(w, e)
}

func move(w *world.World, e world.Entity, in *Player) {
	pos, state, dash := &TransformChannel.Get(e).Pos, PlayerStateChannel.Get(e), AbilityChannel.Get(e)
	scale := 1 / max(Vec3{X: in.MoveX, Y: in.MoveY}.Distance(Vec3{}), 1)
	state.Vel = Vec3{X: in.MoveX * scale * walkSpeed, Y: in.MoveY * scale * walkSpeed}
	seconds := w.Delta()
	if Locomotion(in.State)&Sprinting != 0 && w.Tick() >= dash.ReadyAt {
		seconds, dash.ReadyAt = float32(dashLength)/walkSpeed, w.Tick()+ticks(w, 5*time.Second)
	}
	const edge = 100
	pos.X, pos.Y = min(max(pos.X+state.Vel.X*seconds, -edge), edge), min(max(pos.Y+state.Vel.Y*seconds, -edge), edge)
}

func use(user, target world.Entity) {
	if at := TransformChannel.Get(target); at == nil || at.Pos.Distance(TransformChannel.Get(user).Pos) > Reach {
		return
	}
	if door := InteractionChannel.Get(target); door != nil {
		door.Open = !door.Open
	}
	if loot := LootChannel.Get(target); loot != nil && loot.ClaimedBy == world.Server && give(user, loot.Item) {
		loot.ClaimedBy = user.Owner()
	}
}

func give(e world.Entity, item string) bool {
	const capacity = 32
	bag := InventoryChannel.Get(e)
	if len(bag.Items) == capacity {
		return false
	}
	bag.Items = append(bag.Items, item)
	return true
}

func survive(w *world.World, e world.Entity) {
	needs, making := SurvivalChannel.Get(e), CraftingChannel.Get(e)
	needs.Hunger, needs.Thirst = min(needs.Hunger+w.Delta()/4, 100), min(needs.Thirst+w.Delta()/2, 100)
	ConditionChannel.Get(e).Starving = needs.Hunger == 100
	if making.Item != "" && w.Tick() >= making.DoneAt && give(e, making.Item) {
		*making = Crafting{}
	}
}

func guardEquipment(_ world.Peer, e world.Entity, _, next *Equipment) error {
	for _, attachment := range next.Attachments {
		if !slices.Contains(InventoryChannel.Get(e).Items, attachment) {
			return world.Refuse("that attachment is not in your inventory")
		}
	}
	return nil
}

// Craft asks to make an item.
//
//net:rpc reply=Promise rate=2
type Craft struct {
	Item string `net:"nonzero,len=32"`
}

// Promise says when the item will be done.
type Promise struct{ DoneAt world.Tick }

func startCrafting(w *world.World, player world.Peer, craft Craft) (Promise, error) {
	making := CraftingChannel.Get(SurvivorOf(w, player))
	if making == nil || making.Item != "" {
		return Promise{}, world.Refuse("you are busy")
	}
	*making = Crafting{Item: craft.Item, DoneAt: w.Tick() + ticks(w, 3*time.Second)}
	return Promise{DoneAt: making.DoneAt}, nil
}
