package game

import (
	"time"

	"github.com/netgen-go/netgen/runtime/world"
)

// Craft asks to make an item.
//
//net:rpc reply=Promise rate=2
type Craft struct {
	Item string `net:"nonzero,len=32"`
}

// Promise is the reply to Craft. It says when the item will be done.
type Promise struct{ DoneAt world.Tick }

// startCrafting answers a Craft request. A player can make one item at a time.
func startCrafting(w *world.World, player world.Peer, craft Craft) (Promise, error) {
	making := CraftingChannel.Get(SurvivorOf(w, player))
	if making == nil || making.Item != "" {
		return Promise{}, world.Refuse("you are busy")
	}
	*making = Crafting{Item: craft.Item, DoneAt: w.Tick() + ticksIn(w, 3*time.Second)}
	return Promise{DoneAt: making.DoneAt}, nil
}

// finishCrafting moves an item that is done into the survivor's inventory, as soon as there is room.
func finishCrafting(w *world.World, e world.Entity) {
	making := CraftingChannel.Get(e)
	inventory := InventoryChannel.Get(e)
	isDone := making.Item != "" && w.Tick() >= making.DoneAt
	if isDone && inventory.hasRoom() {
		inventory.Items = append(inventory.Items, making.Item)
		*making = Crafting{}
	}
}
