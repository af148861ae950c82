package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"

	"github.com/netgen-go/netgen/bench/size"
)

// step is one operation on a list of items. Both netgen's server and the script for Colyseus carry it out.
type step struct {
	// Op is "count", "insert", "remove" or "reorder".
	Op    string `json:"op"`
	Index int    `json:"index"`
	// Item is what to insert.
	Item Item `json:"item"`
	// Order gives, for each new place, the index that the item there had before.
	Order []int `json:"order"`
}

func (s step) apply(items []Item) []Item {
	switch s.Op {
	case "count":
		items[s.Index].Count++
	case "insert":
		return slices.Insert(items, s.Index, s.Item)
	case "remove":
		return slices.Delete(items, s.Index, s.Index+1)
	case "reorder":
		before := slices.Clone(items)
		for i, from := range s.Order {
			items[i] = before[from]
		}
	}
	return items
}

// namedEdit makes the steps of one kind of edit, for a list that has a given number of items.
type namedEdit struct {
	name  string
	steps func(random *rand.Rand, count int) []step
}

func allEdits() []namedEdit {
	return []namedEdit{
		{"none", func(*rand.Rand, int) []step { return nil }},
		{"one field", func(r *rand.Rand, n int) []step { return []step{{Op: "count", Index: r.IntN(n)}} }},
		{"one field of 20 items", func(r *rand.Rand, n int) (steps []step) {
			for range 20 {
				steps = append(steps, step{Op: "count", Index: r.IntN(n)})
			}
			return steps
		}},
		{"append", func(r *rand.Rand, n int) []step { return []step{{Op: "insert", Index: n, Item: randomItem(r)}} }},
		{"insert at the front", func(r *rand.Rand, _ int) []step {
			return []step{{Op: "insert", Item: randomItem(r)}}
		}},
		{"remove", func(r *rand.Rand, n int) []step { return []step{{Op: "remove", Index: r.IntN(n)}} }},
		{"shuffle", func(r *rand.Rand, n int) []step { return []step{{Op: "reorder", Order: r.Perm(n)}} }},
	}
}

func randomItem(r *rand.Rand) Item {
	return Item{
		ID:    r.Uint32(),
		Kind:  uint16(r.IntN(40)),
		Count: uint16(1 + r.IntN(9)),
		Name:  fmt.Sprint("item ", r.IntN(999)),
	}
}

func randomItems(r *rand.Rand, count int) (items []Item) {
	for range count {
		items = append(items, randomItem(r))
	}
	return items
}

// script is a list of items, and the steps that were made before each snapshot.
type script struct {
	Items     []Item   `json:"items"`
	Snapshots [][]step `json:"snapshots"`
}

// measureEdit returns netgen's cost for an edit, and what was done.
func measureEdit(edit namedEdit, count, clients int) (cost, script, error) {
	random := rand.New(rand.NewPCG(1, 1))
	done := script{Items: randomItems(random, count)}
	m := newMatch()
	e := m.spawn(ItemListChannel.With(ItemList{Items: slices.Clone(done.Items)}))
	for range clients {
		m.join()
	}
	spent := m.medianCost(func() {
		list := ItemListChannel.Get(e)
		steps := edit.steps(random, len(list.Items))
		for _, s := range steps {
			list.Items = s.apply(list.Items)
		}
		done.Snapshots = append(done.Snapshots, steps)
	})
	copied, _ := m.clients[0].World().Find(e.ID())
	if !slices.Equal(ItemListChannel.Get(copied).Items, ItemListChannel.Get(e).Items) {
		m.check(errors.New("the client's items differ"))
	}
	return spent, done, m.err
}

//go:embed colyseus.mjs
var colyseusScript string

// colyseusBytes returns the median size of the patches that @colyseus/schema encodes for a script, as text.
func colyseusBytes(ctx context.Context, dir size.Colyseus, done script) (string, error) {
	input, err := json.Marshal(done)
	if err != nil {
		return "", err
	}
	node := exec.CommandContext(ctx, "node", "--input-type=module", "--eval", colyseusScript)
	node.Dir = string(dir)
	node.Stdin = bytes.NewReader(input)
	node.Stderr = os.Stderr
	out, err := node.Output()
	return string(bytes.TrimSpace(out)), err
}

func printEdits(ctx context.Context, out io.Writer) error {
	const clients = 10
	colyseus, skipped := size.InstallColyseus(ctx)
	if skipped != nil {
		fmt.Fprintln(os.Stderr, "@colyseus/schema is skipped:", skipped)
	}
	fmt.Fprintf(out, "An edit to a list of items\titems\tbytes\tColyseus\tserver µs, %d clients\tclient µs\t\n",
		clients)
	for _, edit := range allEdits() {
		for _, count := range []int{1000, 10_000} {
			spent, done, err := measureEdit(edit, count, clients)
			peer := "skipped"
			if err == nil && skipped == nil {
				peer, err = colyseusBytes(ctx, colyseus, done)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", edit.name, err)
			}
			fmt.Fprintf(out, "  %s\t%d\t%d\t%s\t%d\t%d\t\n",
				edit.name, count, spent.bytes, peer, spent.server.Microseconds(), spent.client.Microseconds())
		}
	}
	return nil
}
