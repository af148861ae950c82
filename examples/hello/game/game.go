// Package game is the whole of the hello game: heroes who score, get hurt and pick things up.
package game

import "github.com/netgen-go/netgen/runtime/world"

//go:generate go tool netgen

// Vitals is nested in [Hero], and needs no directive of its own.
type Vitals struct {
	Health uint8 `net:"max=100"`
	Alive  bool
}

// Hero is a player's avatar.
//
//net:channel
type Hero struct {
	Score  int32
	Vitals Vitals
}

// Backpack is what a hero carries. A channel with a list travels on the reliable stream.
//
//net:channel
type Backpack struct {
	Items []string `net:"len=8"`
}

// Join gives a new player a hero.
func Join(w *world.World, player world.Peer) error {
	hero := Hero{Vitals: Vitals{Health: 100, Alive: true}}
	_, err := w.Spawn(player, HeroChannel.With(hero), BackpackChannel.With(Backpack{}))
	return err
}

// Step runs on the server each tick. On every 15th tick, each living hero scores, gets hurt and finds an item.
// Assigning to a field is all that it takes to replicate the field.
func Step(w *world.World) {
	if w.Tick()%15 != 0 {
		return
	}
	for e, hero := range HeroChannel.All(w) {
		if !hero.Vitals.Alive {
			continue
		}
		hero.Score += 10
		hero.Vitals.Health -= 25
		hero.Vitals.Alive = hero.Vitals.Health > 0

		// A hero dies of the fourth injury, so four items are enough.
		finds := []string{"rope", "lamp", "key", "cursed idol"}
		pack := BackpackChannel.Get(e)
		pack.Items = append(pack.Items, finds[len(pack.Items)])
	}
}
