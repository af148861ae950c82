package harness

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
)

func randomLoot(random *rand.Rand) edges.Loot {
	return edges.Loot{ID: random.Uint32(), Count: uint8(random.IntN(9)), Name: fmt.Sprint("loot ", random.IntN(999))}
}

// RandomHoard returns a Hoard whose collections each have about the given number of elements.
func RandomHoard(random *rand.Rand, size int) edges.Hoard {
	h := edges.Hoard{Stalls: map[string][]uint16{}, Tiles: make([]uint8, 8*size)}
	for i := range size {
		h.Items = append(h.Items, randomLoot(random))
		h.Buried = append(h.Buried, random.Int32())
		stall := fmt.Sprint("stall ", i/8)
		h.Stalls[stall] = append(h.Stalls[stall], uint16(random.Uint32()))
		h.Story += string(rune('a' + random.IntN(26)))
	}
	return h
}

// EditHoard makes one small, random edit to a Hoard, in place.
func EditHoard(random *rand.Rand, h *edges.Hoard) {
	switch random.IntN(7) {
	case 0, 1:
		h.Items = editSlice(random, h.Items, randomLoot(random))
	case 2:
		h.Tiles = editSlice(random, h.Tiles, uint8(random.IntN(4)))
	case 3:
		h.Story = string(editSlice(random, []byte(h.Story), byte('a'+random.IntN(26))))
	case 4:
		h.Buried = editSlice(random, h.Buried, random.Int32())
	case 5:
		editStalls(random, h.Stalls)
	default:
		h.Gold++
	}
}

func editStalls(random *rand.Rand, stalls map[string][]uint16) {
	names := append(slices.Sorted(maps.Keys(stalls)), fmt.Sprint("new stall ", random.IntN(99)))
	name := names[random.IntN(len(names))]
	if random.IntN(4) == 0 {
		delete(stalls, name)
	} else {
		stalls[name] = editSlice(random, stalls[name], uint16(random.Uint32()))
	}
}

// editSlice inserts, sets, removes or moves one element.
func editSlice[E any](random *rand.Rand, list []E, fresh E) []E {
	kind := random.IntN(4)
	if len(list) == 0 || kind == 0 {
		return slices.Insert(list, random.IntN(len(list)+1), fresh)
	}
	i := random.IntN(len(list))
	if kind == 1 {
		list[i] = fresh
		return list
	}
	removed := list[i]
	list = slices.Delete(list, i, i+1)
	if kind == 2 {
		return list
	}
	return slices.Insert(list, random.IntN(len(list)+1), removed)
}

// CometAt returns where a steadily drifting and spinning Comet is at a time. Each number gives another Comet.
func CometAt(number int, seconds float64) edges.Comet {
	random := rand.New(rand.NewPCG(uint64(number), 0))
	var c edges.Comet
	for i := range c.Pos {
		c.Pos[i] = float32(10*random.NormFloat64() + 2*random.NormFloat64()*seconds)
	}
	sin, cos := math.Sincos(6*random.Float64() + 0.3*seconds)
	c.Rot = [4]float32{float32(0.48 * sin), float32(0.6 * sin), float32(0.64 * sin), float32(cos)}
	c.Fuel = float32(1000 - 3*seconds)
	return c
}
