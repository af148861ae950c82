package ledger_test

import (
	"context"
	"fmt"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

func Example() {
	type reward struct{ Coins int }
	ctx := context.Background()
	book, err := ledger.Progression[reward](new(ledger.Memory), session.FreeHost())
	if err != nil {
		panic(err)
	}
	// A match can be committed twice, for example when a new host ends the same match again.
	for range 2 {
		fmt.Println(book.Commit(ctx, "match-1", reward{Coins: 50}))
	}
	fmt.Println(book.Get(ctx, "match-1"))
	// Output:
	// true <nil>
	// false <nil>
	// {50} true <nil>
}

func ExampleCloudPolicy() {
	policy := ledger.CloudPolicy{Allow: []string{"saves"}, Exclude: []string{"*.key"}}
	fmt.Println(policy)
	fmt.Println(policy.Eligible(`Saves\slot1.db`), policy.Eligible("saves/audit.key"))
	// Output:
	// synced: ["saves"], except ["*.key"]
	// true false
}
