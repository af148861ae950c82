package game

import "github.com/netgen-go/netgen/runtime/world"

const (
	dartLife = 24
	// sparkAt is the Life at which a dart spawns a spark, which is a dart that has less life than that.
	sparkAt   = 18
	sparkLife = 8
)

// IsFiring reads the fire button.
func IsFiring(pad *Pad) bool { return pad.Fire }

func isBlinking(pad *Pad) bool { return pad.Blink }

// Step advances the predicted entities by a tick. It panics on an error.
func Step(w *world.World) {
	for e, pad := range PadCommand.Each(w) {
		hero := HeroChannel.Get(e)
		hero.Speed = float32(hero.Speed*0.75) + float32(pad.Move)
		hero.X += float32(hero.Speed * w.Delta())
		hero.Fuel += int32(pad.Move)
		if PadCommand.Released(e, isBlinking) {
			hero.X += 5
			e.Teleport()
		}
		if PadCommand.Pressed(e, IsFiring) {
			hero.Shots++
			spawnDart(w, e, Dart{X: hero.X + pad.Aim, Life: dartLife})
			check(BangRPC.Play(e, Bang{N: int32(hero.Shots)}))
		}
	}

	for e, dart := range DartChannel.Simulated(w) {
		dart.X += 0.125
		if dart.Life <= 0 {
			continue
		}
		dart.Life--
		if dart.Life == sparkAt {
			spawnDart(w, e, Dart{X: dart.X, Life: sparkLife})
		}
		if dart.Life == 0 {
			check(e.Despawn())
		}
	}
}

func spawnDart(w *world.World, cause world.Entity, dart Dart) {
	_, err := w.SpawnPredicted(cause, DartChannel.With(dart))
	check(err)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
