package sample

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/world"
)

// Digs is a log of changes to the terrain. It belongs to the root entity.
var Digs = world.NewLog(TerrainRPC, DigRPC)

var drone = world.NewPrefab("drone", BodyChannel.With(Body{Pos: Vec{Y: 20}}), VitalsChannel.With(Vitals{
	Health: 50,
	Ammo:   7,
}))

var turns = [][4]float32{{0, 0, 0, 1}, {0, 0.28, 0, 0.96}, {0, 0.6, 0, 0.8}, {0.36, 0.8, 0, -0.48}}

// Setup registers the handlers, and makes the entities that exist before the player joins.
func Setup(w *world.World) error {
	BuyRPC.Handle(w, func(_ world.Call, buy Buy) (Receipt, error) {
		if buy.Item == "moon" {
			return Receipt{}, world.Refuse("not for sale")
		}
		return Receipt{Price: 25}, nil
	})
	WaveRPC.Handle(w, func(world.Call, Wave) {})
	_, err := drone.Spawn(w, world.Server)
	return errors.Join(
		err,
		BoardChannel.Set(w.Root(), Board{}),
		Digs.Compact(w.Root(), Terrain{Depth: 10}),
		Digs.Append(w.Root(), Dig{By: 1}),
	)
}

// Join gives a player an avatar.
func Join(w *world.World, player world.Peer) error {
	_, err := w.Spawn(player, RunnerChannel.With(Runner{}), CursorChannel.With(Cursor{}), PadCommand.Attach(),
		VitalsChannel.With(Vitals{
			Health: 100,
			Ammo:   30,
		}), BagChannel.With(Bag{Items: []string{"rope"}, Diary: "day one"}))
	return err
}

// Input runs back and forth, and jumps.
func Input(w *world.World) {
	for e := range PadCommand.Each(w) {
		check(PadCommand.Set(e, Pad{Move: float32(w.Tick()/20%3) - 1, Jump: w.Tick()%25 == 0}))
	}
}

// Step moves everything. Its arithmetic is exact, so that every processor makes the same bytes.
func Step(w *world.World) {
	tick := w.Tick()
	for e, pad := range PadCommand.Each(w) {
		runner := RunnerChannel.Get(e)
		runner.X += pad.Move / 8
		if pad.Jump {
			runner.Jumps++
		}
	}
	for e, body := range BodyChannel.All(w) {
		body.Pos.X = float32(tick) / 16
		body.Pos.Z = float32(int(tick*tick%512)-256) / 64
		body.Yaw = float32(tick * 7 % 360)
		body.Rot = turns[int(tick/30)%len(turns)]
		if tick%40 == 0 {
			check(SparkRPC.SendAbout(e, Spark{Size: uint8(tick)}))
		}
	}
	for _, vitals := range VitalsChannel.All(w) {
		if tick%20 == 0 {
			vitals.Health--
			vitals.Ammo += 100
			vitals.Shield += 2
		}
	}
	check(script(w))
}

// script uses each operation of the stream once.
func script(w *world.World) error {
	first, _ := BodyChannel.OwnedBy(w, world.Server)
	avatar, bag := BagChannel.OwnedBy(w, 1)
	switch w.Tick() {
	case 50:
		bag.Items = append(bag.Items, "lamp")
		bag.Coins = -25
		return errors.Join(NewsRPC.Broadcast(w, News{Text: "dawn"}), Digs.Append(w.Root(), Dig{By: 2}))
	case 75:
		_, err := drone.Spawn(w, world.Server)
		return err
	case 100:
		return first.SetOwner(1)
	case 115:
		CursorChannel.Get(avatar).X = -50
		first.Teleport()
	case 130:
		return VitalsChannel.Remove(first)
	case 160:
		return first.Despawn()
	}
	return nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
