package soak

import (
	"slices"
	"time"

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/world"
)

// dartRange is how many ticks a dart flies for. A dart is an entity with a Trophy.
const dartRange = 12

// traffic is the state of the relayedCars feature.
type traffic struct {
	cars []world.Entity
	// wheelsRun holds every command that the server has run for each car.
	wheelsRun map[carWheel]bool
	// taps counts the presses of the horn that each peer has made in each car.
	taps map[view]int
	// honks counts those of the presses that the server has seen.
	honks map[view]int
}

type carWheel struct {
	car   world.ID
	wheel edges.Wheel
}

func newTraffic() traffic {
	return traffic{wheelsRun: map[carWheel]bool{}, taps: map[view]int{}, honks: map[view]int{}}
}

// addCar gives a peer a car that every player predicts.
func (r *run) addCar(owner world.Peer) world.Entity {
	car, err := r.world.Spawn(owner, edges.CarChannel.With(edges.Car{Plan: 1}), edges.WheelCommand.Attach())
	r.check(err)
	r.check(car.PredictForAll(true))
	r.traffic.cars = append(r.traffic.cars, car)
	return car
}

// changeRandomCar does something to a car that no client can predict.
func (r *run) changeRandomCar() {
	r.traffic.cars = slices.DeleteFunc(r.traffic.cars, func(e world.Entity) bool { return !e.Alive() })
	if len(r.traffic.cars) < maxPlayers {
		r.addCar(r.randomOwner())
		return
	}
	car := pick(r, r.traffic.cars...)
	change := pick(r,
		func() { edges.CarChannel.Get(car).X += r.random.Float32() },
		func() { edges.CarChannel.Get(car).Plan = 1 + r.random.Int32N(1000) },
		func() { r.check(car.SetOwner(r.randomOwner())) },
		func() { r.check(car.PredictForAll(!r.oneIn(3))) },
		func() { r.hideBriefly(view{r.randomOwner(), car.ID()}) },
		func() { r.check(car.Despawn()) },
		car.Teleport,
	)
	change()
}

// randomWheel returns a command with the horn up. Once the match is settling, the command stops the car.
func (r *run) randomWheel() edges.Wheel {
	if r.settling {
		return edges.Wheel{}
	}
	return edges.Wheel{Throttle: pick[int8](r, -1, 0, 1), Aim: int16(r.random.IntN(10_000))}
}

// steer is a part of a player's Input. It taps the horn for one tick if the player has asked for that.
func (r *run) steer(p *player, w *world.World) {
	if p.aimsWithMouse || r.settling || r.perSecond(3) {
		p.wheel = r.randomWheel()
	}
	wheel := p.wheel
	wheel.Horn = p.wantsToHonk && !p.hornWasDown
	p.hornWasDown = wheel.Horn
	for car := range edges.WheelCommand.Each(w) {
		r.check(edges.WheelCommand.Set(car, wheel))
		if wheel.Horn {
			r.traffic.taps[view{p.peer(), car.ID()}]++
			p.wantsToHonk = false
		}
	}
}

// driveOnServer is a part of the server's Step. It fails the match if a press is seen twice.
func (r *run) driveOnServer(w *world.World) {
	for car := range edges.WheelCommand.Each(w) {
		if car.Owner() == world.Server && (r.settling || r.perSecond(3)) {
			r.check(edges.WheelCommand.Set(car, r.randomWheel()))
		}
	}
	for car, wheel := range edges.WheelCommand.Each(w) {
		r.traffic.wheelsRun[carWheel{car.ID(), *wheel}] = true
		if !edges.WheelCommand.Pressed(car, edges.HornIsDown) {
			continue
		}
		driver := view{car.Owner(), car.ID()}
		r.traffic.honks[driver]++
		honks, taps := r.traffic.honks[driver], r.traffic.taps[driver]
		if p := r.playerOf(driver.peer); p != nil && !p.speaksWire1 && honks > taps {
			r.failf("peer %d pressed the horn of %v %d times, and the server saw %d", driver.peer, car, taps, honks)
		}
	}
	r.drive(w)
}

// driveOnClient is a part of a player's Step. It checks what the player has been told of other players' commands.
func (r *run) driveOnClient(p *player, w *world.World) {
	for car, wheel := range edges.WheelCommand.Each(w) {
		if car.Owner() == p.peer() {
			continue
		}
		// Settle holds the server's Step back, so the commands of that time are not recorded.
		hasRun := r.settling || *wheel == edges.Wheel{} || r.traffic.wheelsRun[carWheel{car.ID(), *wheel}]
		if !hasRun {
			r.failf("peer %d has %+v for %v, which the server has not run", p.peer(), *wheel, car)
		}
		if edges.WheelCommand.Pressed(car, edges.HornIsDown) {
			r.failf("peer %d saw a press in the relayed command of %v", p.peer(), car)
		}
	}
	r.drive(w)
}

// drive moves the cars and the darts in the same way on both ends.
func (r *run) drive(w *world.World) {
	edges.Drive(w)
	if !r.has(predictedDarts) {
		return
	}
	for e, dart := range edges.TrophyChannel.Simulated(w) {
		dart.X++
		if dart.X >= dartRange {
			r.check(e.Despawn())
		}
	}
	for car := range edges.WheelCommand.Each(w) {
		if !edges.WheelCommand.Pressed(car, edges.HornIsDown) {
			continue
		}
		for _, headStart := range []float64{0, dartRange - 1, dartRange / 2} {
			_, err := w.SpawnPredicted(car, edges.TrophyChannel.With(edges.Trophy{X: headStart}))
			r.check(err)
		}
	}
}

// checkPressesArrive has each player press the horn once on the healed network, and counts what the server sees.
func (r *run) checkPressesArrive() {
	var newCars []world.Entity
	for _, p := range r.players {
		p.wantsToHonk = false
		newCars = append(newCars, r.addCar(p.peer()))
	}
	r.check(r.net.Settle())
	r.net.Advance(5 * time.Second)
	for _, p := range r.players {
		p.wantsToHonk = true
	}
	r.net.Advance(5 * time.Second)

	for i, p := range r.players {
		honks := r.traffic.honks[view{p.peer(), newCars[i].ID()}]
		if honks != 1 && !p.speaksWire1 {
			r.failf("peer %d pressed the horn of %v once, and the server saw %d", p.peer(), newCars[i], honks)
		}
	}
}
