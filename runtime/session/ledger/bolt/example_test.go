package bolt_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
)

func Example() {
	dir, err := os.MkdirTemp("", "saves")
	if err != nil {
		panic(err)
	}
	// Each pass stands for one run of the game.
	for range 2 {
		store, err := bolt.Open(filepath.Join(dir, "progress.db"))
		if err != nil {
			panic(err)
		}
		book, err := ledger.Progression[string](store, session.FreeHost())
		if err != nil {
			panic(err)
		}
		added, err := book.Commit(context.Background(), "match-1", "won")
		fmt.Println(added, err, store.Close())
	}
	if err := os.RemoveAll(dir); err != nil {
		panic(err)
	}
	// Output:
	// true <nil> <nil>
	// false <nil> <nil>
}
