package world

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func ExampleDiffList() {
	for _, edit := range DiffList([]string{"rope", "lamp", "key"}, []string{"map", "rope", "torch", "key"}) {
		fmt.Println(edit.Kind == EditInsert, edit.Index, edit.Value)
	}
	// Output:
	// true 0 map
	// false 2 torch
}

func TestEditsTurnTheOldListIntoTheNewAndAreFew(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 2000 {
		old := make([]int, r.IntN(12))
		if round%200 == 0 {
			old = make([]int, 3000)
		}
		for i := range old {
			old[i] = r.IntN(4)
		}
		cur := slices.Clone(old)
		made := r.IntN(5)
		for range made {
			// Zero or one elements are replaced by zero or one, which inserts, removes, sets or does nothing.
			at := r.IntN(len(cur) + 1)
			cur = slices.Replace(cur, at, min(at+r.IntN(2), len(cur)), []int{9}[:r.IntN(2)]...)
		}
		edits := DiffList(old, cur)
		got := slices.Clone(old)
		for _, edit := range edits {
			switch edit.Kind {
			case EditInsert:
				got = slices.Insert(got, edit.Index, edit.Value)
			case EditRemove:
				got = slices.Delete(got, edit.Index, edit.Index+1)
			case EditSet:
				got[edit.Index] = edit.Value
			}
		}
		if !slices.Equal(got, cur) || len(old) < 1000 && len(edits) > made {
			t.Fatalf("%v to %v in %d edits, by %v", old, cur, made, edits)
		}
	}
}
