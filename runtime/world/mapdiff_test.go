package world_test

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/netgen-go/netgen/runtime/world"
)

func TestDiffMapTurnsOneMapIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	randomMap := func() map[int]int {
		m := map[int]int{}
		for range random.IntN(8) {
			m[random.IntN(8)] = random.IntN(2)
		}
		return m
	}
	for range 500 {
		old, cur := randomMap(), randomMap()
		edited := maps.Clone(old)
		for _, edit := range world.DiffMap(old, cur) {
			before, existed := edited[edit.Key]
			isRight := map[world.EditKind]bool{
				world.EditInsert: !existed,
				world.EditRemove: existed && before == edit.Value,
				world.EditSet:    existed && before != edit.Value,
			}[edit.Kind]
			if !isRight {
				t.Fatalf("from %v to %v: %+v", old, cur, edit)
			}
			edited[edit.Key] = edit.Value
			if edit.Kind == world.EditRemove {
				delete(edited, edit.Key)
			}
		}
		if !maps.Equal(edited, cur) {
			t.Fatalf("from %v, got %v; want %v", old, edited, cur)
		}
	}
}
