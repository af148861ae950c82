package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"

	"github.com/netgen-go/netgen/runtime/world"
)

// choice is one way to model something. Its build function spawns the state, and returns a typical change to it.
type choice struct {
	name  string
	build func(m *match, random *rand.Rand) (change func())
}

func allChoices() []choice {
	return []choice{
		{"500 items in a slice: one count", itemsInASlice},
		{"500 items in a map: one count", itemsInAMap},
		{"500 items as children: one count", itemsAsChildren},
		{"65,536 tiles in a slice: one tile", tilesInASlice},
		{"65,536 tiles in an array: one tile", tilesInAnArray},
		{"100 lines of chat in a slice: a new line", chatInASlice},
		{"chat as an RPC: a new line", chatAsAnRPC},
		{"4 abilities in a slice of a union: one cooldown", abilitiesInAUnion},
		{"4 abilities in an inline slice: one cooldown", abilitiesInline},
		{"a walker alone: one step", func(m *match, _ *rand.Rand) func() { return walker(m, 0, false) }},
		{"with 5 attachments, relative: one step", func(m *match, _ *rand.Rand) func() { return walker(m, 5, true) }},
		{"with 5 attachments, in the world: one step", func(m *match, _ *rand.Rand) func() {
			return walker(m, 5, false)
		}},
	}
}

const inventorySize = 500

func itemsInASlice(m *match, random *rand.Rand) func() {
	e := m.spawn(ItemListChannel.With(ItemList{Items: randomItems(random, inventorySize)}))
	return func() { ItemListChannel.Get(e).Items[random.IntN(inventorySize)].Count++ }
}

func itemsInAMap(m *match, random *rand.Rand) func() {
	items := map[uint32]Item{}
	for i, item := range randomItems(random, inventorySize) {
		items[uint32(i)] = item
	}
	m.spawn(ItemMapChannel.With(ItemMap{Items: items}))
	return func() {
		key := random.Uint32N(inventorySize)
		item := items[key]
		item.Count++
		items[key] = item
	}
}

func itemsAsChildren(m *match, random *rand.Rand) func() {
	holder := m.spawn()
	var children []world.Entity
	for _, item := range randomItems(random, inventorySize) {
		child := m.spawn(ItemChannel.With(item))
		m.check(child.SetParent(holder))
		children = append(children, child)
	}
	return func() { ItemChannel.Get(children[random.IntN(inventorySize)]).Count++ }
}

// terrain returns tiles in runs of 20 to 200.
func terrain(random *rand.Rand) (tiles [65536]uint8) {
	for at := 0; at < len(tiles); {
		kind := uint8(random.IntN(6))
		for stop := min(at+20+random.IntN(181), len(tiles)); at < stop; at++ {
			tiles[at] = kind
		}
	}
	return tiles
}

func tilesInASlice(m *match, random *rand.Rand) func() {
	tiles := terrain(random)
	m.spawn(TileSliceChannel.With(TileSlice{Tiles: tiles[:]}))
	return func() { tiles[random.IntN(len(tiles))]++ }
}

func tilesInAnArray(m *match, random *rand.Rand) func() {
	e := m.spawn(TileArrayChannel.With(TileArray{Tiles: terrain(random)}))
	return func() { TileArrayChannel.Get(e).Tiles[random.IntN(65536)]++ }
}

// chatLine returns 40 random letters.
func chatLine(random *rand.Rand) string {
	letters := make([]byte, 40)
	for i := range letters {
		letters[i] = byte('a' + random.IntN(26))
	}
	return string(letters)
}

func chatInASlice(m *match, random *rand.Rand) func() {
	var lines []string
	for range 100 {
		lines = append(lines, chatLine(random))
	}
	e := m.spawn(ChatLogChannel.With(ChatLog{Lines: lines}))
	return func() {
		log := ChatLogChannel.Get(e)
		log.Lines = append(log.Lines[1:], chatLine(random))
	}
}

func chatAsAnRPC(m *match, random *rand.Rand) func() {
	return func() { m.check(ChatLineRPC.Broadcast(m.world, ChatLine{Text: chatLine(random)})) }
}

func abilitiesInAUnion(m *match, _ *rand.Rand) func() {
	abilities := []Ability{Fireball{Damage: 40}, Heal{Amount: 20}, Fireball{Damage: 90}, Heal{Amount: 5}}
	m.spawn(UnionAbilitiesChannel.With(UnionAbilities{Abilities: abilities}))
	return func() { abilities[2] = Fireball{Damage: 90, Cooldown: uint8(m.world.Tick())} }
}

func abilitiesInline(m *match, _ *rand.Rand) func() {
	slots := []Slot{{Power: 40}, {Kind: 1, Power: 20}, {Power: 90}, {Kind: 1, Power: 5}}
	e := m.spawn(InlineAbilitiesChannel.With(InlineAbilities{Slots: slots}))
	return func() { InlineAbilitiesChannel.Get(e).Slots[2].Cooldown = uint8(m.world.Tick()) }
}

// walker spawns an entity that walks in a circle, with children whose places are either relative or in the world.
func walker(m *match, attachments int, isRelative bool) func() {
	parent := m.spawn(PlaceChannel.With(Place{}))
	for i := range attachments {
		m.check(m.spawn(PlaceChannel.With(Place{Pos: [3]float32{1: float32(i) / 3}})).SetParent(parent))
	}
	return func() {
		sin, cos := math.Sincos(float64(m.world.Tick()) / rate)
		place := PlaceChannel.Get(parent)
		place.Pos = [3]float32{0: float32(5 * sin), 2: float32(5 * cos)}
		for child := range parent.Children() {
			if !isRelative {
				held := PlaceChannel.Get(child)
				held.Pos = [3]float32{place.Pos[0], held.Pos[1], place.Pos[2]}
			}
		}
	}
}

func printChoices(out io.Writer) error {
	empty := newMatch().join()
	fmt.Fprint(out, "A way to model it, and a change\tbytes to join\tbytes to change\tserver ns, idle\t\t\t\n")
	for _, c := range allChoices() {
		m := newMatch()
		change := c.build(m, rand.New(rand.NewPCG(1, 1)))
		joining := m.join() - empty
		changing := m.medianCost(change)
		idle := m.medianCost(func() {})
		if m.err != nil {
			return fmt.Errorf("%s: %w", c.name, m.err)
		}
		fmt.Fprintf(out, "  %s\t%d\t%d\t%d\t\t\t\n", c.name, joining, changing.bytes, idle.server.Nanoseconds())
	}
	return nil
}
