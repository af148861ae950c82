// Package bazaar is a small game whose golden files pin edits, parents, smooth fields, unions and inline values.
package bazaar

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netgen-go/netgen/runtime/world"
)

//go:generate go tool netgen

// Ware is a union.
//
//net:union Cloth Spice
type Ware interface{ ware() }

type (
	// Cloth is a [Ware].
	Cloth struct{ Metres uint8 }
	// Spice is a [Ware].
	Spice struct{ Name string }
)

func (Cloth) ware() {}
func (Spice) ware() {}

// Stall has collections.
//
//net:channel
type Stall struct {
	Wares  []Ware
	Prices map[string]int32
	Awning []uint8
	Diary  string `net:"owner"`
}

// Kite moves steadily, until it turns.
//
//net:channel prediction=interpolate
type Kite struct {
	Pos  [3]float32 `net:"step=0.01,min=-100,max=100,smooth"`
	Rot  [4]float32 `net:"quat,bits=10,smooth"`
	Spin float32    `net:"angle=360,step=0.5,smooth"`
	Name string     `net:"len=6,inline"`
}

// Ribbon is tied to a kite.
//
//net:channel prediction=interpolate relative
type Ribbon struct {
	Length float32 `net:"step=0.1,min=0,max=10"`
}

// Join gives a player a stall and a kite, and ties a ribbon to the kite.
func Join(w *world.World, player world.Peer) error {
	stall := Stall{Prices: map[string]int32{}, Awning: slices.Repeat([]uint8{7}, 300), Diary: "the first day was slow"}
	for i := range 6 {
		name := fmt.Sprint("spice number ", i)
		stall.Wares = append(stall.Wares, Spice{Name: name}, Cloth{Metres: uint8(i)})
		stall.Prices[name] = int32(100 * i)
	}
	_, stallErr := w.Spawn(player, StallChannel.With(stall))
	kite, kiteErr := w.Spawn(world.Server, KiteChannel.With(Kite{Name: "red"}))
	ribbon, ribbonErr := w.Spawn(world.Server, RibbonChannel.With(Ribbon{Length: 2}))
	return errors.Join(stallErr, kiteErr, ribbonErr, ribbon.SetParent(kite))
}

// Step flies the kites, and makes one change to the stalls and the ribbons on certain ticks.
func Step(w *world.World) error {
	// The conversions forbid fused multiply-add, so every machine gets the same bits.
	seconds := float64(w.Tick()) / 60
	for _, kite := range KiteChannel.All(w) {
		kite.Pos = [3]float32{float32(1.37 * seconds), float32(math.Abs(float64(3*seconds) - 5)), 2}
		kite.Rot = [4]float32{1: float32(seconds / 2), 3: 1}
		length := float32(math.Sqrt(1 + float64(seconds*seconds/4)))
		kite.Rot[1] /= length
		kite.Rot[3] /= length
		kite.Spin = float32(170 * seconds)
	}
	e, stall := StallChannel.OwnedBy(w, 1)
	ribbon, _ := RibbonChannel.OwnedBy(w, world.Server)
	if stall == nil {
		return nil
	}
	switch w.Tick() {
	case 40:
		stall.Wares = slices.Insert(stall.Wares, 3, Ware(Cloth{Metres: 99}))
	case 55:
		stall.Prices["spice number 2"]++
		delete(stall.Prices, "spice number 4")
	case 70:
		stall.Awning[150] = 1
		stall.Diary = "the first day was busy, not slow"
	case 85:
		stall.Wares = append(stall.Wares[1:], stall.Wares[0])
		e.Teleport()
	case 100:
		return ribbon.SetParent(e)
	case 130:
		return e.Despawn()
	}
	return nil
}
